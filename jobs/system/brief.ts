/** The day ahead, written by code. A model only chooses among the mail, and the brief comes without one. */
import type { Decisions } from "../../brain/decisions/decisions.ts";
import { type Clock, DAY, HOUR } from "../../core/clock.ts";
import type { Appointment, Calendars, Connector, Mailboxes } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import { CODE, derive, type Label, outside, trusted } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { dayOf, instantOf, wallTime } from "../../core/wall-clock.ts";
import { clockWords, count, dayWords, shorten } from "../../core/words.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Scheduling } from "../jobs.ts";
import type { Agent, Pass, Work } from "./agent.ts";
import type { Flagged } from "./flagged.ts";
import {
  type Arrival,
  arrivalOf,
  describeNotable,
  idsOf,
  type Notable,
  whatMatters,
} from "./mattering.ts";
import { timeAfter } from "./rota.ts";
import type { Sieve } from "./sieve.ts";

const LISTED = 12;
/** Later than this, it is no longer about the day ahead. */
const STALE = 6 * HOUR;
const OLDEST_MAIL = 3 * DAY;

interface Line {
  readonly markdown: string;
  readonly label?: Label;
}

interface Cursor {
  /** Mail up to here has been in a brief. */
  readonly until: number;
}

export function brief(parts: {
  clock: Clock;
  decisions: Decisions;
  scheduling: Scheduling;
  connectors: Connectors;
  mailboxes: Mailboxes;
  calendars: Calendars;
  memory: Memory;
  flagged: Flagged;
}): Agent<Cursor> {
  const { clock, decisions, scheduling, connectors, mailboxes, calendars, memory, flagged } = parts;

  async function look({ person, settings, cursor, asked, since, signal }: Pass<Cursor>) {
    const { id, timezone: zone } = person;
    const now = clock.now();
    if (!asked && (timeAfter(settings, Math.max(since, now - STALE), zone) ?? 0) > now)
      return { cursor, summary: "Its time had long passed." };
    const midnight = (days: number) => instantOf(dayOf(wallTime(now, zone)) + days * DAY, zone);
    const time = (at: number) => clockWords(at, zone);
    const faults: Line[] = [];
    const unseen: Line[] = [];

    function hoursOf({ start, end, allDay }: Omit<Appointment, "title" | "place">): string {
      if (allDay || (start <= midnight(0) && end >= midnight(1))) return "All day";
      if (start < midnight(0)) return `Until ${time(end)}`;
      return end > midnight(1) ? `From ${time(start)}` : `${time(start)}–${time(end)}`;
    }

    async function fromEach<Account extends Connector, Found>(
      accounts: readonly Account[],
      read: (account: Account) => Promise<Found[]>,
    ): Promise<Found[]> {
      const readings = accounts.map((account) =>
        read(account).catch((error: unknown) => {
          if (!(error instanceof Problem)) throw error;
          faults.push({ markdown: `${literal(account.name)}: ${error.message}` });
          return [];
        }),
      );
      return (await Promise.all(readings)).flat();
    }

    const appointments = await fromEach(connectors.of(id, "caldav", "feed"), async (account) => {
      const { name, localOnly } = account;
      const label = { ...outside({ kind: "calendar", name }), localOnly };
      const today = await calendars.between(account, midnight(0), midnight(1), signal);
      if (today.trouble) faults.push({ markdown: `${literal(name)}: ${today.trouble}` });
      return today.appointments.map(({ title, place, ...times }) => ({
        start: times.start,
        label,
        markdown: `${hoursOf(times)} ${code(shorten(title, 120))}${place && ` at ${code(shorten(place, 80))}`}`,
      }));
    });
    const before = faults.length;
    const from = Math.max(cursor?.until ?? now - DAY, now - OLDEST_MAIL);
    const unread = await fromEach(connectors.of(id, "mailbox"), async (account) => {
      const { happenings, older } = await mailboxes.unread(account, from, signal);
      if (older > 0)
        unseen.push({
          markdown: `${literal(account.name)}: ${count(older, "older unread mail")}. Ask me for your unread mail.`,
          label: { ...trusted(CODE), localOnly: account.localOnly },
        });
      return happenings
        .filter((mail) => !flagged.isMuted(person, mail.from))
        .map((mail) => arrivalOf(account, mail));
    });
    const moved = { until: faults.length > before ? from : now };
    const reminders = scheduling.jobs
      .of(id)
      .filter(({ kind, state }) => kind !== "task" && state === "active")
      .filter(({ kind, next }) => (next === undefined ? kind === "todo" : next < midnight(1)))
      .map(({ next, text, label }) => ({
        markdown: `${next === undefined ? "To do:" : time(next)} ${literal(shorten(text, 160))}`,
        label,
      }));
    const cards = decisions.pendingFor(id).map(({ card }) => ({ markdown: literal(card.gist) }));
    const { place } = settings;
    if (!place && [appointments, unread, unseen, reminders, cards, faults].flat().length === 0)
      return { cursor: moved, summary: "There is nothing on today." };

    const work: Work<Cursor> = {
      first: place ? { tool: "weather", arguments: { place, days: 1 } } : undefined,
      async judge(sieve, weather) {
        const { notable, heading } = await choose(sieve, whatMatters(memory, person), unread);
        const mail = notable.slice(0, LISTED);
        const sky = place && weather ? weather.text.split("\n") : [];
        const sections: [string, readonly Line[]][] = [
          ["Calendar", appointments.sort((one, other) => one.start - other.start)],
          ["Reminders", reminders],
          [
            heading,
            notable.map((each) => ({ markdown: describeNotable(each), label: each.label })),
          ],
          ["Mail that I didn't look at", unseen],
          [
            weather?.ok ? "Weather" : "No weather",
            sky.map((line) => ({ markdown: literal(line), label: weather?.label })),
          ],
          ["Waiting for your decision (see /pending)", cards],
          ["I couldn't read", faults],
        ];
        const filled = sections.filter(([, lines]) => lines.length > 0);
        const labels = filled.flatMap(([, lines]) => lines.flatMap(({ label }) => label ?? []));
        const title = `**Your brief for ${dayWords(now, zone)}**`;
        const report = {
          markdown: [title, ...filled.map(([name, lines]) => section(name, lines))].join("\n\n"),
          label: derive(CODE, labels),
          aside: mail.length > 0 ? idsOf(mail) : undefined,
        };
        if (filled.length === 0) return { cursor: moved, summary: "There is nothing on today." };
        const summary = `Sent, in ${count(filled.length, "part")}.`;
        return { cursor: moved, summary, report: () => report };
      },
    };
    return work;
  }

  return {
    name: "brief",
    title: "Morning brief",
    about: "Your calendar, reminders, mail that matters, the weather, and what waits for you.",
    punctual: true,
    soonest: 6 * HOUR,
    defaults: () => ({ on: false, when: { kind: "cron", cron: "30 7 * * *" } }),
    look,
  };
}

/** What no model has judged is listed unless it went to a list. */
async function choose(
  sieve: Sieve,
  question: ReturnType<typeof whatMatters>,
  unread: readonly Arrival[],
): Promise<{ notable: Notable[]; heading: string }> {
  const sifted = await sieve.sift(question, unread).catch((error: unknown) => {
    if (!(error instanceof Problem)) throw error;
    return { picks: [], barred: [], puzzling: [], waiting: unread };
  });
  const unjudged = [...new Set([...sifted.barred, ...sifted.puzzling, ...sifted.waiting])]
    .filter(({ happening }) => !happening.bulk)
    .map((item) => ({ item, label: item.label }));
  const heading =
    unjudged.length > 0 ? "Unread mail, which no model could sort" : "Mail that matters";
  return { notable: [...sifted.picks, ...unjudged], heading };
}

function section(name: string, lines: readonly Line[]): string {
  const shown = lines.slice(0, LISTED).map(({ markdown }) => `- ${markdown}`);
  if (lines.length > LISTED) shown.push(`- And ${lines.length - LISTED} more.`);
  return [`**${name}**`, ...shown].join("\n");
}
