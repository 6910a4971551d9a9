/** All work is a run: queued, then running and waiting in turn, then done, failed or cancelled. */
import { EventEmitter } from "node:events";
import type { Clock } from "../../core/clock.ts";
import type { RunContext } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";

export const runTables = `
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    person TEXT NOT NULL REFERENCES people,
    context TEXT NOT NULL,
    answers TEXT,
    state TEXT NOT NULL DEFAULT 'queued',
    waiting_for TEXT,
    -- Crashes since the last saved step.
    cutoffs INTEGER NOT NULL DEFAULT 0,
    last_step INTEGER NOT NULL DEFAULT 0,
    -- How later turns see it: open, folded, hidden, or held open until the next message.
    shown TEXT NOT NULL DEFAULT 'open',
    -- Set while a summary stands for it.
    summary INTEGER REFERENCES summaries ON DELETE SET NULL,
    created_at INTEGER NOT NULL,
    active_at INTEGER NOT NULL,
    ended_at INTEGER
  ) STRICT;
  CREATE INDEX runs_unfinished ON runs (conversation, id) WHERE ended_at IS NULL;
  CREATE INDEX runs_by_conversation ON runs (conversation, last_step);
  CREATE INDEX runs_by_summary ON runs (summary, conversation, last_step);
  CREATE INDEX runs_open ON runs (conversation) WHERE shown = 'open';
  CREATE INDEX runs_held ON runs (conversation) WHERE shown = 'held';
`;

export type Outcome = "done" | "failed" | "cancelled";

/** What a run can wait for, in words for its person. */
export const WAITS = {
  person: "you: see /pending",
  model: "the model",
  album: "the rest of an album",
  halt: "the halt to end",
  cards: "your other cards: see /pending",
  budget: "room in the budget: see /usage",
  turn: "its turn",
  tasks: "the work that it delegated",
  workflow: "the workflow that it began",
} as const;

type Wait = keyof typeof WAITS;

export interface Run {
  readonly id: number;
  readonly conversation: number;
  readonly context: RunContext;
  /** The platform's id for the message that began it. */
  readonly answers: string | undefined;
  readonly state: "queued" | "running" | "waiting" | Outcome;
  readonly waitingFor: Wait | undefined;
  readonly cutoffs: number;
  readonly createdAt: number;
  readonly endedAt: number | undefined;
}

interface Row {
  id: number;
  conversation: number;
  context: string;
  answers: string | null;
  state: Run["state"];
  waiting_for: Wait | null;
  cutoffs: number;
  created_at: number;
  ended_at: number | null;
}

/** Listeners run inside the transaction that made the change. */
interface Events {
  queued: [run: Run];
  waiting: [run: Run];
  ended: [run: Run];
  /** It is about to use a tool. This one comes outside any transaction. */
  busy: [run: Run, activity: string];
}

export class Runs extends EventEmitter<Events> {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {
    super();
    // Most features have something to let go of when a run ends.
    this.setMaxListeners(0);
  }

  get(id: number): Run | undefined {
    const row = this.store.get<Row>("SELECT * FROM runs WHERE id = ?", id);
    return row && parse(row);
  }

  stateOf(id: number): Run["state"] | undefined {
    return this.store.get<Row>("SELECT state FROM runs WHERE id = ?", id)?.state;
  }

  unfinished(): Run[] {
    const sql = "SELECT * FROM runs INDEXED BY runs_unfinished WHERE ended_at IS NULL ORDER BY id";
    return this.store.all<Row>(sql).map(parse);
  }

  unfinishedIn(conversation: number): Run[] {
    const sql = "SELECT * FROM runs WHERE conversation = ? AND ended_at IS NULL ORDER BY id";
    return this.store.all<Row>(sql, conversation).map(parse);
  }

  /** Call it in a transaction that also adds the run's first step. */
  create(conversation: number, context: RunContext, answers?: string): Run {
    const row = this.store.get<Row>(
      `INSERT INTO runs (conversation, person, context, answers, created_at, active_at)
       VALUES (?, ?, ?, ?, ?, ?) RETURNING *`,
      conversation,
      context.person.id,
      JSON.stringify(context),
      answers ?? null,
      this.clock.now(),
      this.clock.now(),
    );
    const run = parse(row as Row);
    this.emit("queued", run);
    return run;
  }

  /** Marks the oldest queued run in this one's lane as running. */
  claim(like: Run): Run | undefined {
    const run = this.unfinishedIn(like.conversation).find(
      (each) => each.state === "queued" && laneOf(each) === laneOf(like),
    );
    if (!run) return undefined;
    const sql = "UPDATE runs SET state = 'running', shown = 'open', summary = NULL WHERE id = ?";
    // If a power cut undoes this, the run has saved nothing and is simply claimed again.
    this.store.unsynced(() => this.store.run(sql, run.id));
    return { ...run, state: "running" };
  }

  wait(id: number, waitingFor: Wait): void {
    this.#change(
      "waiting",
      "UPDATE runs SET state = 'waiting', waiting_for = ? WHERE id = ? AND ended_at IS NULL RETURNING *",
      waitingFor,
      id,
    );
  }

  wake(id: number): void {
    this.#change(
      "queued",
      `UPDATE runs SET state = 'queued', waiting_for = NULL, cutoffs = 0
       WHERE id = ? AND state = 'waiting' RETURNING *`,
      id,
    );
  }

  /** Puts back a run that was running when the process ended. */
  requeue(id: number, cutoffs: number): void {
    const sql = "UPDATE runs SET state = 'queued', cutoffs = ? WHERE id = ? AND state = 'running'";
    this.store.run(sql, cutoffs, id);
  }

  end(id: number, outcome: Outcome): void {
    this.#change(
      "ended",
      `UPDATE runs SET state = ?, waiting_for = NULL, ended_at = ?
       WHERE id = ? AND ended_at IS NULL RETURNING *`,
      outcome,
      this.clock.now(),
      id,
    );
  }

  #change(event: Exclude<keyof Events, "busy">, sql: string, ...values: (string | number)[]): void {
    this.store.transaction(() => {
      const row = this.store.get<Row>(sql, ...values);
      if (row) this.emit(event, parse(row));
    });
  }
}

/** It may wait for long, so its conversation carries on without it. */
export function isSetAside({ waitingFor }: Run): boolean {
  return waitingFor === "person" || waitingFor === "halt" || waitingFor === "cards";
}

/** One run works at a time in a lane. One that needs no model does not wait behind one that does. */
export function laneOf({ conversation, context }: Run): string {
  return `${conversation}${context.scripted ? " scripted" : ""}`;
}

function parse(row: Row): Run {
  return {
    id: row.id,
    conversation: row.conversation,
    context: JSON.parse(row.context) as RunContext,
    answers: row.answers ?? undefined,
    state: row.state,
    waitingFor: row.waiting_for ?? undefined,
    cutoffs: row.cutoffs,
    createdAt: row.created_at,
    endedAt: row.ended_at ?? undefined,
  };
}
