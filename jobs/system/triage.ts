/** Judges what is new in a person's mailboxes and calendars. Each account has its own share of the cursor. */
import { MINUTE } from "../../core/clock.ts";
import type { Calendars, Connector, Mailboxes } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import { CODE, trusted } from "../../core/label.ts";
import { literal } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Agent, Outcome, Pass } from "./agent.ts";
import { LASTING } from "./endings.ts";
import type { Flagged } from "./flagged.ts";
import { type Arrival, arrivalOf, whatMatters } from "./mattering.ts";
import type { Sieve } from "./sieve.ts";

/** Of one account in one pass. Any more are left to the next, which follows at once. */
const MOST = 200;
/** An account whose trouble lasts is tried only in one pass of so many, while another works. */
const REST = 8;
const NO_LOCAL_MODEL =
  "I can't judge what comes to your local-only accounts, since no model runs on my machine. I'll pass over it until one does.";

interface Cursor {
  /** By account. */
  readonly places: Readonly<Record<number, string | undefined>>;
  /** They have been told that no model here can read what is local only. */
  readonly warned?: boolean;
}

export function triage(parts: {
  connectors: Connectors;
  mailboxes: Mailboxes;
  calendars: Calendars;
  memory: Memory;
  flagged: Flagged;
}): Agent<Cursor> {
  const { connectors, mailboxes, calendars, memory, flagged } = parts;

  async function newsOf(account: Connector, from: string | undefined, signal: AbortSignal) {
    const arrivals: Arrival[] = [];
    for (let place = from; ; ) {
      const { happenings, ...news } = await (account.kind === "mailbox"
        ? mailboxes.news(account, place, signal)
        : calendars.news(account, place, signal));
      arrivals.push(...happenings.map((each) => arrivalOf(account, each)));
      if (!news.more || arrivals.length >= MOST || news.cursor === place)
        return { arrivals, ...news };
      place = news.cursor;
    }
  }

  async function look({ person, cursor, asked, faults, signal }: Pass<Cursor>) {
    const accounts = connectors.of(person.id);
    const places = Object.fromEntries(accounts.map(({ id }) => [id, cursor?.places[id]]));
    const troubles: Record<string, string> = {};
    const found: Arrival[] = [];
    let more = false;
    let anyRead = false;
    const rests = ({ id }: Connector) => {
      const failures = faults[id]?.count ?? 0;
      return failures >= LASTING && failures % REST !== 0 && !asked;
    };
    for (const account of accounts.toSorted((one, other) => +rests(one) - +rests(other))) {
      const { id, name } = account;
      const fault = faults[id];
      // A pass that reads no account fails, and so would never count a rest down.
      if (fault && rests(account) && anyRead) {
        troubles[id] = fault.why;
        continue;
      }
      try {
        const news = await newsOf(account, places[id], signal);
        places[id] = news.cursor;
        more ||= news.more === true;
        found.push(...news.arrivals);
        anyRead = true;
        // Under a key of its own, so that the account's sound calendars aren't made to rest.
        if (news.trouble)
          troubles[`part of ${id}`] = `In your account ${literal(name)}, ${news.trouble}`;
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        troubles[id] = `I can't read your account ${literal(name)}. ${error.message}`;
      }
    }
    if (!anyRead) throw new Problem(Object.values(troubles).join(" "));
    const heard = ({ happening }: Arrival) => !flagged.isMuted(person, happening.from);
    const arrivals = found.filter(heard);
    const ending = () => ({
      cursor: { ...cursor, places },
      troubles,
      // An account that was added meanwhile has no starting point yet.
      more: more || connectors.of(person.id).some(({ id }) => !(id in places)),
    });
    if (arrivals.length === 0) return { ...ending(), summary: "Nothing new." };

    async function judge(sieve: Sieve): Promise<Outcome<Cursor>> {
      const sifted = await sieve.sift(whatMatters(memory, person), arrivals);
      const { picks, puzzling, barred, waiting, trouble } = sifted;
      for (const { account } of waiting) {
        places[account.id] = cursor?.places[account.id];
        troubles[account.id] = `I can't judge your account ${literal(account.name)}. ${trouble}`;
      }
      const unjudged = puzzling.filter((item) => !waiting.includes(item));
      const notable = [...picks, ...unjudged.map((item) => ({ item, label: item.label }))].filter(
        ({ item }) => heard(item),
      );
      const warning = barred.length > 0 && !cursor?.warned ? NO_LOCAL_MODEL : "";
      const warned = barred.length > 0 || (cursor?.warned && !sieve.isLocal);
      const judged = count(arrivals.length - barred.length - waiting.length, "new item");
      return {
        ...ending(),
        cursor: { places, warned },
        summary: `Judged ${judged}, and found ${notable.length || "none"} worth telling.${barred.length > 0 ? ` ${NO_LOCAL_MODEL}` : ""}`,
        report(pass) {
          if (notable.length > 0) return flagged.report(person, pass, notable, warning);
          return warning ? { markdown: warning, label: trusted(CODE) } : undefined;
        },
      };
    }
    return { judge };
  }

  return {
    name: "triage",
    title: "Event triage",
    about: "Tells you of the new mail and calendar changes that matter to you, by your memory.",
    soonest: 5 * MINUTE,
    defaults: () => ({ on: true, when: 15 * MINUTE }),
    idle: ({ id }) =>
      connectors.of(id).length === 0
        ? "It starts once you add a mailbox or a calendar, under Accounts on the admin page."
        : undefined,
    look,
  };
}
