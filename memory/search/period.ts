/** The days that a query names: "in May", "on 3 June 2023", "2023年5月", "last week". */
import { DAY } from "../../core/clock.ts";
import { MONTHS } from "../../core/words.ts";

export interface Period {
  readonly from: number;
  readonly to: number;
}

const MONTH = `(?<month>${MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join("|")})`;
const DATE = String.raw`(?<day>[0-3]?\d)(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?<year>(?:19|20)\d\d)`;
const SPELLINGS = [
  String.raw`${YEAR}[-/年](?<month>[01]?\d)(?:[-/月]${DATE})?`,
  `${DATE} (?:of )?${MONTH}(?:,? ?${YEAR})?`,
  `${MONTH} ${DATE}(?:, ?| )${YEAR}`,
  `${MONTH},? (?:of )?${YEAR}`,
  `${MONTH} ${DATE}`,
  // "May" and "march" are ordinary words too.
  `(?<=(?:in|of|during|last|early|late|mid)[ -])${MONTH}`,
  `(?<=(?:in|of|during|spring|summer|autumn|fall|winter) )${YEAR}`,
].map((spelling) => new RegExp(String.raw`\b${spelling}\b`, "i"));

/** How many days back each begins and ends. */
const RECENT: readonly [RegExp, number, number][] = [
  [/\b(today|this morning)\b/i, 1, 0],
  [/\b(yesterday|last night)\b/i, 2, 0],
  [/\bthis week\b/i, 7, 0],
  [/\blast week(end)?\b/i, 14, 1],
  [/\blast month\b/i, 62, 1],
];
/** How far back a date with no year is looked for. */
const YEARS = 10;

/** Days are those of UTC. */
export function periodsIn(text: string, now: number): Period[] {
  for (const spelling of SPELLINGS) {
    const { year, month, day } = spelling.exec(text)?.groups ?? {};
    if (!year && !month) continue;
    const thisYear = new Date(now).getUTCFullYear();
    const years = year ? [Number(year)] : Array.from({ length: YEARS }, (_, ago) => thisYear - ago);
    return years.map((each) => periodOf(each, month, day));
  }
  const recent = RECENT.filter(([words]) => words.test(text));
  return recent.map(([, from, to]) => ({ from: now - from * DAY, to: now - to * DAY }));
}

/** From 0, for a month's number or the start of its English name. -1 if it is neither. */
export function monthOf(given: string): number {
  if (/^\d+$/.test(given)) return Number(given) - 1;
  const start = given.toLowerCase();
  return start.length < 3 ? -1 : MONTHS.findIndex((name) => name.toLowerCase().startsWith(start));
}

function periodOf(year: number, named: string | undefined, day: string | undefined): Period {
  if (!named) return { from: Date.UTC(year), to: Date.UTC(year + 1) };
  const month = monthOf(named);
  if (!day) return { from: Date.UTC(year, month), to: Date.UTC(year, month + 1) };
  const from = Date.UTC(year, month, Number(day));
  return { from, to: from + DAY };
}
