/** Changes the time or the day of a repeat, and keeps the rest of it. */
import { DAY } from "../../core/clock.ts";
import { dayOf, timeOfDay, wallTime } from "../../core/wall-clock.ts";
import { coming, WEEK } from "./calendar.ts";
import { cronLine } from "./cron.ts";
import { field, line, timeFields } from "./cron-fields.ts";
import { momentOf, once } from "./once.ts";
import { DAY_SLOTS, has, namesDay, namesTime, type Phrase, without } from "./phrase.ts";
import { wholeDays } from "./repeat.ts";
import type { Present, Reading, Schedule } from "./schedule.ts";

type Repeat = Exclude<Schedule, { kind: "once" }>;

export function timesADay(schedule: Repeat): number {
  if (schedule.kind === "cron") return cronLine(schedule.cron).times.length;
  return schedule.every % DAY === 0 ? 1 : Number.POSITIVE_INFINITY;
}

/** Nothing, if the words don't fit into the repeat. `next` is its next occurrence. */
export function adjusted(
  schedule: Repeat,
  phrase: Phrase,
  next: number,
  here: Present,
): Reading | undefined {
  const { span, weekdays, monthDays } = phrase;
  const old = wallTime(next, here.zone);
  if (has(without(phrase, "weekdays", "monthDays"), ...DAY_SLOTS) || span?.months) return undefined;
  if (schedule.kind === "interval" && timesADay(schedule) > 1) {
    const start = namesDay(phrase) ? undefined : once(phrase, here, span && next);
    const first = start && momentOf(start);
    return first === undefined ? start : { schedule: { ...schedule, first } };
  }
  const shifted = old + (span ? span.days * DAY + span.exact : 0);
  const timed = span ? { times: [[timeOfDay(shifted)]] } : phrase;
  const chosen = timeFields(timed, timeOfDay(old));
  if (!("fields" in chosen)) return chosen;
  if (schedule.kind === "interval") {
    const [[time = 0, ...more], [weekday, ...others] = []] = [chosen.times, weekdays];
    if (monthDays || more.length + others.length > 0 || (weekdays && schedule.every % WEEK !== 0)) {
      return undefined;
    }
    const day = weekday === undefined ? dayOf(shifted) : coming(dayOf(old) - 3 * DAY, weekday);
    return { schedule: wholeDays(schedule.every, day + time, here) };
  }
  const { minute, hour, date, month, weekday } = cronLine(schedule.cron).fields;
  if (namesTime(timed) && chosen.times.length < timesADay(schedule)) return undefined;
  if (dayOf(shifted) !== dayOf(old)) return undefined;
  if ((weekdays && (date !== "*" || /[#L]/.test(weekday))) || (monthDays && date === "*")) {
    return undefined;
  }
  const time = namesTime(timed) ? chosen.fields : `${minute} ${hour}`;
  return line(
    `${time} ${monthDays ? field(monthDays) : date} ${month} ${weekdays ? field(weekdays) : weekday}`,
    here,
  );
}
