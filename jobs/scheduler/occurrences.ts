/** Each time that a job was due or set off, and what came of it. A skip is a row like any other. */
import { randomBytes } from "node:crypto";
import type { Clock } from "../../core/clock.ts";
import type { Label, Outside } from "../../core/label.ts";
import type { Store } from "../../core/store.ts";

export const occurrenceTables = `
  CREATE TABLE occurrences (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    -- Set when the schedule caused it. The pair is what lets each occurrence be claimed only once.
    due INTEGER,
    at INTEGER NOT NULL,
    -- Names it in a reminder's buttons, where an id could match one from another database.
    token TEXT NOT NULL UNIQUE,
    cause TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT,
    run INTEGER,
    UNIQUE (job, due)
  ) STRICT;
  CREATE INDEX occurrences_by_job ON occurrences (job, id);
  CREATE INDEX occurrences_open ON occurrences (outcome, job) WHERE outcome IN ('queued', 'running', 'missed');
  CREATE INDEX occurrences_by_run ON occurrences (run) WHERE run IS NOT NULL;
`;

export interface Cause {
  /** Code's own words, which follow "because": "the page changed". */
  readonly words: string;
  /** What a trigger brought along. It is dropped once the run has it. */
  readonly carries?: Outside;
  /** Of whatever `carries` was derived from. */
  readonly label?: Label;
  /** When the run's copy of `carries` is erased. */
  readonly keepUntil?: number;
  /** How many jobs have set one another off to get here. */
  readonly depth?: number;
  /** How many times it was due while Reeve was off, asleep or halted. */
  readonly missed?: number;
  /** A dry run, which changes and sends nothing. */
  readonly trial?: boolean;
  /** The person asked for it just now. */
  readonly awaited?: boolean;
}

export type Outcome =
  /** Behind a run of the same job, or a halt. */
  | "queued"
  /** It waits on the card about what was missed. */
  | "missed"
  | "running"
  | "reported"
  | "silent"
  | "failed"
  | "stopped"
  | "skipped"
  | "delivered"
  | "done"
  | "snoozed";

export interface Occurrence {
  readonly id: number;
  readonly job: number;
  readonly due: number | null;
  readonly at: number;
  readonly token: string;
  readonly cause: Cause;
  readonly outcome: Outcome;
  /** Markdown that follows "because". */
  readonly reason: string | null;
  readonly run: number | null;
}

type Row = Omit<Occurrence, "cause"> & { cause: string };

/** In SQL: it has not come to its end yet. */
export const OPEN = "outcome IN ('queued', 'running', 'missed')";

export class Occurrences {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** Nothing, if that due time has been claimed before. */
  claim(job: number, cause: Cause, due?: number): Occurrence | undefined {
    const row = this.store.get<Row>(
      `INSERT OR IGNORE INTO occurrences (job, due, at, token, cause, outcome)
       VALUES (?, ?, ?, ?, ?, 'queued') RETURNING *`,
      job,
      due ?? null,
      this.clock.now(),
      randomBytes(9).toString("base64url"),
      JSON.stringify(cause),
    );
    return row && parse(row);
  }

  settle({ id }: Occurrence, outcome: Outcome, how: { reason?: string; run?: number } = {}): void {
    this.store.run(
      `UPDATE occurrences SET outcome = ?, reason = ?, run = coalesce(?, run),
       cause = json_remove(cause, '$.carries', '$.label') WHERE id = ?`,
      outcome,
      how.reason ?? null,
      how.run ?? null,
      id,
    );
  }

  /** For something that never got as far as a run. */
  note(job: number, words: string, outcome: Outcome, reason: string): void {
    this.settle(this.claim(job, { words }) as Occurrence, outcome, { reason });
  }

  named(token: string): Occurrence | undefined {
    return this.#select("token = ?", token)[0];
  }

  ofRun(run: number): Occurrence | undefined {
    return this.#select("run = ?", run)[0];
  }

  /** Newest first. */
  latest(job: number, limit: number): Occurrence[] {
    return this.#select("job = ? ORDER BY id DESC LIMIT ?", job, limit);
  }

  /** When the one came that lies so far back, not counting skips. */
  timeOf(job: number, back: number): number | undefined {
    const where = "job = ? AND outcome <> 'skipped' ORDER BY id DESC LIMIT 1 OFFSET ?";
    return this.#select(where, job, back - 1)[0]?.at;
  }

  lastDeliveredTo(person: string): Occurrence | undefined {
    const theirs = "job IN (SELECT id FROM jobs WHERE person = ? AND state <> 'deleted')";
    const delivered = "outcome IN ('delivered', 'done', 'snoozed')";
    return this.#select(`${delivered} AND ${theirs} ORDER BY id DESC LIMIT 1`, person)[0];
  }

  /** Oldest first, of one job or of all. */
  open(outcome: "queued" | "running" | "missed", job?: number): Occurrence[] {
    if (job === undefined) return this.#select(`${OPEN} AND outcome = ? ORDER BY +id`, outcome);
    return this.#select(`${OPEN} AND outcome = ? AND job = ? ORDER BY +id`, outcome, job);
  }

  #select(where: string, ...values: (string | number)[]): Occurrence[] {
    return this.store.all<Row>(`SELECT * FROM occurrences WHERE ${where}`, ...values).map(parse);
  }
}

function parse(row: Row): Occurrence {
  return { ...row, cause: JSON.parse(row.cause) as Cause };
}
