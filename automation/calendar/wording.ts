/** Times, repeats and people in plain words. Only what a calendar's writer chose needs escaping. */
import { DAY } from "../../core/clock.ts";
import {
  clockWords,
  count,
  dayWords,
  listed,
  MONTHS,
  moment,
  ordinal,
  WEEKDAYS,
} from "../../core/words.ts";
import type { Entry, Participant, Series } from "./events.ts";
import { textOf } from "./ical.ts";
import type { Times } from "./occurrences.ts";
import type { Rule } from "./rule.ts";

const UNITS = {
  MINUTELY: "minute",
  HOURLY: "hour",
  DAILY: "day",
  WEEKLY: "week",
  MONTHLY: "month",
  YEARLY: "year",
};
const MOST_PEOPLE = 50;

/** "Tue 3 Mar 2026, 15:00–16:00" */
export function timeWords({ start, end, allDay }: Times, zone: string): string {
  const [first, last] = [dayWords(start, zone), dayWords(Math.max(start, end - 1), zone)];
  if (allDay) return `${first === last ? first : `${first} to ${last}`}, all day`;
  if (end === start) return moment(start, zone);
  if (first === last && end - start < DAY) return `${moment(start, zone)}–${clockWords(end, zone)}`;
  return `${moment(start, zone)} to ${moment(end, zone)}`;
}

/** Empty if it does not repeat. */
export function repeatWords({ master, rules, added }: Series): string {
  const words = master ? rules.map((rule) => ruleWords(rule, master.start.wall)) : [];
  if (added.size > 0) words.push(`on ${count(added.size, "added date")}`);
  return words.join(", and ");
}

function ruleWords({ frequency, interval, days, by, ...end }: Rule, first: number): string {
  const start = new Date(first);
  const unit = UNITS[frequency];
  const open = !days && !by.MONTHDAY && !by.YEARDAY && !by.WEEKNO;
  const weekdays = days ?? (unit === "week" ? [{ nth: 0, weekday: start.getUTCDay() }] : []);
  const dates = by.MONTHDAY ?? (open && /month|year/.test(unit) ? [start.getUTCDate()] : undefined);
  const months = by.MONTH ?? (open && unit === "year" ? [start.getUTCMonth() + 1] : undefined);
  const named = weekdays.map(
    ({ nth, weekday }) => `${nth ? `the ${place(nth)} ` : ""}${WEEKDAYS[weekday]}`,
  );
  const workdays = named.length === 5 && WEEKDAYS.slice(1, 6).every((day) => named.includes(day));
  return [
    interval === 1 ? `every ${unit}` : `every ${count(interval, unit)}`,
    named.length > 0 && ` on ${workdays ? "weekdays" : listed(named)}`,
    dates && ` on the ${listed(dates.map(place))}${dates.some((day) => day < 0) ? " day" : ""}`,
    by.YEARDAY && ` on its ${listed(by.YEARDAY.map(place))} day`,
    by.WEEKNO && ` in its ${listed(by.WEEKNO.map(place))} week`,
    months &&
      ` ${dates ? "of" : "in"} ${listed(months.map((month) => MONTHS[month - 1] ?? month))}`,
    by.HOUR && ` at hour ${listed(by.HOUR)}`,
    by.MINUTE && ` at minute ${listed(by.MINUTE)}`,
    by.SETPOS && ` (only the ${listed(by.SETPOS.map(place))} of them)`,
    end.count && `, ${count(end.count, "time")}`,
    end.until !== undefined && `, until ${dayWords(end.until, "UTC")}`,
  ]
    .filter(Boolean)
    .join("");
}

/** A negative one counts from the end. */
function place(number: number): string {
  if (number >= 0) return ordinal(number);
  return number === -1 ? "last" : `${ordinal(-number)} last`;
}

function personWords({ name, address, answer }: Participant): string {
  const who = name && name.toLowerCase() !== address ? `${name} <${address}>` : address;
  return answer ? `${who} (${answer === "needs-action" ? "no answer yet" : answer})` : who;
}

export function zoneWarning({ start: { zone } }: Entry): string {
  return zone.guessed ? `I don't know its time zone, ${zone.tzid}, so the time may be wrong` : "";
}

/** All that there is to say of an event, a line for each thing. */
export function detailWords(series: Series, entry: Entry, times: Times, zone: string): string[] {
  const { title, place, organiser, attendees, part } = entry;
  const tzid = series.master?.start.zone.tzid;
  const repeat = repeatWords(series);
  const others = attendees.length - MOST_PEOPLE;
  const people = attendees.slice(0, MOST_PEOPLE).map(personWords);
  const details = {
    Event: title,
    When: timeWords(times, zone),
    Warning: zoneWarning(entry),
    Repeats: repeat && tzid && tzid !== zone ? `${repeat}, by the clocks of ${tzid}` : repeat,
    Status: entry.cancelled
      ? "cancelled"
      : /^tentative$/i.exec(textOf(part, "STATUS")) && "tentative",
    Place: place,
    Organiser: organiser && personWords(organiser),
    Attendees: [...people, ...(others > 0 ? [`and ${others} more`] : [])].join(", "),
    Link: textOf(part, "URL"),
    Notes: textOf(part, "DESCRIPTION"),
  };
  return Object.entries(details).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
}
