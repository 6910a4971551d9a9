/** What every change to a calendar has in common: its card's warnings, and being written exactly once. */
import { DAY } from "../../core/clock.ts";
import type { Connector } from "../../core/connector.ts";
import { digestOf } from "../../core/digest.ts";
import { code, literal } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Action, type Call, failure, type Success } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import { NetworkProblem } from "../net/network-problem.ts";
import type { Agenda } from "./agenda.ts";
import { Refusal } from "./dav.ts";
import { contentsOf, type Entry, type Series } from "./events.ts";
import { type Filed, isBusy } from "./filing.ts";
import { fingerprint } from "./fingerprint.ts";
import { type Part, parse, write } from "./ical.ts";
import { seriesKey } from "./ledger.ts";
import { type Occurrence, occurrencesOf, repeats, type Times } from "./occurrences.ts";
import { paced } from "./pacing.ts";
import { timeWords } from "./wording.ts";

const MOST_CLASHES = 5;
const MOST_MAILED = 30;
const WEEKS_CHECKED = 8;

/** The same for each attempt at one call, and for no other. */
export function keyOf(tool: string, args: object, { run, at, context }: Call): string {
  return digestOf(tool, context.person.id, run, at, args);
}

/** A card is drawn from what the text will really say. */
export async function readBack(calendar: Part, { context, signal }: Call) {
  const text = write(calendar);
  const parsed = await paced(parse(text), signal);
  const { series, broken } = await paced(contentsOf(parsed, context.person.timezone), signal);
  if (broken.length > 0) throw new Problem("That would make an event that I can't read.");
  return { text: series[0] && text, series: series[0] };
}

export interface Write {
  readonly key: string;
  readonly connector: Connector<"caldav">;
  readonly uid: string;
  readonly href: string;
  /** Of what is replaced or deleted. */
  readonly etag?: string;
  /** Without them it is deleted. */
  readonly text?: string;
  readonly series?: Series;
  done(): Success;
}

export function performing(agenda: Agenda, change: Write, { signal }: Call): Action["perform"] {
  const { key, connector, uid, href, etag, text, series, done } = change;
  return async () => {
    agenda.ledger.intend(key, connector.id, seriesKey(uid), fingerprint(series));
    try {
      // Only this very call can have made an event by this name.
      if ((await agenda.caldav(connector, signal).write(href, etag, text)) || etag === undefined)
        return done();
    } catch (error) {
      // Any other error than a `Problem` has the outcome looked up, or reported as unknown.
      const mayHaveArrived =
        error instanceof NetworkProblem || (error instanceof Refusal && error.status >= 500);
      if (mayHaveArrived) throw new Error(error.message);
      agenda.ledger.withdraw(key);
      throw error;
    }
    agenda.ledger.withdraw(key);
    return failure(
      "Not done: someone changed the event just then. Call calendar_list, and try again.",
    );
  };
}

export function whenLine(times: Times, zone: string): string {
  return times.allDay ? timeWords(times, zone) : `${timeWords(times, zone)} (${zone})`;
}

/** For an occurrence, or with `onwards` for the first weeks of its series. */
export async function clashWarnings(
  agenda: Agenda,
  first: Occurrence,
  onwards: boolean,
  call: Call,
) {
  const { id: person, timezone } = call.context.person;
  const past = first.end < call.at && !onwards ? ["⚠️ That time has passed."] : [];
  const from = Math.max(first.start, call.at);
  const own = onwards
    ? occurrencesOf(first.series, [from, from + WEEKS_CHECKED * 7 * DAY])
    : [first];
  const busy = own.filter(({ entry }) => !entry.transparent && !entry.cancelled);
  if (!busy[0]) return past;
  const window = [busy[0].start, Math.max(...busy.map(({ end }) => end))] as const;
  const sight = await agenda.look(agenda.accountsOf(person), window, call.signal);
  const isItself = ({ series, key }: Occurrence) =>
    series.uid === first.series.uid && (onwards || !repeats(series) || key === first.key);
  const clashes = sight.events
    .filter((other) => isBusy(other) && !isItself(other))
    .filter((other) => busy.some(({ start, end }) => other.start < end && other.end > start));
  // A reply to a card shows it to a model, and a ward's card is read by someone else.
  const isWard = agenda.parts.people.approverOf(person) !== undefined;
  const named = clashes.map(({ filed, entry, ...times }) => {
    const { localOnly, name } = filed.collection.connector;
    if (isWard || (localOnly && !call.label.localOnly)) return `something in ${literal(name)}`;
    return `${code(entry.title)}, ${timeWords(times, timezone)}`;
  });
  const lines = [...new Set(named)].map((each) => `⚠️ It clashes with ${each}.`);
  const more = lines.splice(MOST_CLASHES).length;
  return [
    ...past,
    ...lines,
    ...(more > 0 ? [`⚠️ And with ${count(more, "more event")}.`] : []),
    ...(sight.failures.length > 0
      ? ["⚠️ A calendar couldn't be read, so I may have missed a clash."]
      : []),
  ];
}

export function isOrganiser({ organiser }: Entry, { own }: Filed): boolean {
  return !organiser || own.includes(organiser.address);
}

/** A server that schedules tells the attendees of the organiser's changes, and the organiser of an attendee's. */
export function mailWarning(entries: readonly Entry[], filed: Filed): string | undefined {
  const people = entries.flatMap(({ organiser, attendees }) => [organiser ?? [], attendees].flat());
  const addresses = new Set(people.map(({ address }) => address));
  const others = [...addresses].filter((address) => address && !filed.own.includes(address));
  if (others.length === 0) return undefined;
  const more = others.splice(MOST_MAILED).length;
  const rest = more > 0 ? ` and ${count(more, "other")}` : "";
  return `✉️ The calendar server may mail ${others.map(code).join(", ")}${rest} about this.`;
}
