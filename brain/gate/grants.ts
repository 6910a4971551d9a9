import type { Audit } from "../../core/audit.ts";
import type { Clock } from "../../core/clock.ts";
import { CODE } from "../../core/label.ts";
import type { RunContext } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";

export const grantTables = `
  CREATE TABLE grants (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL REFERENCES people,
    tools TEXT NOT NULL,
    targets TEXT NOT NULL,
    description TEXT NOT NULL,
    task TEXT,
    expires_at INTEGER
  ) STRICT;
  CREATE INDEX grants_by_person ON grants (person, task);
  CREATE INDEX grants_by_task ON grants (task) WHERE task IS NOT NULL;
`;

/** A standing yes, which only a press can make. */
export interface Grant {
  readonly id: number;
  readonly person: string;
  readonly tools: readonly string[];
  readonly targets: readonly string[];
  /** Markdown for `/grants`. */
  readonly description: string;
  /** Set on a task grant, which serves that task's runs alone and holds even when they are exposed. */
  readonly task: string | null;
  /** A task grant may last as long as its task. */
  readonly expiresAt: number | null;
}

type Row = Omit<Grant, "tools" | "targets"> & { tools: string; targets: string };

/** The task that a grant names if it serves one run alone. */
export function errandOf(run: number): string {
  return `run ${run}`;
}

export class Grants {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly audit: Audit,
  ) {}

  add(actor: string, grant: Omit<Grant, "id">): void {
    this.store.run(
      `INSERT INTO grants (person, tools, targets, description, task, expires_at)
       VALUES (?, ?, ?, ?, ?, ?)`,
      grant.person,
      JSON.stringify(grant.tools),
      JSON.stringify(grant.targets),
      grant.description,
      grant.task,
      grant.expiresAt,
    );
    const target = grant.targets.join(" ");
    this.audit.record({ actor, action: "grant", target, outcome: grant.tools.join(" ") });
  }

  of(person: string): Grant[] {
    return this.#inForce("person = ?", person);
  }

  ofTask(task: string): Grant[] {
    return this.#inForce("task = ?", task);
  }

  /** Its own, its task's, and those that its person gave for an hour. */
  forRun(run: number, { person, task }: RunContext): Grant[] {
    return [
      ...this.#inForce("person = ? AND task IS NULL", person.id),
      ...this.ofTask(errandOf(run)),
      ...(task ? this.ofTask(task.under ?? task.id) : []),
    ];
  }

  endTask(task: string): void {
    for (const grant of this.ofTask(task)) this.revoke(CODE, grant);
  }

  #inForce(whose: string, name: string): Grant[] {
    const rows = this.store.all<Row>(
      `SELECT id, person, tools, targets, description, task, expires_at AS expiresAt
       FROM grants WHERE ${whose} AND coalesce(expires_at > ?, TRUE) ORDER BY id`,
      name,
      this.clock.now(),
    );
    return rows.map((row) => ({
      ...row,
      tools: JSON.parse(row.tools) as string[],
      targets: JSON.parse(row.targets) as string[],
    }));
  }

  revokeAll(person: string): void {
    for (const grant of this.of(person)) this.revoke(CODE, grant);
  }

  revoke(actor: string, grant: Grant): void {
    this.store.run("DELETE FROM grants WHERE id = ?", grant.id);
    const target = grant.targets.join(" ");
    this.audit.record({ actor, action: "revoke", target, outcome: grant.tools.join(" ") });
  }
}
