/**
 * The record of what was allowed and refused. Each row's hash covers the row before it, and SQLite
 * remembers the highest id that it has seen, so an edit, a gap or a missing end all show. The chain
 * has no key: someone who can write the file and recomputes all of that leaves no trace.
 */

import type { Clock } from "./clock.ts";
import { digestOf } from "./digest.ts";
import type { Store } from "./store.ts";

export const auditTables = `
  CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    outcome TEXT NOT NULL,
    digest TEXT,
    hash TEXT NOT NULL
  );
`;

interface AuditEntry {
  readonly actor: string;
  readonly action: string;
  readonly target: string;
  readonly outcome: string;
  /** A hash of the content that was acted on. Never the content. */
  readonly digest?: string;
}

/** `rows` counts the rows in the table. `brokenAt` is the id of the first that is wrong or gone. */
export type AuditVerdict =
  | { readonly ok: true; readonly rows: number }
  | {
      readonly ok: false;
      readonly rows: number;
      readonly brokenAt: number;
      readonly reason: string;
    };

interface Row extends Omit<AuditEntry, "digest"> {
  readonly id: number;
  readonly at: number;
  readonly digest: string | null;
  readonly hash: string;
}

export function describeBreak({ brokenAt, reason }: AuditVerdict & { ok: false }): string {
  return (
    `The audit log is broken at row ${brokenAt}: ${reason}. Find out who else can write to the ` +
    "data folder, and go back to an earlier backup with `reeve restore FILE`."
  );
}

export class Audit {
  readonly #store: Store;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  record({ actor, action, target, outcome, digest }: AuditEntry): void {
    this.#store.transaction(() => {
      const last = this.#store.get<Pick<Row, "id" | "hash">>(
        "SELECT id, hash FROM audit ORDER BY id DESC LIMIT 1",
      );
      const values = [
        Math.max(this.#highestId(), last?.id ?? 0) + 1,
        this.#clock.now(),
        ...[actor, action, target, outcome].map(asStored),
        digest === undefined ? null : asStored(digest),
      ];
      this.#store.run(
        `INSERT INTO audit (id, at, actor, action, target, outcome, digest, hash)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
        ...values,
        digestOf(last?.hash ?? "", ...values),
      );
    });
  }

  verify(): AuditVerdict {
    // Read first, so that rows which another process adds meanwhile are not taken for missing.
    const written = this.#highestId();
    let rows = 0;
    let previous = "";
    for (const row of this.#store.each<Row>("SELECT * FROM audit ORDER BY id")) {
      const { id, at, actor, action, target, outcome, digest, hash } = row;
      if (id > rows + 1) return this.#broken(rows + 1, "the row has been removed");
      if (hash !== digestOf(previous, id, at, actor, action, target, outcome, digest)) {
        return this.#broken(id, "the row has been changed");
      }
      previous = hash;
      rows++;
    }
    if (rows < written) return this.#broken(rows + 1, "the end of the log has been cut off");
    return { ok: true, rows };
  }

  #highestId(): number {
    const sql = "SELECT seq FROM sqlite_sequence WHERE name = 'audit'";
    return this.#store.get<{ seq: number }>(sql)?.seq ?? 0;
  }

  #broken(brokenAt: number, reason: string): AuditVerdict {
    const rows = this.#store.get<{ total: number }>("SELECT count(*) AS total FROM audit");
    return { ok: false, rows: rows?.total ?? 0, brokenAt, reason };
  }
}

/** Half of a surrogate pair does not survive UTF-8, and the hash must match what is read back. */
function asStored(text: string): string {
  return Buffer.from(text).toString();
}
