/** Days: "tomorrow", "next Friday", "3 March", "03/04", "2027-03-05T09:00Z", "the last day". */
import { createRequire } from "node:module";
import type * as Chrono from "chrono-node/en";
import { HOUR, MINUTE, SECOND } from "../../core/clock.ts";
import { code } from "../../core/markdown.ts";
import { MONTHS, WEEKDAYS } from "../../core/words.ts";
import { daysInMonth, LAST, WEEKEND, WORKDAYS } from "./calendar.ts";
import { has, type Phrase, type Rule, repeats, rule } from "./phrase.ts";

const ON = "(?:(?:on|by) )?(?:the )?";
const NAME =
  "(?:(?:sun|mon|fri)(?:day)?|tue(?:s|sday)?|wed(?:s|nesday)?|thu(?:r|rs|rsday)?|sat(?:urday)?)";
const WORKDAY = "(?:week|work|working|business) ?day";
const AND = "(?:,? and (?:on |every )?|, ?| ?[&/+] ?| )";
const THROUGH = "(?: ?- ?| to | through | thru )";
const SOME_DAYS = `(?:${NAME}${THROUGH}${NAME}|(?:${NAME}|${WORKDAY}|weekend)s?)`;
const DAY_LIST = `${SOME_DAYS}(?:${AND}${SOME_DAYS}){0,6}`;
const MONTH =
  `(?:${MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join("|")}|sept)`.toLowerCase();
const TH = "(?:st|nd|rd|th)";
const YEAR = String.raw`(?:,? (\d{4}))?`;
const NOT_A_TIME = "(?! [ap]m| o'? ?clock)";
const A_LEAP_YEAR = 2000;
const AHEAD: Record<string, number> = { last: -1, this: 0, the: 0, next: 1 };

export const DAY_RULES: readonly Rule[] = [
  rule(
    String.raw`(?:(?:on|at|by) )?(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[t ](\d\d):(\d\d)(?::(\d\d(?:\.\d{1,9})?))?(?! ?[ap]m)(?: ?(z|[+-]\d\d(?::?\d\d)?))?(?:\[[\w/+-]+\])?)?`,
    ([year, month, day, ...time]) => ({ ...isoTime(time), ...date(day, Number(month) - 1, year) }),
  ),
  rule(String.raw`${ON}(\d\d?)(?:/(\d\d?)|([-/.])(\d\d?)\3(\d{4}|\d\d))`, (groups) => {
    const [one, other, year] = [groups[0], groups[1] ?? groups[3], groups[4]];
    const [dayFirst, monthFirst] = [
      date(one, Number(other) - 1, year),
      date(other, Number(one) - 1, year),
    ];
    if (dayFirst.fault) return Number(other) > 12 ? monthFirst : dayFirst;
    return monthFirst.fault || Number(one) === Number(other)
      ? dayFirst
      : { ...dayFirst, swaps: true };
  }),
  rule(
    String.raw`${ON}(\d\d?)${TH}? ?(?:of )?(${MONTH})(?! \d\d?${TH})${YEAR}`,
    ([day, month, year]) => date(day, numberOf(MONTHS, month), year),
  ),
  rule(
    String.raw`${ON}(${MONTH}) ?(?:the )?(\d\d?)${TH}?${NOT_A_TIME}${YEAR}`,
    ([month, day, year]) => date(day, numberOf(MONTHS, month), year),
  ),
  rule(
    String.raw`${ON}(\d\d?[-/]${MONTH}(?:[-/]\d{2,4})?|${MONTH}[-/]\d\d?(?:[-/]\d{4})?|\d{4}[ /-]${MONTH}[ /-]\d\d?)`,
    ([words = ""]) => rareDate(words),
  ),
  rule(`(?:in|of) (${MONTH})${YEAR}`, ([month, year]) => ({
    month: numberOf(MONTHS, month),
    ...(year && { year: Number(year) }),
  })),
  rule(`${ON}day after tomorrow`, { daysAhead: 2 }),
  rule("(?:by )?(?:tomm?orr?ow|tmrw?|tmw)", { daysAhead: 1 }),
  rule("(?:by )?today", { daysAhead: 0 }),
  rule("yesterday", { daysAhead: -1 }),
  rule(
    `(?:(?:at|by) )?(?:the )?end of (?:the |(this|next) )?(week|month)`,
    ([which = "this", unit]) =>
      unit === "week"
        ? { weekdays: [5], ...(which === "next" && { weeksAhead: 1 }) }
        : { monthDays: [LAST], monthsAhead: AHEAD[which] },
  ),
  rule(`(?:(?:at|by) )?(?:the )?end(?= of (?:every|${MONTH}))`, { monthDays: [LAST] }),
  rule(`${ON}(?:([1-5])${TH}|last) (${NAME})(?= of| in| every)`, ([nth, name]) => ({
    nth: Number(nth ?? LAST),
    weekdays: [numberOf(WEEKDAYS, name)],
  })),
  rule(
    String.raw`${ON}((?:\d\d?${TH}|last(?= day| of))(?:${AND}(?:the )?(?:\d\d?${TH}|last)){0,9})(?: day)?(?! ${NAME}\b| thing)|on (?:the|day) (\d\d?)`,
    (groups) => {
      const days = groups.join("").match(/\d+|last/g) ?? [];
      const monthDays = days.map((day) => (day === "last" ? LAST : Number(day)));
      const wrong = monthDays.find((day) => day === 0 || day > 31);
      return wrong === undefined ? { monthDays } : { fault: `No month has a day ${wrong}.` };
    },
  ),
  rule("(?:(?:of|by) )?(this|next|last) (week|month)", ([which = "", unit]) => ({
    [`${unit}sAhead`]: AHEAD[which],
  })),
  rule(
    `(?:(?:on|by) )?(?:this coming|this|coming|(next|last)) (${NAME}|weekend)`,
    ([which, name = ""], before) => {
      const weekdays = weekdaysIn(name).slice(0, 1);
      if (which === "last" && repeats(before)) return { weekdays, nth: LAST };
      return { weekdays, ...(which && { weeksAhead: AHEAD[which] }) };
    },
  ),
  rule("(?:on|at|over|by) the weekend", (_, before) => ({
    weekdays: repeats(before) ? WEEKEND : [6],
  })),
  rule(`(?:except|but not|but|apart from) (?:on |for |at )?(${DAY_LIST})`, ([list = ""]) => ({
    except: weekdaysIn(list),
  })),
  rule(`(?:(?:on|by|at(?= weekends)) )?(${DAY_LIST})`, ([list = ""], before) => ({
    weekdays: weekdaysIn(list),
    ...(/days|ends|weekday|-| to | thr/.test(list) && !has(before, "stride") && { stride: 1 }),
  })),
];

function numberOf(names: readonly string[], word = ""): number {
  return names.findIndex((name) => name.toLowerCase().startsWith(word.slice(0, 3)));
}

function weekdaysIn(list: string): number[] {
  const each = new RegExp(`(weekend)|${WORKDAY}|(${NAME})(?:${THROUGH}(${NAME}))?`, "g");
  const days = [...list.matchAll(each)].flatMap(([, weekend, from, to = from]) => {
    if (!from) return weekend ? WEEKEND : WORKDAYS;
    const [first, last] = [numberOf(WEEKDAYS, from), numberOf(WEEKDAYS, to)];
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => (first + step) % 7);
  });
  return [...new Set(days)];
}

function date(given: string | undefined, month: number, digits: string | undefined): Phrase {
  const [day, name] = [Number(given), MONTHS[month]];
  const year = digits ? Number(digits.length === 2 ? `20${digits}` : digits) : undefined;
  if (!name) return { fault: `There is no month ${month + 1}: a year has 12.` };
  const most = daysInMonth(year ?? A_LEAP_YEAR, month);
  if (day >= 1 && day <= most) return { monthDays: [day], month, ...(digits && { year }) };
  const length = month === 1 && !year ? "at most 29" : most;
  const whole = year ? `${name} ${year}` : name;
  return { fault: `There is no ${day} ${whole}: that month has ${length} days.` };
}

function isoTime([hours, minutes, seconds = "0", offset]: (string | undefined)[]): Phrase {
  if (!hours) return {};
  if (Number(hours) > 23 || Number(minutes) > 59 || Number(seconds) >= 60) {
    return { fault: `There is no such time of day as the one that begins ${hours}:${minutes}.` };
  }
  const time = Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
  return { times: [[Math.round(time)]], ...(offset && offsetIn(offset)) };
}

/** From "z", "+2", "-0800" or "+05:30". */
export function offsetIn(text: string): Phrase {
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d??):?(\d\d)?$/.exec(text) ?? [];
  const size = Number(hours) * HOUR + Number(minutes) * MINUTE;
  if (size <= 14 * HOUR && Number(minutes) < 60) return { zone: sign === "-" ? 0 - size : size };
  return { fault: `No time zone is ${text} from UTC.` };
}

/** chrono gets only spellings such as "3-Mar-2027", since it gives no reason for a wrong date. */
function rareDate(words: string): Phrase {
  const chrono = createRequire(import.meta.url)("chrono-node/en") as typeof Chrono;
  const [found] = chrono.strict.parse(words, new Date(Date.UTC(A_LEAP_YEAR, 5)));
  if (found?.text !== words || found.end || !found.start.isCertain("day")) {
    return { fault: `I can't find ${code(words)} in the calendar. Give a date such as “3 March”.` };
  }
  const { start } = found;
  const year = start.isCertain("year") ? String(start.get("year")) : undefined;
  return date(String(start.get("day")), Number(start.get("month")) - 1, year);
}
