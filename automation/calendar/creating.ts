/** A new event. Its UID comes from the call, so a second attempt can't make a second copy. */
import { DAY, HOUR, SECOND } from "../../core/clock.ts";
import type { Length, Slot } from "../../core/event-times.ts";
import { block, code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Action, type Call, type Failure, failure, leaving } from "../../core/tool.ts";
import { dayOf, wallTime } from "../../core/wall-clock.ts";
import type { Agenda } from "./agenda.ts";
import { apply, ruleLine, untilText } from "./editing.ts";
import { digitsOf, type Part, wallOf } from "./ical.ts";
import { seriesKey } from "./ledger.ts";
import { presentOf } from "./listing.ts";
import { occurrenceAt, repeats } from "./occurrences.ts";
import { allowance } from "./pacing.ts";
import { readRule, repeatsOf, termsOf } from "./rule.ts";
import { isNamed, nameOf } from "./source.ts";
import { type Creation, destinationOf } from "./tools.ts";
import { vtimezone } from "./vtimezone.ts";
import { repeatWords, timeWords } from "./wording.ts";
import { clashWarnings, keyOf, performing, readBack, whenLine } from "./writing.ts";
import { instantIn, type Stamp, UTC, wallIn, type Zone, zoneNamed } from "./zones.ts";

/** 28 years, after which each date falls on the same weekday again. */
const CYCLE = 10_227 * DAY;
const NO_REPEAT = /^(|no|none|never|once|false)$/i;

export const usualLength = (allDay: boolean) =>
  allDay ? { days: 1, exact: 0 } : { days: 0, exact: HOUR };

/** The length that an end or words give, if either does. */
export function lengthOf(
  agenda: Agenda,
  slot: Slot,
  words: string | undefined,
): Length | undefined {
  const given = words ? agenda.parts.times.length(words) : undefined;
  if (slot.end === undefined) {
    if (!slot.allDay || !given?.exact) return given;
    throw new Problem("At what time? Give one in `when`, such as “Friday 15:00”.");
  }
  const exact = slot.end - slot.start;
  return slot.allDay ? { days: Math.round(exact / DAY), exact: 0 } : { days: 0, exact };
}

/** In `zone`, or else in the one that was named or the person's own, which the calendar then defines. */
export function startIn(calendar: Part, slot: Slot, timezone: string, zone?: Zone): Stamp {
  if (slot.allDay)
    return { wall: dayOf(wallTime(slot.start, timezone)), zone: zoneNamed(timezone), allDay: true };
  const name = slot.zone ?? timezone;
  const used = zone ?? (name === "UTC" ? UTC : zoneNamed(name, name));
  if (!zone && used !== UTC && !calendar.parts.some(({ lines }) => lines.includes(`TZID:${name}`)))
    calendar.parts.unshift(vtimezone(name, slot.start));
  return { wall: wallIn(used, slot.start), zone: used, allDay: false };
}

export async function create(
  agenda: Agenda,
  args: Creation,
  call: Call,
): Promise<Action | Failure> {
  const { timezone } = call.context.person;
  const { title, place, notes, repeat = "" } = args;
  const key = keyOf("create", args, call);
  const uid = key.slice(0, 32);
  const event: Part = {
    name: "VEVENT",
    lines: [`UID:${uid}`, `DTSTAMP:${digitsOf(call.at)}Z`],
    parts: [],
  };
  const lines = ["VERSION:2.0", "PRODID:-//Reeve//Reeve//EN"];
  const calendar: Part = { name: "VCALENDAR", lines, parts: [event] };
  const slot = agenda.parts.times.slot(args.when, presentOf(call));
  const length = lengthOf(agenda, slot, args.length) ?? usualLength(slot.allDay);
  const asked = startIn(calendar, slot, timezone);
  const start = NO_REPEAT.test(repeat)
    ? asked
    : addRule(agenda, event, asked, repeat, slot.zone ?? timezone);
  apply(event, { title, place, notes, busy: args.busy ?? !slot.allDay, start }, { start, length });
  const { text, series } = await readBack(calendar, call);
  const first = series && occurrenceAt(series);
  if (!series || !first) throw new Problem("That event would never take place. Check `repeat`.");

  const collection = await choose(agenda, args.calendar ?? "", call);
  if ("ok" in collection) return collection;
  const { connector, url } = collection;
  if (connector.kind !== "caldav") throw new Problem("A feed can only be read.");
  const href = `${url}${uid}.ics`;
  const repeated = repeatWords(series);
  // The server's name for a local-only calendar may not reach a model through a reply to the card.
  const where =
    connector.localOnly && !call.label.localOnly
      ? args.calendar || connector.name
      : nameOf(collection);
  const details = [
    `**Add ${code(first.entry.title)} to ${code(where)}?**`,
    [
      whenLine(first, timezone),
      slot.zone && `That is ${whenLine(first, slot.zone)}`,
      repeated && `Repeats ${repeated}`,
      place && `Place: ${code(place)}`,
      first.entry.transparent && "It leaves the time free.",
    ]
      .filter(Boolean)
      .join("\n"),
    ...(notes ? [block(notes)] : []),
    ...(await clashWarnings(agenda, first, repeats(series), call)),
  ];
  const done = () => {
    const occurrence = repeated ? start.wall : 0;
    const at = { connector: connector.id, calendar: url, series: seriesKey(uid), occurrence, href };
    const when = [timeWords(first, timezone), repeated].filter(Boolean).join(", ");
    const output = `Added as ${agenda.ledger.idsOf([at])}: ${when}.`;
    return { ok: true, output, receipt: `Added ${code(title)} to your calendar: ${when}` } as const;
  };
  return {
    target: `calendar ${connector.id} event ${uid}`,
    state: url,
    scope: destinationOf(connector),
    ...leaving(call, details.join("\n\n"), "these words go to the calendar server"),
    perform: performing(agenda, { key, connector, uid, href, text, series, done }, call),
    lookUp: async () =>
      (await agenda.caldav(connector, call.signal).item(collection, href)) && done(),
  };
}

/** Returns the first day that fits the rule, since a series always takes place at its start. */
function addRule(agenda: Agenda, event: Part, start: Stamp, words: string, zone: string): Stamp {
  const { rule: text, ends } = agenda.parts.times.repeat(words, {
    now: instantIn(start.zone, start.wall),
    zone,
  });
  const terms = termsOf(text);
  let first: number | undefined;
  let until: number | undefined;
  try {
    const rule = readRule(text, (value) => wallOf(value) + (/T/.test(value) ? 0 : DAY - SECOND));
    until = ends === undefined ? rule.until : wallIn(start.zone, ends) - SECOND;
    const any = { ...rule, interval: 1, count: undefined, until };
    const window = [start.wall, start.wall + 9 * 366 * DAY] as const;
    const isPlain = !rule.days && Object.keys(rule.by).length === 0;
    [first] = isPlain
      ? [start.wall]
      : repeatsOf(any, start.wall - CYCLE, window, allowance(50_000));
  } catch (error) {
    throw error instanceof Problem
      ? new Problem(`I can't use that repeat: ${error.message}.`)
      : error;
  }
  if (first === undefined || first > (until ?? first))
    throw new Problem("That event would never take place. Check `when` and `repeat`.");
  const UNTIL = until === undefined ? undefined : untilText(start, until);
  event.lines.push(ruleLine({ ...terms, UNTIL, ...(UNTIL && { COUNT: undefined }) }));
  return { ...start, wall: first };
}

/** With no name, the first that can be written in the oldest account. */
async function choose(agenda: Agenda, named: string, { context, signal }: Call) {
  const accounts = agenda
    .accountsOf(context.person.id, named)
    .filter(({ kind }) => kind === "caldav");
  const names: string[] = [];
  for (const connector of accounts) {
    const writable = (await agenda.source(connector, signal).collections()).filter(
      (each) => each.writable,
    );
    const found = writable.find((each) => isNamed(each, named));
    if (found) return found;
    // A failure can't be marked local only, so it keeps to the person's own word for such an account.
    names.push(...(connector.localOnly ? [connector.name] : writable.map(nameOf)));
  }
  if (names.length === 0 || !named) {
    throw new Problem(
      "That calendar can only be read. To add events, use a CalDAV account, which is set up under Accounts on the admin page (/admin).",
    );
  }
  const content = `No calendar that can be changed has that name. Leave it out, or use one of: ${names.join(", ")}.`;
  return failure({ source: { kind: "calendar", name: "list of calendars" }, content });
}
