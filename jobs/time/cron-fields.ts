/** Writes the times and the days of a phrase as the fields of a cron line. */
import { DAY, HOUR, MINUTE } from "../../core/clock.ts";
import { timeOfDay } from "../../core/wall-clock.ts";
import { dateOf, LAST } from "./calendar.ts";
import { cronFault } from "./cron.ts";
import { wallWords } from "./describe.ts";
import { hoursOf, readingsOf } from "./hours.ts";
import { ask } from "./once.ts";
import { has, type Phrase } from "./phrase.ts";
import type { Present, Reading } from "./schedule.ts";

const ALL_WEEK = [0, 1, 2, 3, 4, 5, 6];
export const TOO_INTRICATE = {
  refusal: "That's more than one repeat can hold. Split it into several, or give a cron line.",
};

/** The minute and hour fields for the times of a phrase, unless they must be asked about. */
export function timeFields(
  phrase: Phrase,
  old?: number,
): { times: number[]; fields: string } | Reading {
  const readings = readingsOf(hoursOf(phrase, old), old);
  if (readings.length > 1) {
    return ask(
      "Which do you mean?",
      readings.map((times) => times.map(wallWords).join(" and ")),
    );
  }
  const [times = []] = readings;
  const minutes = new Set(times.map((time) => Math.floor((time % HOUR) / MINUTE)));
  const hours = new Set(times.map((time) => Math.floor((time % DAY) / HOUR)));
  if (minutes.size * hours.size !== new Set(times.map(timeOfDay)).size) return TOO_INTRICATE;
  if (phrase.times && times.some((time) => time % MINUTE !== 0)) {
    return { refusal: "A repeat is set to the minute. Leave the seconds out." };
  }
  return { times, fields: `${field([...minutes])} ${field([...hours])}` };
}

/** "1-5" or "1,4". */
export function field(values: readonly number[] | undefined): string {
  if (!values) return "*";
  const sorted = [...new Set(values)].sort((one, other) => one - other);
  const [first = 0, last = 0] = [sorted[0], sorted.at(-1)];
  if (first === LAST) return [...sorted.slice(1), "L"].join(",");
  return sorted.length > 2 && last - first === sorted.length - 1
    ? `${first}-${last}`
    : sorted.join(",");
}

export function line(cron: string, { now }: Present): Reading {
  const refusal = cronFault(cron, now);
  return refusal ? { refusal } : { schedule: { kind: "cron", cron } };
}

/** The last three fields. `spill` is how many days after those named it fires. */
export function weekly(
  { weekdays, except = [], month, starts }: Phrase,
  spill: number,
): string | undefined {
  const days = (weekdays ?? ALL_WEEK).filter((day) => !except.includes(day));
  if (days.length === 0) return undefined;
  const months = month === undefined || starts ? "*" : month + 1;
  return `* ${months} ${days.length === 7 ? "*" : field(days.map((day) => (day + spill) % 7))}`;
}

/** The last three fields. What the phrase leaves open is taken from the day `usual`. */
export function monthly(phrase: Phrase, months: number, usual: number): string | undefined {
  const { nth, weekdays, month = dateOf(usual).month } = phrase;
  const { monthDays = [has(phrase, "month") ? 1 : dateOf(usual).day] } = phrase;
  if (phrase.except || (weekdays && has(phrase, "monthDays"))) return undefined;
  if (months === 1 && has(phrase, "month") && !phrase.starts) return undefined;
  const each = Array.from({ length: 12 / months }, (_, step) => ((month + step * months) % 12) + 1);
  const which = months === 1 ? "*" : field(each);
  if (weekdays) {
    return `* ${which} ${weekdays.map((day) => (nth === LAST ? `${day}L` : `${day}#${nth ?? 1}`))}`;
  }
  // The 31st is taken as the last, so that no month is left out.
  return `${field(monthDays.map((day) => (day === 31 && months < 12 ? LAST : day)))} ${which} *`;
}
