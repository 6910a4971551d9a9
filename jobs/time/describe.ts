/** Schedules in plain words, with no sign that Markdown would read. */
import { DAY, HOUR, MINUTE, SECOND } from "../../core/clock.ts";
import { dayOf, offsetAt, timeOfDay, wallTime } from "../../core/wall-clock.ts";
import { count, dayWords, listed, MONTHS, ordinal, span, WEEKDAYS } from "../../core/words.ts";
import { dateOf, WEEK } from "./calendar.ts";
import { cronLine } from "./cron.ts";
import type { Present, Schedule } from "./schedule.ts";

const MOST_TIMES_LISTED = 4;
const NEAR_DAYS = ["yesterday", "today", "tomorrow"];
const UNITS = { day: DAY, hour: HOUR, minute: MINUTE, second: SECOND };
const DAY_SETS: Partial<Record<string, string>> = {
  "0123456": "day",
  "12345": "weekday",
  "06": "Saturday and Sunday",
};

export function describe(schedule: Schedule, present: Present): string {
  if (schedule.kind === "once") return onceWords(schedule.at, present);
  const { zone = present.zone } = schedule;
  const place = zone === present.zone ? "" : ` (${zoneWords(zone, present.now)})`;
  if (schedule.kind === "cron") return cronWords(schedule.cron) + place;
  const { every, first } = schedule;
  const start = first > present.now + every ? `, starting ${describeMoment(first, present)}` : "";
  if (every % DAY !== 0) return everyWords(every) + start;
  const wall = wallTime(first, zone);
  const weekday = WEEKDAYS[dateOf(wall).weekday];
  const [amount, unit] = every % WEEK === 0 ? [every / WEEK, weekday] : [every / DAY, "day"];
  const many = unit === "day" ? `${amount} days` : `${amount} weeks on ${weekday}`;
  const days = [unit, `other ${unit}`][amount - 1] ?? many;
  return `every ${days} at ${wallWords(wall)}${place}${start}`;
}

export function describeMoment(at: number, { now, zone }: Present): string {
  const wall = wallTime(at, zone);
  const near = NEAR_DAYS[(dayOf(wall) - dayOf(wallTime(now, zone))) / DAY + 1];
  return `${near ?? `on ${dayWords(at, zone)}`} at ${wallWords(wall)}`;
}

/** "08:30", of a wall time or a time of day, for which no zone is needed. */
export function wallWords(wall: number): string {
  return new Date(timeOfDay(wall)).toISOString().slice(11, 16);
}

function onceWords(at: number, present: Present): string {
  const [words, left] = [describeMoment(at, present), at - present.now];
  if (left <= 0 || (left >= HOUR && !words.startsWith("today"))) return words;
  if (left >= 2 * MINUTE) return `${words} (in ${lengthWords(Math.round(left / MINUTE) * MINUTE)})`;
  const seconds = new Date(at).toISOString().slice(16, 19);
  const soon = Math.ceil(left / SECOND) * SECOND;
  return `${words}${seconds} (in ${soon % MINUTE === 0 ? lengthWords(soon) : span(soon)})`;
}

function everyWords(length: number): string {
  if (length > HOUR && length < 2 * HOUR && length % MINUTE === 0) {
    return `every ${length / MINUTE} minutes`;
  }
  return `every ${lengthWords(length).replace(/^1 (?=\w+$)/, "")}`;
}

/** Exact, where `span` rounds. */
function lengthWords(length: number): string {
  let left = length;
  const parts = Object.entries(UNITS).flatMap(([unit, size]) => {
    const amount = Math.floor(left / size);
    left -= amount * size;
    return amount > 0 ? [count(amount, unit)] : [];
  });
  return parts.join(" ");
}

function zoneWords(zone: string, now: number): string {
  if (!/^(Etc\/|UTC|GMT)/.test(zone)) {
    return `${zone.replace(/.*\//, "").replaceAll("_", " ")} time`;
  }
  const hours = offsetAt(now, zone) / HOUR;
  return `UTC${hours > 0 ? "+" : ""}${hours || ""}`;
}

function cronWords(cron: string): string {
  const { times, everyHour, describe, fields } = cronLine(cron);
  const days = cronDays(fields.date, fields.month, fields.weekday);
  if (days && times.length <= MOST_TIMES_LISTED) {
    return `${days} at ${listed(times.map(wallWords))}`;
  }
  const [first = 0, second = 0, last = 0] = [times[0], times[1], times.at(-1)];
  const gap = second - first;
  if (
    !days ||
    times.some((time, index) => time !== first + index * gap) ||
    (everyHour && HOUR % gap !== 0)
  ) {
    return describe()
      .replace(/^At (every)?/, (_, every) => every ?? "at ")
      .replace(/\.$/, "");
  }
  if (everyHour && gap === HOUR && first > 0 && days === "every day") {
    return `every hour at ${count(first / MINUTE, "minute")} past`;
  }
  const hours =
    first === 0 && last + gap === DAY ? "" : ` from ${wallWords(first)} to ${wallWords(last)}`;
  return `${everyWords(gap)}${hours}${days === "every day" ? "" : `, ${days}`}`;
}

/** For the days that people ask for in words. The library describes the rest. */
function cronDays(date: string, month: string, weekday: string): string | undefined {
  const months = numbersIn(month)?.map((number) => MONTHS[number - 1] ?? "");
  if (month !== "*" && !months) return undefined;
  const ofMonths = `of ${months ? listed(months) : "every month"}`;
  if (date === "*") {
    const [, day, nth] = /^([0-7])(?:#(\d)|L)$/.exec(weekday) ?? [];
    if (day) {
      return `on the ${nth ? ordinal(Number(nth)) : "last"} ${WEEKDAYS[Number(day) % 7]} ${ofMonths}`;
    }
    const numbers = numbersIn(
      weekday === "*" ? "0-6" : weekday.replace(/[A-Z]{3}/g, weekdayNumber),
    );
    if (!numbers) return undefined;
    const days = [...new Set(numbers.map((number) => number % 7))].sort();
    const names = [...WEEKDAYS.slice(1), "Sunday"].filter((name) =>
      days.includes(WEEKDAYS.indexOf(name)),
    );
    return `every ${DAY_SETS[days.join("")] ?? listed(names)}${months ? ` in ${listed(months)}` : ""}`;
  }
  if (weekday !== "*" || !/^(\d+|L)(,(\d+|L))*$/.test(date)) return undefined;
  if (months?.length === 1 && /^\d+$/.test(date)) {
    return `every ${date === "29" && month === "2" ? "leap " : ""}year on ${date} ${months[0]}`;
  }
  const dates = date.split(",").map((each) => (each === "L" ? "last day" : ordinal(Number(each))));
  return `on the ${listed(dates)} ${ofMonths}${!months && /29|3[01]/.test(date) ? " that has one" : ""}`;
}

function weekdayNumber(name: string): string {
  return String(WEEKDAYS.findIndex((day) => day.toUpperCase().startsWith(name)));
}

function numbersIn(field: string): number[] | undefined {
  const ranges = field.split(",").map((range) => range.split("-").map(Number));
  const numbers = ranges.map(([from = 0, to = from]) =>
    Array.from({ length: to - from + 1 }, (_, step) => from + step),
  );
  return numbers.every((range) => range.length > 0) ? numbers.flat() : undefined;
}
