/**
 * The one way to ask a person anything. A decision ends once, and whatever follows from it happens
 * in the same transaction, so a second press or a restart changes nothing.
 */
import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Audit } from "../../core/audit.ts";
import { type Address, MAX_NOTE_LENGTH } from "../../core/channel.ts";
import { type Clock, DAY } from "../../core/clock.ts";
import type { ButtonHandler, Request } from "../../core/command.ts";
import type { Asker, Card, Choice, Deciding, Ending } from "../../core/decision.ts";
import { digestOf } from "../../core/digest.ts";
import type { Due, Timetable } from "../../core/due.ts";
import { CODE } from "../../core/label.ts";
import type { Person } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import { shorten } from "../../core/words.ts";
import type { Post } from "../outbox/letter.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Reach } from "../outbox/reach.ts";
import { replyCodesFor } from "./reply-codes.ts";

export const decisionTables = `
  CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Names the decision in its buttons, where an id could match a card from another database.
    token TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    run INTEGER,
    card TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'pending',
    outcome TEXT,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX decisions_by_run ON decisions (run) WHERE run IS NOT NULL;
  CREATE INDEX decisions_pending ON decisions (id) WHERE state = 'pending';
`;

export interface Decision {
  readonly id: number;
  readonly token: string;
  readonly kind: string;
  readonly card: Card;
  readonly state: "pending" | Ending["state"];
  readonly outcome: string | null;
  readonly created_at: number;
  readonly expires_at: number;
}

type Row = Omit<Decision, "card"> & { card: string };

const DEFAULT_LIFE = DAY;
const EXPIRED = "Expired without an answer";

export class Decisions extends EventEmitter<{ ended: [] }> implements Deciding, ButtonHandler {
  readonly prefix = "d";
  readonly #followers = new Map<string, (data: unknown, ending: Ending) => void>();
  readonly #expiries: Timetable;

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      due: Due;
      audit: Audit;
      outbox: Outbox;
      reach: Reach;
    },
  ) {
    super();
    this.#expiries = parts.due.timetable("decision", (id) => {
      this.#end(Number(id), { state: "expired" }, EXPIRED);
    });
  }

  define<Data>(kind: string, follow: (data: Data, ending: Ending) => void): Asker<Data> {
    this.#followers.set(kind, (data, ending) => follow(data as Data, ending));
    return (card) => this.parts.store.transaction(() => this.#open(kind, card));
  }

  pendingFor(person: string): Decision[] {
    return this.pending().filter((decision) => decision.card.people.includes(person));
  }

  /** What is pending for them, then what has lately ended. */
  latestFor(person: string): Decision[] {
    const sql = "SELECT * FROM decisions WHERE state <> 'pending' ORDER BY id DESC LIMIT 200";
    const ended = this.parts.store.all<Row>(sql).flatMap((row) => parse(row) ?? []);
    return [...this.pending(), ...ended].filter(({ card }) => card.people.includes(person));
  }

  pending(): Decision[] {
    const sql = "SELECT * FROM decisions WHERE state = 'pending' ORDER BY id";
    return this.parts.store.all<Row>(sql).flatMap((row) => parse(row) ?? []);
  }

  runOf(id: number): number | undefined {
    const sql = "SELECT run FROM decisions WHERE id = ?";
    return this.parts.store.get<{ run: number | null }>(sql, id)?.run ?? undefined;
  }

  /** Sends one more copy of the card. */
  show(decision: Decision, to: Address, answers?: string): void {
    this.parts.outbox.post({ ...this.#copyOf(decision), to, answers });
  }

  press({ person, address, argument, replyTo }: Request): string {
    const { store, outbox } = this.parts;
    const [, token = "", index] = /^(.*):(\d+)$/.exec(argument) ?? [];
    const decision = parse(store.get<Row>("SELECT * FROM decisions WHERE token = ?", token));
    const choice = decision?.card.choices[Number(index)];
    if (!decision || !choice) return "That button no longer works.";
    if (!decision.card.people.includes(person.id)) return "This isn't yours to answer.";
    const newCopy = replyTo !== undefined && outbox.noteCopy(decision.id, address, replyTo);
    if (newCopy && decision.outcome !== null) outbox.seal(decision.id, decision.outcome);
    return this.choose(decision, choice, { person, address }).words;
  }

  /** The caller has checked that the card is this person's to answer. */
  choose(
    decision: Decision,
    choice: Choice,
    { person, address }: Pick<Request, "person" | "address">,
  ): { words: string; taken: boolean } {
    if (decision.outcome !== null && decision.state !== "expired") {
      return { words: `Already settled: ${decision.outcome}.`, taken: false };
    }
    if (decision.state === "expired" || this.parts.clock.now() >= decision.expires_at) {
      this.#end(decision.id, { state: "expired" }, EXPIRED);
      return { words: `${EXPIRED}.`, taken: false };
    }
    const byWhom = decision.card.people.length > 1 ? ` by ${person.name}` : "";
    const ending = { state: "answered", by: person, at: address, choice: choice.id } as const;
    this.#end(decision.id, ending, choice.outcome + byWhom);
    return { words: `${choice.outcome}.`, taken: true };
  }

  answerInWords(id: number, by: Person, text: string): void {
    this.#end(id, { state: "answered", by, text }, "Answered");
  }

  cancel(id: number, why: string): void {
    this.#end(id, { state: "cancelled" }, why);
  }

  outdate(id: number, why: string): void {
    this.#end(id, { state: "outdated" }, why);
  }

  cancelForRun(run: number, why: string): void {
    for (const { id, card } of this.pending()) if (card.run === run) this.cancel(id, why);
  }

  /** No address on a card is ever a link. */
  #copyOf(decision: Decision): Omit<Post, "to"> {
    const { id, token, card } = decision;
    return {
      kind: "card",
      markdown: card.markdown,
      files: card.files,
      links: [],
      buttons: card.choices.map(({ label }, index) => ({
        label,
        data: `${this.prefix}:${token}:${index}`,
      })),
      withoutButtons: replyCodesFor(decision),
      unmailed: card.unmailed,
      decision: id,
    };
  }

  #open(kind: string, card: Card): number {
    const { store, clock, outbox, reach } = this.parts;
    const row = store.get<Row>(
      `INSERT INTO decisions (token, kind, run, card, created_at, expires_at)
       VALUES (?, ?, ?, ?, ?, ?) RETURNING *`,
      randomBytes(9).toString("base64url"),
      kind,
      card.run ?? null,
      JSON.stringify(card),
      clock.now(),
      clock.now() + (card.life ?? DEFAULT_LIFE),
    );
    const decision = parse(row) as Decision;
    this.#expiries.set(String(decision.id), decision.expires_at);
    const { to, answers, people, urgent } = card;
    const copy = this.#copyOf(decision);
    if (to) outbox.post({ ...copy, to, answers, reader: people[0] });
    else for (const person of people) reach.notify(person, copy, { urgent });
    return decision.id;
  }

  #end(id: number, ending: Ending, outcome: string): void {
    const { store, audit, outbox } = this.parts;
    store.transaction(() => {
      const note = shorten(outcome, MAX_NOTE_LENGTH);
      const sql = `UPDATE decisions SET state = ?, outcome = ?
                   WHERE id = ? AND state = 'pending' RETURNING *`;
      const decision = parse(store.get<Row>(sql, ending.state, note, id));
      if (!decision) return;
      const answer = ending.state === "answered" ? ending : undefined;
      audit.record({
        actor: answer?.by.id ?? CODE,
        action: `decide ${decision.kind}`,
        target: `decision ${id}`,
        outcome: answer?.choice ?? ending.state,
        digest: digestOf(decision.card.markdown),
      });
      this.#expiries.clear(String(id));
      outbox.seal(id, note);
      this.#followers.get(decision.kind)?.(decision.card.data, ending);
      this.emit("ended");
    });
  }
}

function parse(row: Row | undefined): Decision | undefined {
  return row && { ...row, card: JSON.parse(row.card) as Card };
}
