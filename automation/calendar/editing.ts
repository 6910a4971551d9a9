/** Changes to an event's text. Each touches only the lines that it has to. */
import { DAY } from "../../core/clock.ts";
import type { Length } from "../../core/event-times.ts";
import { Problem } from "../../core/problem.ts";
import { dayOf } from "../../core/wall-clock.ts";
import { type Entry, type Series, sequenceOf } from "./events.ts";
import { digitsOf, fields, type Part, replace, textLine, textOf } from "./ical.ts";
import { type Occurrence, repeats, timesOf } from "./occurrences.ts";
import { allowance } from "./pacing.ts";
import { DAY_CODES, type Rule, repeatsOf, termsOf } from "./rule.ts";
import { instantIn, type Stamp, stampLine, UTC, wallIn } from "./zones.ts";

/** What is left out stays as it is. */
export interface Edits {
  readonly title?: string;
  readonly place?: string;
  readonly notes?: string;
  readonly busy?: boolean;
  readonly start?: Stamp;
  readonly length?: Length;
}

/** Each with the lines in which other programs keep a copy that would be out of date. */
const TEXTS = {
  title: ["SUMMARY"],
  place: ["LOCATION", "GEO", "X-APPLE-STRUCTURED-LOCATION"],
  notes: ["DESCRIPTION", "X-ALT-DESC"],
} as const;
const SERIES_LINES = ["RRULE", "RDATE", "EXDATE"];
const OTHER_DAY =
  "That series can't be moved to another day as a whole. Cancel it with which: following, and create a new one.";

/** `kept` has the times that the edits may leave out. */
export function apply(part: Part, edits: Edits, kept: Pick<Entry, "start" | "length">): void {
  for (const [field, names] of Object.entries(TEXTS)) {
    const text = edits[field as keyof typeof TEXTS];
    if (text !== undefined) replace(part, names, ...(text ? [textLine(names[0], text)] : []));
  }
  if (edits.busy !== undefined) {
    const line = `TRANSP:${edits.busy ? "OPAQUE" : "TRANSPARENT"}`;
    replace(part, ["TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS"], line);
  }
  if (!edits.start && !edits.length) return;
  const [start, length] = [edits.start ?? kept.start, edits.length ?? kept.length];
  const times = timesOf(start, length);
  const wall = start.allDay ? start.wall + length.days * DAY : wallIn(start.zone, times.end);
  // In the hour that the clocks repeat, a wall time would mean the first of the two.
  const isPlain = instantIn(start.zone, wall) === times.end;
  const end = isPlain ? { ...start, wall } : { ...start, wall: times.end, zone: UTC };
  const lines = [
    stampLine("DTSTART", start),
    ...(times.end > times.start ? [stampLine("DTEND", end)] : []),
  ];
  replace(part, ["DTSTART", "DTEND", "DURATION", "X-MICROSOFT-CDO-ALLDAYEVENT"], ...lines);
}

/** Only an event's organiser may give it a new sequence number. */
export function markChanged(part: Part, at: number, isOrganiser: boolean): void {
  const now = `${digitsOf(at)}Z`;
  replace(part, ["DTSTAMP", "LAST-MODIFIED"], `DTSTAMP:${now}`, `LAST-MODIFIED:${now}`);
  if (isOrganiser) replace(part, ["SEQUENCE"], `SEQUENCE:${sequenceOf(part) + 1}`);
}

/** As RFC 5545 wants it for a series that starts so. */
export function untilText({ zone, allDay }: Stamp, wall: number): string {
  if (allDay) return digitsOf(wall).slice(0, 8);
  return zone.tzid || zone === UTC ? `${digitsOf(instantIn(zone, wall))}Z` : digitsOf(wall);
}

export function ruleLine(terms: Partial<Record<string, string>>): string {
  const given = Object.entries({ FREQ: "", ...terms }).filter(([, value]) => value);
  return `RRULE:${given.map((term) => term.join("=")).join(";")}`;
}

/** Each of these returns the parts that it changed. */
export function changeOne(
  calendar: Part,
  { series, entry, key }: Occurrence,
  edits: Edits,
): Part[] {
  if (!repeats(series) || entry !== series.master) {
    apply(entry.part, edits, entry);
    return [entry.part];
  }
  const part = structuredClone(entry.part);
  const start = { ...entry.start, wall: key };
  replace(part, SERIES_LINES, stampLine("RECURRENCE-ID", start));
  apply(part, { ...edits, start: edits.start ?? start }, entry);
  calendar.parts.push(part);
  return [part];
}

/** The whole series moves as this occurrence does. Dates that were changed singly keep their changes. */
export function changeAll({ series, key }: Occurrence, master: Entry, edits: Edits): Part[] {
  const by = edits.start ? edits.start.wall - key : 0;
  const moved = (wall: number) => ({ ...(edits.start ?? master.start), wall: wall + by });
  for (const [own, entry] of series.overrides) {
    const follows = (name: keyof typeof TEXTS) =>
      textOf(entry.part, TEXTS[name][0]) === textOf(master.part, TEXTS[name][0])
        ? edits[name]
        : undefined;
    const usual = timesOf({ ...master.start, wall: own }, master.length);
    const actual = timesOf(entry.start, entry.length);
    const inStep = own === key || (usual.start === actual.start && usual.end === actual.end);
    const times = inStep && { start: edits.start && moved(own), length: edits.length };
    const texts = { title: follows("title"), place: follows("place"), notes: follows("notes") };
    apply(entry.part, { ...(own === key ? edits : texts), busy: edits.busy, ...times }, entry);
    if (edits.start) replace(entry.part, ["RECURRENCE-ID"], stampLine("RECURRENCE-ID", moved(own)));
  }
  if (edits.start) {
    const first = master.start.wall;
    const rules = ruleTerms(master).map((terms, index) => {
      const rule = series.rules[index] as Rule;
      const last = rule.until === undefined ? undefined : lastOf(rule, first, rule.until);
      const UNTIL = last === undefined ? undefined : untilText(moved(first), last + by);
      return ruleLine({ ...terms, ...daysMoved(rule, first, by), UNTIL });
    });
    replace(master.part, SERIES_LINES, ...rules, ...dateLines(series, moved));
  }
  apply(master.part, { ...edits, start: edits.start && moved(master.start.wall) }, master);
  return [master, ...series.overrides.values()].map(({ part }) => part);
}

export function cancelOne(calendar: Part, { series: { master }, entry, key }: Occurrence): Part[] {
  if (entry !== master) calendar.parts = calendar.parts.filter((part) => part !== entry.part);
  master?.part.lines.push(stampLine("EXDATE", { ...master.start, wall: key }));
  return master ? [master.part] : [];
}

export function cancelFollowing(calendar: Part, { series, key }: Occurrence): Part[] {
  const { master, overrides } = series;
  const later = new Set([...overrides].flatMap(([own, { part }]) => (own >= key ? part : [])));
  calendar.parts = calendar.parts.filter((part) => !later.has(part));
  if (!master) return [];
  const rules = ruleTerms(master).map((terms, index) => {
    const last = lastOf(series.rules[index] as Rule, master.start.wall, key - 1);
    return ruleLine({ ...terms, COUNT: undefined, UNTIL: untilText(master.start, last) });
  });
  const dates = dateLines(series, (wall) => (wall < key ? { ...master.start, wall } : undefined));
  replace(master.part, SERIES_LINES, ...rules, ...dates);
  return [master.part];
}

function ruleTerms({ part }: Entry) {
  return fields(part, "RRULE").flatMap(({ value }) => (value ? [termsOf(value)] : []));
}

function lastOf(rule: Rule, first: number, end: number): number {
  const from = rule.count ? first : end - 8 * 366 * DAY * rule.interval;
  return [...repeatsOf(rule, first, [from, end], allowance(200_000))].at(-1) ?? first;
}

function dateLines({ added, skipped }: Series, place: (wall: number) => Stamp | undefined) {
  const lines = (name: string, walls: Iterable<number>) =>
    [...walls].flatMap((wall) => place(wall) ?? []).map((stamp) => stampLine(name, stamp));
  return [...lines("RDATE", added.keys()), ...lines("EXDATE", skipped)];
}

/** The terms that have to change for each occurrence to move by as much as the first. */
function daysMoved({ frequency, days, weekStart, by }: Rule, first: number, shift: number) {
  if (by.HOUR || by.MINUTE) throw new Problem(OTHER_DAY.replace("day", "time"));
  const steps = (dayOf(first + shift) - dayOf(first)) / DAY;
  if (steps === 0) return {};
  const [before, after] = [new Date(first), new Date(first + shift)];
  if (frequency === "MONTHLY" || frequency === "YEARLY") {
    const isByDate = !days && !by.YEARDAY && !by.WEEKNO && !by.SETPOS;
    const isOneDate = (by.MONTHDAY ?? [before.getUTCDate()]).join() === String(before.getUTCDate());
    const fits = frequency === "YEARLY" || after.getUTCDate() <= 28;
    const isNear = before.getUTCMonth() === after.getUTCMonth() && Math.abs(steps) < 31;
    if (!isByDate || !isOneDate || !fits || !isNear) throw new Problem(OTHER_DAY);
    return by.MONTHDAY ? { BYMONTHDAY: String(after.getUTCDate()) } : {};
  }
  if (Object.keys(by).length > 0) throw new Problem(OTHER_DAY);
  const turned = (weekday: number) => DAY_CODES[(((weekday + steps) % 7) + 7) % 7];
  if (!days) return {};
  const BYDAY = days.map(({ weekday }) => turned(weekday)).join();
  return days.length > 1 ? { BYDAY, WKST: turned(weekStart) } : { BYDAY };
}
