/** What a calendar's TZID stands for, and times that carry their zone. */
import { DAY, HOUR, MINUTE } from "../../core/clock.ts";
import { Problem } from "../../core/problem.ts";
import { isTimeZone, timeZoneNamed } from "../../core/time-zones.ts";
import { offsetAt } from "../../core/wall-clock.ts";
import { digitsOf, type Field, fields, lineOf, type Part, textOf, wallOf } from "./ical.ts";
import { allowance, type Spend } from "./pacing.ts";
import { readRule, repeatsOf } from "./rule.ts";
import { windowsZone } from "./windows-zones.ts";

export interface Zone {
  /** As the calendar spells it. A floating time and one in UTC have none. */
  readonly tzid?: string;
  /** Nothing says what it is, so the reader's own is taken. */
  readonly guessed?: boolean;
  offsetAt(at: number): number;
}

export interface Stamp {
  readonly wall: number;
  readonly zone: Zone;
  /** It is a whole day, which begins when it does for the reader. */
  readonly allDay: boolean;
}

export const UTC: Zone = { offsetAt: () => 0 };
const MOST_ZONES = 200;
const MOST_CHANGES = 1000;
const YEAR = 366 * DAY;

export function zoneNamed(name: string, tzid?: string): Zone {
  return { tzid, offsetAt: (at) => offsetAt(at, name) };
}

export const wallIn = (zone: Zone, at: number) => at + zone.offsetAt(at);

/** By RFC 5545, a time that the clocks repeat or skip has the offset from before the change. */
export function instantIn(zone: Zone, wall: number): number {
  const [before, after] = [wall - zone.offsetAt(wall - DAY), wall - zone.offsetAt(wall + DAY)];
  if (before === after || wallIn(zone, before) === wall) return before;
  return wallIn(zone, after) === wall ? after : before;
}

export function stampLine(name: string, { wall, zone, allDay }: Stamp): string {
  if (allDay) return `${name};VALUE=DATE:${digitsOf(wall).slice(0, 8)}`;
  if (zone.tzid) return lineOf(name, digitsOf(wall), { tzid: zone.tzid });
  return `${name}:${digitsOf(wall)}${zone === UTC ? "Z" : ""}`;
}

/** `floating` is the zone of a time that names none. */
export type ReadStamp = (field: Field, floating?: Zone) => Stamp;

export function stampReader(calendar: Part, timezone: string): ReadStamp {
  const own = zoneNamed(timezone);
  const usual = zoneNamed(knownAs(textOf(calendar, "X-WR-TIMEZONE")) ?? timezone);
  const defined = calendar.parts.filter(({ name }) => name === "VTIMEZONE").slice(0, MOST_ZONES);
  const zones = new Map<string, Zone>();
  const spend = allowance(300_000);

  function find(tzid: string): Zone {
    if (zones.size >= MOST_ZONES) throw new Problem("its calendar has too many time zones");
    const known = knownAs(tzid);
    if (known) return zoneNamed(known, tzid);
    const part = defined.find((each) => textOf(each, "TZID") === tzid);
    if (part?.parts.length) return { tzid, offsetAt: offsetsIn(part, spend) };
    // As in "(UTC+01:00) Amsterdam, Berlin" or "GMT+0200".
    const [, offset, places = ""] = /^\(?(?:UTC|GMT) ?([+-][\d:.]+)?\)? ?(.*)/i.exec(tzid) ?? [];
    if (offset && !places) return { tzid, offsetAt: () => offsetOf(offset) };
    const city = places
      .split(/[,/]/, 4)
      .map((each) => windowsZone(each.replace(/ Time \(US.*/, "")) ?? timeZoneNamed(each))
      .find(Boolean);
    return city ? zoneNamed(city, tzid) : { ...usual, tzid, guessed: true };
  }

  return ({ value, parameters: { tzid } }, floating = usual) => {
    const [, local = value, offset] = /^([^T]+T.+?)([+-]\d\d:?\d\d)$/.exec(value) ?? [];
    const wall = wallOf(local);
    if (!/T/i.test(value)) return { wall, zone: own, allDay: true };
    if (offset || /Z$/i.test(value))
      return { wall: wall - offsetOf(offset ?? "+00"), zone: UTC, allDay: false };
    if (tzid && !zones.has(tzid)) zones.set(tzid, find(tzid));
    return { wall, zone: zones.get(tzid ?? "") ?? floating, allDay: false };
  };
}

/** Some programs put a path of their own before the name. */
function knownAs(tzid: string): string | undefined {
  const names = [3, 2, 1].map((steps) => tzid.split("/").slice(-steps).join("/"));
  const name = tzid && names.find(isTimeZone);
  return name ? timeZoneNamed(name) : windowsZone(tzid);
}

function offsetOf(text: string): number {
  const [, sign, hours, minutes = 0] = /^([+-])(\d\d??)[:.]?(?:(\d\d)(?:\d\d)?)?$/.exec(text) ?? [];
  if (!sign) throw new Problem("its time zone is damaged");
  return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

/** By the rules that a VTIMEZONE gives. */
function offsetsIn(zone: Part, spend: Spend): Zone["offsetAt"] {
  const years = new Map<number, { at: number; from: number; to: number }[]>();

  function changes(part: Part, year: number) {
    spend(20 * part.lines.length);
    const from = offsetOf(textOf(part, "TZOFFSETFROM"));
    const to = offsetOf(textOf(part, "TZOFFSETTO"));
    const first = wallOf(textOf(part, "DTSTART"));
    const listed = fields(part, "RDATE").flatMap(({ value }) => value.split(","));
    spend(10 * listed.length);
    const ruled = fields(part, "RRULE").flatMap(({ value }) => {
      const rule = readRule(value, (until) => wallOf(until) + Math.max(0, from));
      const end = Math.min((year + 1) * YEAR + DAY, rule.until ?? Number.POSITIVE_INFINITY);
      return [...repeatsOf(rule, first, [end - 2 * YEAR - DAY, end], spend)];
    });
    return [first, ...listed.map(wallOf), ...ruled].map((wall) => ({ at: wall - from, from, to }));
  }

  return (at) => {
    const year = Math.floor(at / YEAR);
    const all =
      years.get(year) ??
      zone.parts.flatMap((part) => changes(part, year)).sort((one, other) => one.at - other.at);
    years.set(year, all);
    if (all.length > MOST_CHANGES) throw new Problem("its time zone is damaged");
    return all.findLast((change) => change.at <= at)?.to ?? all[0]?.from ?? 0;
  };
}
