/** Times as exports and people write them. What could be read in two ways is never guessed. */
import { DAY, HOUR, MINUTE, SECOND } from "../../core/clock.ts";
import { instantsOf, offsetAt } from "../../core/wall-clock.ts";
import { monthOf } from "../search/period.ts";

/** The two differ only for a date such as 03/04/2024. Each is NaN if it cannot be read that way. */
export interface Readings {
  readonly dayFirst: number;
  readonly monthFirst: number;
}

const EPOCH = /^(\d{9,10}|\d{12,13}|\d{15,16})(\.\d+)?$/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:t(\d\d)(\d\d)(\d\d))?(?!\d)/;
const TIME =
  /(?:^|[\st])(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?= ?[ap]\.?m\b)) ?(?:([ap])\.?m\b\.?)? ?(?:(z|utc|gmt|[ecmp][sd]t)(?![a-z]))? ?(?:([+-])(\d\d?):?(\d\d)?\b)?/;
const FILLER =
  /\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(on|at|of)\b|(?<=\d)(st|nd|rd|th)\b|\(.*\)/g;
/** The names that mail's standard allows, as hours from UTC. Others mean several places. */
const ZONES: Readonly<Record<string, number>> = {
  ...{ z: 0, utc: 0, gmt: 0, est: -5, edt: -4 },
  ...{ cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7 },
};
const LONGEST = 100;

/** A time that names no zone is taken to be in `timeZone`. */
export function readTime(given: string, timeZone: string): Readings {
  if (given.length > LONGEST) return both(Number.NaN);
  const text = given.normalize("NFKC").trim().toLowerCase().replace(/\s+/g, " ");
  const digits = EPOCH.exec(text)?.[1]?.length;
  // Its length tells seconds from milliseconds and microseconds.
  if (digits)
    return both(Math.round(Number(text) * (digits < 12 ? SECOND : digits < 15 ? 1 : 0.001)));

  const spaced = text
    .replace(COMPACT, (_, y, m, d, h, min, s) => `${y}-${m}-${d}${h ? ` ${h}:${min}:${s}` : ""}`)
    .replace(/[年月]/g, "-")
    .replace("日", " ");
  const [, hours = "0", minutes = "0", seconds = "0", fraction = "0", half, zone, sign, ...ahead] =
    TIME.exec(spaced) ?? [];
  const hour = half ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours);
  const fits = Number(hours) <= (half ? 12 : 23) && Number(minutes) < 60 && Number(seconds) <= 60;
  if (!fits) return both(Number.NaN);
  const time = hour * HOUR + Number(minutes) * MINUTE + Number(`${seconds}.${fraction}`) * SECOND;
  const offset = sign
    ? Number(`${sign}1`) * (Number(ahead[0]) * HOUR + Number(ahead[1] ?? 0) * MINUTE)
    : (ZONES[zone ?? ""] ?? Number.NaN) * HOUR;
  const instant = (day: number) => {
    const wall = day + Math.round(time);
    return Number.isNaN(offset) && !Number.isNaN(day) ? inZone(wall, timeZone) : wall - offset;
  };
  const { dayFirst, monthFirst } = readDate(spaced.replace(TIME, " ").replace(FILLER, " "));
  if (dayFirst === monthFirst) return both(instant(dayFirst));
  return { dayFirst: instant(dayFirst), monthFirst: instant(monthFirst) };
}

function readDate(text: string): Readings {
  const parts = text.match(/[^\s,./-]+/g) ?? [];
  const [first = "", second = "", third = ""] = parts;
  if (parts.length !== 3) return both(Number.NaN);
  if (/^\d{4}$/.test(first)) return both(dayOf(first, second, third));
  if (/\D/.test(first)) return both(dayOf(third, first, second));
  // Nobody who puts the month first writes it with dots.
  if (/\D/.test(second) || /\d\. ?\d/.test(text)) return both(dayOf(third, second, first));
  return { dayFirst: dayOf(third, second, first), monthFirst: dayOf(third, first, second) };
}

function dayOf(year: string, named: string, day: string): number {
  if (!/^(19|20)?\d\d$/.test(year) || !/^\d\d?$/.test(day)) return Number.NaN;
  const month = monthOf(named);
  const at = Date.UTC(Number(year) + (Number(year) < 70 ? 2000 : 0), month, Number(day));
  return new Date(at).getUTCMonth() === month ? at : Number.NaN;
}

function both(at: number): Readings {
  return { dayFirst: at, monthFirst: at };
}

/** Of an hour that the clocks repeat, this is the first. One that they skip has the offset from before. */
function inZone(wall: number, timeZone: string): number {
  return instantsOf(wall, timeZone)[0] ?? wall - offsetAt(wall - DAY, timeZone);
}
