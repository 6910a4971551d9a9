/** The reading of times that calendars are handed: slots, periods to look at, and repeats as rules. */
import { DAY, HOUR } from "../../core/clock.ts";
import type { EventTimes } from "../../core/event-times.ts";
import { Problem } from "../../core/problem.ts";
import { dayOf, instantOf, wallTime } from "../../core/wall-clock.ts";
import { MONTHS, WEEKDAYS } from "../../core/words.ts";
import { dateOf, inWeekOf, monthsAfter, WEEK } from "./calendar.ts";
import { LONGEST_WHEN, phraseOf } from "./grammar.ts";
import { has, namesDay, namesTime, type Phrase, repeats } from "./phrase.ts";
import type { Present } from "./schedule.ts";
import { dayNamed, endsOf, lastDayNamed, readLength, readSlot, unclear } from "./slots.ts";

const PERIODS = "“today”, “next week”, “Friday afternoon”, “March” or “3 to 10 March”";
const REPEATS = "“every weekday”, “every other Tuesday until 30 June” or “monthly, 6 times”";
const HOURS_OF = {
  morning: [6, 12],
  afternoon: [12, 18],
  evening: [17, 24],
  night: [17, 24],
} as const;
const MONTH_ALONE = new RegExp(
  `(?<=^|to |until |through )(?=(?:${MONTHS.map((name) => name.slice(0, 3)).join("|")})[a-z]*(?: \\d{4})?(?:$| to | until | through ))`,
  "gi",
);
/** A date with no year that is further ahead than this is more likely the one that has just been. */
const FAR_AHEAD = 300 * DAY;

export const eventTimes: EventTimes = {
  slot: readSlot,
  length: readLength,
  period: (words, present) => readPeriod(words, present, true),
  repeat: readRepeat,
};

function readPeriod(given: string, present: Present, mayLookBack: boolean): [number, number] {
  const { now, zone } = present;
  const today = dayOf(wallTime(now, zone));
  const between = (from: number, to: number): [number, number] => [
    instantOf(from, zone),
    instantOf(to, zone),
  ];
  if (given.length > LONGEST_WHEN) throw unclear(given, "a period", PERIODS);
  const words = given
    .trim()
    .toLowerCase()
    .replace(/^(?:(?:for|during|over|within|in) )?(?:the )?(?:rest of (?:the |this )?)?/, "")
    .replace(/^(?:week|month|year)$/, "this $&")
    .replace(/^(?:now|upcoming)\b/, "today");

  const [, which, year, month] =
    /^(?:(this|next|last) year|(\d{4})(?:-(\d\d))?)$/.exec(words) ?? [];
  if (which || year) {
    const number = Number(
      year ?? dateOf(today).year + ["last", "this", "next"].indexOf(which ?? "") - 1,
    );
    const first = Date.UTC(number, Number(month ?? 1) - 1);
    return between(first, monthsAfter(first, month ? 1 : 12));
  }
  const [, way = "", amount = ""] = /^(?:(next|coming|last|past) )?(.*)/s.exec(words) ?? [];
  const isCounted = /^(?:coming|past)$/.test(way) && /^[a-z]+$/.test(amount);
  const counted = phraseOf(isCounted ? `1 ${amount}` : amount);
  const isAgo = / ago$/.test(amount) || Object.values(counted?.span ?? {}).some((part) => part < 0);
  if (counted?.span && Object.keys(counted).length === 1 && !isAgo && !/^in /i.test(given)) {
    const sign = /last|past/.test(way) ? -1 : 1;
    const { months, days, exact } = counted.span;
    if (months + days > 40_000) throw unclear(given, "a period", PERIODS);
    if (exact) return sign > 0 ? [now, now + days * DAY + exact] : [now - days * DAY - exact, now];
    const far = monthsAfter(today, sign * months) + sign * days * DAY;
    return sign > 0 ? between(today, far) : between(far, today + DAY);
  }

  const [from, to] = endsOf(words.replace(MONTH_ALONE, "in ")) ?? endsOf(given) ?? [];
  if (!from || from.vague || (repeats(from) && !to)) throw unclear(given, "a period", PERIODS);
  if (from.times || to?.times || from.span?.exact) {
    const { start, end = start + HOUR } = readSlot(given, present);
    return [start, end];
  }
  let first = dayNamed(from, today);
  if (mayLookBack && from.month !== undefined && !from.year && first - today > FAR_AHEAD)
    first = dayNamed(from, today - 366 * DAY + FAR_AHEAD);
  const [start, end] = extent(from, first, words);
  const last = to ? extent(to, lastDayNamed(to, start, today), words)[1] : end;
  if (last <= start) throw new Problem("That ends before it begins. Check both dates.");
  return between(start, last);
}

/** All of the week, month or part of a day that was named, around one day of it. */
function extent(phrase: Phrase, day: number, words: string): [number, number] {
  const midnight = dayOf(day);
  if (words.endsWith("weekend")) {
    return [inWeekOf(midnight, 6), inWeekOf(midnight, 6) + 2 * DAY];
  }
  if (namesDay(phrase) && !has(phrase, "weekdays", "monthDays", "daysAhead")) {
    if (has(phrase, "weeksAhead")) return [inWeekOf(midnight, 1), inWeekOf(midnight, 1) + WEEK];
    const first = midnight - (dateOf(midnight).day - 1) * DAY;
    return [first, monthsAfter(first, 1)];
  }
  const [from, to] = phrase.part ? HOURS_OF[phrase.part] : [0, 24];
  return [midnight + from * HOUR, midnight + to * HOUR];
}

/** `present` is the start of the event, from which an end such as "for 6 weeks" counts. */
function readRepeat(given: string, present: Present): ReturnType<EventTimes["repeat"]> {
  if (given.length > LONGEST_WHEN) throw unclear(given, "a repeat", REPEATS);
  const written = /^(?:RRULE:)?((?:[A-Z]+=[\w,+-]+(?:;|$))+)$/i.exec(given.trim())?.[1];
  if (written) return { rule: written.toUpperCase().replace(/;$/, "") };
  const [, words = "", times, last, lasting] =
    /^(.*?),?(?: (?:for )?(\d+) (?:times|occurrences|sessions)| (?:until|till|through) (.+)| for (?:the next )?(.+))?\.?$/is.exec(
      given.trim(),
    ) ?? [];
  const phrase = phraseOf(words.replace(/\bbi-?weekly\b/i, "fortnightly"));
  if (phrase?.fault) throw new Problem(phrase.fault);
  const terms =
    phrase && !phrase.vague && !has(phrase, "cron", "starts", "between") && termsOf(phrase);
  if (!terms || Number(times) === 0) throw unclear(given, "a repeat", REPEATS);
  const end = last ?? (lasting && `next ${lasting.replace(/^an? /, "1 ")}`);
  return {
    rule: [...terms, ...(times ? [`COUNT=${times}`] : [])].join(";"),
    ends: end ? readPeriod(end, present, false)[1] : undefined,
  };
}

function termsOf(phrase: Phrase): string[] | undefined {
  const { every, stride = 1, nth, monthDays, month, except = [] } = phrase;
  if (!(repeats(phrase) || phrase.weekdays) || every?.exact || (every?.months && every.days))
    return undefined;
  if (has(phrase, "daysAhead", "weeksAhead", "monthsAhead", "year", "swaps", "span"))
    return undefined;
  if (namesTime(phrase) && (phrase.times?.length ?? 1) > 1) return undefined;
  const all = except.length > 0 ? [1, 2, 3, 4, 5, 6, 0] : undefined;
  const weekdays = (phrase.weekdays ?? all)?.filter((day) => !except.includes(day));
  const dated = has(phrase, "nth", "monthDays");
  const suggested = dated ? { months: month === undefined ? 1 : 12 } : { days: weekdays ? 7 : 1 };
  const { months, days } = { months: 0, days: 0, ...(every ?? suggested) };
  if (weekdays?.length === 0 || (dated && !months) || (months && weekdays && !nth))
    return undefined;
  const [frequency, size] = months
    ? months % 12 === 0
      ? ["YEARLY", months / 12]
      : ["MONTHLY", months]
    : days % 7 === 0
      ? ["WEEKLY", days / 7]
      : ["DAILY", days];
  const codes = weekdays?.map((day) => `${nth ?? ""}${WEEKDAYS[day]?.slice(0, 2).toUpperCase()}`);
  return [
    `FREQ=${frequency}`,
    size * stride > 1 && `INTERVAL=${size * stride}`,
    month !== undefined && `BYMONTH=${month + 1}`,
    monthDays && `BYMONTHDAY=${monthDays}`,
    codes && `BYDAY=${codes}`,
  ].filter((term) => typeof term === "string");
}
