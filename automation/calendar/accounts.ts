/** What the admin page and the morning brief ask of one account. */
import type { Appointment, CalendarConnector } from "../../core/connector.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import { OTHER_ORIGIN } from "../net/guard.ts";
import { NetworkProblem } from "../net/network-problem.ts";
import { type Agenda, troubleOf } from "./agenda.ts";
import { isDeclined } from "./filing.ts";
import type { Window } from "./occurrences.ts";

export async function check(
  agenda: Agenda,
  connector: CalendarConnector,
  resolve: (reference: string) => string,
  signal: AbortSignal,
): Promise<string> {
  const source = agenda.source(connector, signal, resolve);
  const collections = await source.collections().catch((error: unknown) => {
    const other =
      error instanceof NetworkProblem && error.message === OTHER_ORIGIN && error.redirectedTo;
    if (!other) throw error;
    throw new Problem(
      `That server keeps your calendars at ${code(new URL(other).origin)}. Your password goes only to the address that you give, so enter that one if you trust it.`,
    );
  });
  const [first] = collections;
  if (!first) throw new Problem("That account has no calendar. Make one in a calendar app first.");
  if (connector.kind === "caldav") {
    const names = collections.map(
      ({ name, writable }) => code(name) + (writable ? "" : " (read only)"),
    );
    return `I found ${count(names.length, "calendar")}: ${names.join(", ")}.`;
  }
  const { filed, troubles } = await agenda.file(first, await source.items(first, [0, 0]), signal);
  const unread = troubles.length > 0 ? " Part of it can't be read: /calendar says why." : "";
  return `I found ${count(filed.length, "event")}.${unread}`;
}

export async function between(
  agenda: Agenda,
  connector: CalendarConnector,
  window: Window,
  signal: AbortSignal,
): Promise<{ appointments: Appointment[]; trouble?: string }> {
  const { events, failures, collections } = await agenda.look([connector], window, signal);
  const trouble = troubleOf(failures, collections.length);
  const appointments = events
    .filter((event) => !isDeclined(event))
    .map(({ entry: { title, place }, start, end, allDay }) => ({
      title,
      start,
      end,
      allDay,
      place,
    }));
  return { appointments, trouble };
}
