/** What is in the calendars, as text for a model and as Markdown for a person. */
import { DAY } from "../../core/clock.ts";
import type { CalendarConnector } from "../../core/connector.ts";
import { literal } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import type { Call, Result, Success } from "../../core/tool.ts";
import { dayOf, instantOf, wallTime } from "../../core/wall-clock.ts";
import { count, dayWords } from "../../core/words.ts";
import type { Agenda } from "./agenda.ts";
import type { Entry, Series } from "./events.ts";
import { type Found, isDeclined, whereabouts } from "./filing.ts";
import { textOf } from "./ical.ts";
import { occurrenceAt, type Window } from "./occurrences.ts";
import { paced, type Work } from "./pacing.ts";
import { isNamed, nameOf } from "./source.ts";
import { detailWords, repeatWords, timeWords, zoneWarning } from "./wording.ts";

const MOST_LISTED = 100;
const MOST_OF_A_SERIES = 3;
const LONGEST_PERIOD = 2 * 366 * DAY;
export const GONE = "That event is no longer there. Call calendar_list to see what is.";

export const presentOf = ({ at, context }: Call) => ({ now: at, zone: context.person.timezone });

export function periodOf({ parts }: Agenda, when: string | undefined, call: Call): Window {
  const [from, to] = parts.times.period(when || "next 7 days", presentOf(call));
  if (to - from <= LONGEST_PERIOD) return [from, to];
  throw new Problem("I can look at two years at a time. Give a shorter period.");
}

export function periodWords([start, end]: Window, zone: string): string {
  const allDay = [start, end].every((at) => instantOf(dayOf(wallTime(at, zone)), zone) === at);
  return `${timeWords({ start, end, allDay }, zone).replace(", all day", "")} (${zone})`;
}

/** That nothing is in a calendar is learnt from it too, so each account that was read counts. */
export function fromCalendars(accounts: readonly CalendarConnector[], lines: string[]): Success {
  const source = { kind: "calendar", name: accounts.map(({ name }) => name).join(", ") };
  const localOnly = accounts.some((each) => each.localOnly);
  return { ok: true, output: { source, content: lines.join("\n") }, localOnly };
}

export async function list(
  agenda: Agenda,
  { when, words = "", calendar = "" }: { when?: string; words?: string; calendar?: string },
  call: Call,
): Promise<Result> {
  const { id: person, timezone: zone } = call.context.person;
  const accounts = agenda.accountsOf(person, calendar);
  async function search(period: string | undefined) {
    const window = periodOf(agenda, period, call);
    const sight = await agenda.look(accounts, window, call.signal, (each) =>
      isNamed(each, calendar),
    );
    const events = await paced(matching(sight.events, words, !when), call.signal);
    return { ...sight, window, events };
  }
  let sight = await search(when || (words && "next 12 months"));
  if (words && !when && sight.events.length === 0) {
    const past = await search("last 12 months");
    sight = { ...past, window: [past.window[0], sight.window[1]] };
  }
  const { window, troubles, collections, failures } = sight;
  if (failures.length === 0 && calendar && !collections.some((each) => isNamed(each, calendar))) {
    const names = collections.map(nameOf).join(", ");
    return fromCalendars(accounts, [
      `No calendar has that name. Call again with one of: ${names}.`,
    ]);
  }
  const events = sight.events.slice(0, MOST_LISTED);
  const ids = agenda.ledger.idsOf(events.map(({ filed, key }) => whereabouts(filed, key)));
  const notes = (event: Found) => notesOn(event, collections.length > 1);
  const left = sight.events.length - events.length;
  const none = failures.length > 0 ? "No events were found" : "No events";
  const heading = `${events.length > 0 ? "Events" : none}${words && " with those words"}, ${periodWords(window, zone)}`;
  const ending = [
    ...(left > 0 ? [`And ${count(left, "more event")}. Ask for a shorter period.`] : []),
    ...troubles,
  ];
  const lines = events.map((event, index) =>
    [ids[index], timeWords(event, zone), event.entry.title, ...notes(event)].join(" | "),
  );
  return {
    ...fromCalendars(accounts, [heading, ...lines, ...ending]),
    shown: [heading, ...byDay(events, window, zone, notes), ...ending.map(literal)].join("\n\n"),
  };
}

/** With `sparing`, a search gives only the first few of a series. */
function* matching(events: Found[], words: string, sparing: boolean): Work<Found[]> {
  const plain = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const wanted = plain(words).match(/[\p{L}\p{N}]+/gu);
  if (!wanted) return events;
  const fits = new Map<Entry, boolean>();
  const given = new Map<Series, number>();
  const found: Found[] = [];
  for (const event of events) {
    const { entry, series } = event;
    if (!fits.has(entry)) {
      const people = [entry.organiser ?? [], entry.attendees]
        .flat()
        .flatMap((each) => [each.name, each.address]);
      const text = plain(
        [entry.title, entry.place, textOf(entry.part, "DESCRIPTION"), people].join(),
      );
      const hasAll = wanted.every((word) => text.includes(word));
      fits.set(entry, hasAll);
      yield;
    }
    const before = given.get(series) ?? 0;
    if (!fits.get(entry) || (sparing && before >= MOST_OF_A_SERIES)) continue;
    given.set(series, before + 1);
    found.push(event);
  }
  return found;
}

function notesOn(event: Found, among: boolean): string[] {
  const { entry, series, filed } = event;
  const repeat = repeatWords(series);
  return [
    entry.place && `at ${entry.place}`,
    repeat && `repeats ${repeat}`,
    isDeclined(event) ? "declined" : "",
    zoneWarning(entry),
    among ? `in ${nameOf(filed.collection)}` : "",
  ].filter(Boolean);
}

function byDay(events: Found[], [from]: Window, zone: string, notes: (event: Found) => string[]) {
  const days = new Map<string, string[]>();
  for (const event of events) {
    const day = dayWords(Math.max(event.start, from), zone);
    const time = timeWords(event, zone).replace(new RegExp(`^${day}, `), "");
    const more = notes(event).filter((note) => !note.startsWith("repeats "));
    const line = `- ${time}: ${literal([event.entry.title, ...more].join(" · "))}`;
    days.set(day, [...(days.get(day) ?? []), line]);
  }
  return [...days].map(([day, lines]) => `**${day}**\n${lines.join("\n")}`);
}

export async function read(agenda: Agenda, { id }: { id: string }, call: Call): Promise<Result> {
  const { id: person, timezone } = call.context.person;
  const { at, connector, filed } = await agenda.open(person, id, call.signal);
  const event = filed && occurrenceAt(filed.series, at.occurrence || undefined);
  if (!filed || !event) return fromCalendars([connector], [GONE]);
  const details = detailWords(filed.series, event.entry, event, timezone);
  return fromCalendars([connector], [`Calendar: ${nameOf(filed.collection)}`, ...details]);
}
