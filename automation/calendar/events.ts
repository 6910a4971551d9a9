/** From a calendar's parts to its events. One that can't be read is named, and the rest go on. */
import ICAL from "ical.js";
import { DAY, SECOND } from "../../core/clock.ts";
import { digestOf } from "../../core/digest.ts";
import type { Length } from "../../core/event-times.ts";
import { Problem } from "../../core/problem.ts";
import { dayOf, timeOfDay } from "../../core/wall-clock.ts";
import { shorten } from "../../core/words.ts";
import { type Field, fields, type Part, textOf } from "./ical.ts";
import type { Work } from "./pacing.ts";
import { type Rule, readRule } from "./rule.ts";
import { instantIn, type ReadStamp, type Stamp, stampReader, wallIn } from "./zones.ts";

export interface Participant {
  readonly address: string;
  readonly name: string;
  /** Such as "accepted" or "declined". */
  readonly answer: string;
}

/** One VEVENT. */
export interface Entry {
  readonly part: Part;
  readonly title: string;
  readonly place: string;
  readonly start: Stamp;
  readonly length: Length;
  readonly cancelled: boolean;
  /** It leaves its time free. */
  readonly transparent: boolean;
  readonly organiser?: Participant;
  readonly attendees: readonly Participant[];
  /** It stands for the later occurrences too. */
  readonly onwards: boolean;
}

/** All that has one UID. An occurrence's key is the wall time at which its series would have it. */
export interface Series {
  readonly uid: string;
  /** Someone who is invited to single occurrences has only those. */
  readonly master?: Entry;
  readonly rules: readonly Rule[];
  readonly added: ReadonlyMap<number, Length>;
  readonly skipped: ReadonlySet<number>;
  readonly overrides: ReadonlyMap<number, Entry>;
}

export interface Contents {
  readonly series: readonly Series[];
  /** Each with a sentence that says why. */
  readonly broken: readonly { readonly uid: string; readonly why: string }[];
}

const LONGEST = 100 * 366 * DAY;
const MOST_DATES = 5000;

export function* contentsOf(calendar: Part, timezone: string): Work<Contents> {
  const read = stampReader(calendar, timezone);
  const groups = new Map<string, Part[]>();
  const contents = { series: [] as Series[], broken: [] as Contents["broken"][number][] };
  for (const part of calendar.parts.filter(({ name }) => name === "VEVENT")) {
    const uid = textOf(part, "UID") || digestOf(textOf(part, "SUMMARY"), textOf(part, "DTSTART"));
    const group = groups.get(uid) ?? [];
    group.push(part);
    groups.set(uid, group);
    yield;
  }
  for (const [uid, parts] of groups) {
    const entries: Entry[] = [];
    const attempt = (part: Part, work: () => unknown) => {
      try {
        work();
      } catch (error) {
        contents.broken.push({ uid, why: unreadable(titleOf(part), error) });
      }
    };
    for (const part of parts) {
      attempt(part, () => entries.push(entryOf(part, read)));
      yield;
    }
    const masters = entries.filter(({ part }) => !textOf(part, "RECURRENCE-ID"));
    const overrides = entries.filter(({ part }) => textOf(part, "RECURRENCE-ID"));
    const newest = masters.reduce((most, { part }) => Math.max(most, sequenceOf(part)), 0);
    // A feed may hold an event's earlier versions, or give one UID to events that are unrelated.
    const current = masters.filter(({ part }) => sequenceOf(part) === newest);
    const distinct = new Map(current.map((each) => [`${each.start.wall} ${each.title}`, each]));
    for (const [mark, master] of distinct.size > 0 ? distinct : [["", undefined] as const]) {
      const own = distinct.size > 1 ? `${uid} ${mark}` : uid;
      const { part } = master ?? overrides[0] ?? {};
      if (part)
        attempt(part, () => contents.series.push(seriesOf(own, master, overrides.splice(0), read)));
      yield;
    }
  }
  return contents;
}

export function unreadable(title: string, error: unknown): string {
  const why = error instanceof Problem ? error.message : "it is damaged";
  return `“${shorten(title, 80)}” is left out, because ${why}.`;
}

export const sequenceOf = (part: Part) => Math.max(0, Number(textOf(part, "SEQUENCE")) || 0);
export const shortLine = (text: string) => shorten(text.replace(/\s+/g, " ").trim(), 300);
const titleOf = (part: Part) => shortLine(textOf(part, "SUMMARY")) || "(no title)";

function entryOf(part: Part, read: ReadStamp): Entry {
  const says = (name: string, value: string) => textOf(part, name).toUpperCase() === value;
  if (part.cutOff && !textOf(part, "DTEND")) throw new Problem("it is cut off");
  const [recurrence] = fields(part, "RECURRENCE-ID");
  const [begins = recurrence] = fields(part, "DTSTART");
  if (!begins) throw new Problem("it has no start");
  const allDay = says("X-MICROSOFT-CDO-ALLDAYEVENT", "TRUE") && /T000000$/.test(begins.value);
  const start = read(allDay ? { ...begins, value: begins.value.slice(0, -7) } : begins);
  const [ends] = [...fields(part, "DTEND"), ...fields(part, "DURATION")];
  return {
    part,
    title: titleOf(part),
    place: shortLine(textOf(part, "LOCATION")),
    start,
    length: lengthOf(start, ends, read),
    cancelled: says("STATUS", "CANCELLED"),
    transparent: says("TRANSP", "TRANSPARENT") || says("X-MICROSOFT-CDO-BUSYSTATUS", "FREE"),
    organiser: fields(part, "ORGANIZER").map(participantOf)[0],
    attendees: fields(part, "ATTENDEE").map(participantOf),
    onwards: recurrence?.parameters.range?.toUpperCase() === "THISANDFUTURE",
  };
}

/** `ends` is a time or a duration. An end before the start is taken as no end. */
function lengthOf(start: Stamp, ends: Field | undefined, read: ReadStamp): Length {
  let [days, exact] = [0, 0];
  if (ends && /^\+?P/i.test(ends.value)) {
    const duration = ICAL.Duration.fromString(ends.value.toUpperCase());
    days = duration.weeks * 7 + duration.days;
    exact = duration.toSeconds() * SECOND - days * DAY;
  } else if (ends && /^\d/.test(ends.value)) {
    const end = read(ends, start.zone);
    exact = start.allDay
      ? end.wall - start.wall
      : instantIn(end.zone, end.wall) - instantIn(start.zone, start.wall);
  }
  if (days * DAY + exact > LONGEST) throw new Problem("it lasts more than 100 years");
  if (start.allDay) return { days: Math.max(1, days + Math.ceil(exact / DAY)), exact: 0 };
  return { days, exact: Math.max(0, exact) };
}

function participantOf({ value, parameters: { cn = "", email, partstat = "" } }: Field) {
  const address = /^mailto:/i.test(value) ? value.slice("mailto:".length) : (email ?? value);
  return {
    address: shortLine(address).toLowerCase(),
    name: shortLine(cn),
    answer: shortLine(partstat).toLowerCase(),
  };
}

function seriesOf(uid: string, master: Entry | undefined, changed: Entry[], read: ReadStamp) {
  const first = master?.start;
  function keyOf(field: Field): number {
    const { wall, zone, allDay } = read(field, first?.zone);
    if (!first) return wall;
    // A day may be given as the instant of its midnight in the writer's zone.
    if (first.allDay) return dayOf(wall + (/Z$/i.test(field.value) ? DAY / 2 : 0));
    if (allDay) return wall + timeOfDay(first.wall);
    return zone === first.zone ? wall : wallIn(first.zone, instantIn(zone, wall));
  }
  const own = (name: string) => (master ? fields(master.part, name) : []);
  function listed(name: string): Field[] {
    const all = own(name).flatMap((field) =>
      field.value.split(",").flatMap((value) => (value ? { ...field, value: value.trim() } : [])),
    );
    if (all.length > MOST_DATES) throw new Problem("it lists too many dates");
    return all;
  }
  function until(value: string): number {
    const { wall, zone, allDay } = read({ value, parameters: {} }, first?.zone);
    if (allDay || !first) return wall + DAY - SECOND;
    return wallIn(first.zone, instantIn(zone, wall));
  }
  if (changed.length > MOST_DATES) throw new Problem("it lists too many dates");
  if (own("EXRULE").length > 0) throw new Problem("it has an EXRULE, which I don't read");
  const added = listed("RDATE").map((field) => {
    const [value = "", end] = field.value.split("/");
    const start = { ...field, value };
    const length = end ? lengthOf(read(start), { ...field, value: end }, read) : master?.length;
    return [keyOf(start), length] as [number, Length];
  });
  const overrides = changed
    .sort((one, other) => sequenceOf(one.part) - sequenceOf(other.part))
    .flatMap((entry) =>
      fields(entry.part, "RECURRENCE-ID").map((field) => [keyOf(field), entry] as const),
    );
  return {
    uid,
    master,
    rules: own("RRULE").flatMap(({ value }) => (value ? readRule(value, until) : [])),
    added: new Map(added),
    skipped: new Set(listed("EXDATE").map(keyOf)),
    overrides: new Map(overrides),
  };
}
