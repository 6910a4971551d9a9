/**
 * An RRULE, worked out in wall time. The iterator of ical.js starts from the first occurrence and
 * never returns from a rule such as "every 30 February". This one skips ahead, and counts its steps.
 */
import { DAY, HOUR, MINUTE } from "../../core/clock.ts";
import { Problem } from "../../core/problem.ts";
import { dayOf, timeOfDay } from "../../core/wall-clock.ts";
import type { Spend } from "./pacing.ts";

export const DAY_CODES = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];
const FREQUENCIES = ["MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"] as const;
const LISTS = ["MONTH", "WEEKNO", "YEARDAY", "MONTHDAY", "HOUR", "MINUTE", "SETPOS"] as const;
const WEEK = 7 * DAY;
const MOST_IN_A_DAY = 96;
const TOO_OFTEN = `it repeats more than ${MOST_IN_A_DAY} times a day`;

export interface Rule {
  readonly frequency: (typeof FREQUENCIES)[number];
  readonly interval: number;
  readonly count?: number;
  /** The last wall time that it may reach. */
  readonly until?: number;
  readonly weekStart: number;
  /** `nth` is 0 for each such weekday, and counts from the end if it is negative. */
  readonly days?: readonly { readonly nth: number; readonly weekday: number }[];
  readonly by: Readonly<Partial<Record<(typeof LISTS)[number], readonly number[]>>>;
}

export function termsOf(text: string): Partial<Record<string, string>> {
  const terms = text.toUpperCase().replace(/\s/g, "").split(";");
  return Object.fromEntries(terms.map((term) => term.split("=")).filter(([, value]) => value));
}

export function readRule(text: string, wallOfUntil: (value: string) => number): Rule {
  const terms = termsOf(text);
  const { FREQ, INTERVAL = "1", COUNT, UNTIL, WKST = "MO", BYDAY, RSCALE = "GREGORIAN" } = terms;
  if (FREQ === "SECONDLY" || terms.BYSECOND?.includes(",")) throw new Problem(TOO_OFTEN);
  if (RSCALE !== "GREGORIAN")
    throw new Problem("it repeats by a calendar other than the Gregorian");
  const damaged = () => new Problem("its repeat rule is damaged");
  const whole = (digits: string, least: number, most: number) => {
    const value = Number(digits);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    throw damaged();
  };
  const weekday = (name: string) => whole(String(DAY_CODES.indexOf(name)), 0, 6);
  const list = (values = "") => [...new Set(values.split(","))].filter(Boolean);
  const frequency = FREQUENCIES.find((each) => each === FREQ);
  if (!frequency) throw damaged();
  const by = LISTS.filter((name) => terms[`BY${name}`]).map((name) => {
    const [least, most] = name === "HOUR" ? [0, 23] : name === "MINUTE" ? [0, 59] : [-366, 366];
    const values = new Set(list(terms[`BY${name}`]).map((each) => whole(each, least, most)));
    return [name, [...values].sort((one, other) => one - other)];
  });
  const day = (each: string) => ({
    nth: whole(each.slice(0, -2), -53, 53),
    weekday: weekday(each.slice(-2)),
  });
  return {
    frequency,
    interval: whole(INTERVAL, 0, 100_000) || 1,
    count: whole(COUNT ?? "0", 0, 2 ** 31) || undefined,
    until: UNTIL ? wallOfUntil(UNTIL) : undefined,
    weekStart: weekday(WKST),
    days: BYDAY ? list(BYDAY).map(day) : undefined,
    by: Object.fromEntries(by),
  };
}

/** Those after `first` that lie from `from` to `to`, in order. `first` itself counts towards COUNT. */
export function* repeatsOf(
  rule: Rule,
  first: number,
  [from, to]: readonly [number, number],
  spend: Spend,
): Generator<number> {
  const last = Math.min(to, rule.until ?? to);
  const { startOf, indexOf } = periodsOf(rule);
  const fits = dayTest(rule, first);
  const positions = rule.by.SETPOS;
  const dayCost = 1 + ((rule.days?.length ?? 0) + Object.values(rule.by).flat().length) / 20;
  const stride = rule.frequency === "HOURLY" || rule.frequency === "MINUTELY" ? 1 : rule.interval;
  const begin = rule.count ? first : Math.max(first, from);
  const skipped = Math.floor((indexOf(begin) - indexOf(first)) / stride) * stride;
  let left = (rule.count ?? Number.POSITIVE_INFINITY) - 1;
  for (let index = indexOf(first) + skipped; startOf(index) <= last; index += stride) {
    const walls: number[] = [];
    // Only a position needs the days of its period that lie outside the window.
    const end = Math.min(startOf(index + 1), positions ? Number.POSITIVE_INFINITY : last + 1);
    const start = positions ? startOf(index) : Math.max(startOf(index), dayOf(begin));
    for (let day = start; day < end; day += DAY) {
      spend(dayCost);
      if (fits(day)) walls.push(...timesOn(day, rule, first, spend));
    }
    const chosen = positions && new Set(positions.map((at) => walls.at(at > 0 ? at - 1 : at)));
    for (const wall of walls) {
      if (wall <= first || (chosen && !chosen.has(wall))) continue;
      if (wall > last || left-- <= 0) return;
      if (wall >= from) yield wall;
    }
  }
}

/** Numbers the days, weeks, months or years. */
function periodsOf({ frequency, weekStart }: Rule) {
  if (frequency === "MONTHLY" || frequency === "YEARLY") {
    const months = frequency === "YEARLY" ? 12 : 1;
    const monthOf = (date: Date) => (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
    return {
      startOf: (index: number) => Date.UTC(1970, index * months),
      indexOf: (wall: number) => Math.floor(monthOf(new Date(wall)) / months),
    };
  }
  // Day 0 was a Thursday.
  const [length, origin] = frequency === "WEEKLY" ? [WEEK, (weekStart - 4) * DAY] : [DAY, 0];
  return {
    startOf: (index: number) => origin + index * length,
    indexOf: (wall: number) => Math.floor((wall - origin) / length),
  };
}

function dayTest({ frequency, weekStart, ...rule }: Rule, first: number) {
  const by = { ...rule.by };
  const start = new Date(first);
  let { days } = rule;
  // What the rule leaves open is as it was the first time.
  if (!days && !by.MONTHDAY && !by.YEARDAY) {
    if (frequency === "WEEKLY" || by.WEEKNO) days = [{ nth: 0, weekday: start.getUTCDay() }];
    else if (frequency === "MONTHLY" || frequency === "YEARLY") by.MONTHDAY = [start.getUTCDate()];
    if (frequency === "YEARLY" && !by.WEEKNO) by.MONTH ??= [start.getUTCMonth() + 1];
  }
  const numbered = frequency === "MONTHLY" || frequency === "YEARLY";
  const nthWithin = frequency === "YEARLY" && !by.MONTH ? "year" : "month";
  return (day: number): boolean => {
    const date = new Date(day);
    const midweek = day + (3 - ((date.getUTCDay() - weekStart + 7) % 7)) * DAY;
    return (
      (by.MONTH?.includes(date.getUTCMonth() + 1) ?? true) &&
      isAt(by.MONTHDAY, day, DAY, "month") &&
      isAt(by.YEARDAY, day, DAY, "year") &&
      isAt(by.WEEKNO, midweek, WEEK, "year") &&
      (days?.some(
        ({ nth, weekday }) =>
          weekday === date.getUTCDay() && (!nth || !numbered || isAt([nth], day, WEEK, nthWithin)),
      ) ??
        true)
    );
  };
}

/** Whether the day has one of these places in its month or year, counted in units from either end. */
function isAt(places: readonly number[] | undefined, day: number, unit: number, of: string) {
  if (!places) return true;
  const date = new Date(day);
  const [year, month] = [date.getUTCFullYear(), of === "year" ? 0 : date.getUTCMonth()];
  const [start, end] = [Date.UTC(year, month), Date.UTC(year, month + (of === "year" ? 12 : 1))];
  return (
    places.includes(Math.floor((day - start) / unit) + 1) ||
    places.includes(-Math.ceil((end - day) / unit))
  );
}

function timesOn(day: number, { frequency, interval, by }: Rule, first: number, spend: Spend) {
  const unit = frequency === "HOURLY" ? HOUR : frequency === "MINUTELY" ? MINUTE : undefined;
  const every = (length: number) => Array.from({ length }, (_, index) => index);
  const time = timeOfDay(first);
  const hours = by.HOUR ?? (unit ? every(24) : [Math.floor(time / HOUR)]);
  const minutes = by.MINUTE ?? (unit === MINUTE ? every(60) : [Math.floor(time / MINUTE) % 60]);
  spend(1 + (hours.length * minutes.length) / 4);
  const walls = hours
    .flatMap((hour) => minutes.map((minute) => day + hour * HOUR + minute * MINUTE))
    .filter(
      (wall) => !unit || (Math.floor(wall / unit) - Math.floor(first / unit)) % interval === 0,
    );
  if (walls.length > MOST_IN_A_DAY) throw new Problem(TOO_OFTEN);
  return walls.map((wall) => wall + (time % MINUTE));
}
