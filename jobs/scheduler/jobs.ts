/** The table of jobs. */
import { EventEmitter } from "node:events";
import type { Clock } from "../../core/clock.ts";
import type { Store } from "../../core/store.ts";
import { type Job, type Plan, taskOf } from "./job.ts";

export const jobTables = `
  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL REFERENCES people,
    state TEXT NOT NULL,
    next INTEGER,
    failures INTEGER NOT NULL,
    plan TEXT NOT NULL,
    changed_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX jobs_by_person ON jobs (person, state);
  CREATE INDEX jobs_by_trigger ON jobs (plan ->> '$.trigger.kind') WHERE state = 'active';
`;

type Row = Pick<Job, "id" | "state" | "failures"> & { next: number | null; plan: string };

/** Listeners run inside the transaction that made the change. */
export class Jobs extends EventEmitter<{ saved: [job: Job, before: Job | undefined] }> {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {
    super();
  }

  get(id: number): Job | undefined {
    return this.#select("id = ?", id)[0];
  }

  ofTask(task: string | undefined): Job | undefined {
    const job = this.get(Number(task?.split(" ")[1]) || 0);
    return job && taskOf(job) === task ? job : undefined;
  }

  /** Those that are active or paused, the next one first. */
  of(person: string): Job[] {
    return this.withAgents(person).filter(({ agent }) => !agent);
  }

  /** Also those through which their agents wake. */
  withAgents(person: string): Job[] {
    const order = "ORDER BY state, next IS NULL, next, id";
    return this.#select(`person = ? AND state IN ('active', 'paused') ${order}`, person);
  }

  countOf(person: string): number {
    const sql =
      "SELECT count(*) AS count FROM jobs WHERE person = ? AND state IN ('active', 'paused')";
    return this.store.get<{ count: number }>(sql, person)?.count ?? 0;
  }

  cuedBy(kind: string): Job[] {
    return this.#select("state = 'active' AND plan ->> '$.trigger.kind' = ?", kind);
  }

  overdue(): Job[] {
    return this.#select("state = 'active' AND next <= ?", this.clock.now());
  }

  /** Those that were last planned at a time that has not come yet. */
  fromTheFuture(): Job[] {
    return this.#select("state = 'active' AND changed_at > ?", this.clock.now());
  }

  add(plan: Plan, next: number | undefined): Job {
    return this.#write(undefined, { ...plan, id: 0, state: "active", next, failures: 0 });
  }

  change(job: Job, change: Partial<Job>): Job {
    return this.#write(job, { ...job, ...change });
  }

  #write(before: Job | undefined, job: Job): Job {
    const { id, state, next, failures, ...plan } = job;
    return this.store.transaction(() => {
      const row = this.store.get<Row>(
        `INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET state = excluded.state,
           next = excluded.next, failures = excluded.failures, plan = excluded.plan,
           changed_at = excluded.changed_at RETURNING *`,
        before ? id : null,
        plan.person,
        state,
        next ?? null,
        failures,
        JSON.stringify(plan),
        this.clock.now(),
      );
      const saved = parse(row as Row);
      this.emit("saved", saved, before);
      return saved;
    });
  }

  #select(where: string, ...values: (string | number)[]): Job[] {
    return this.store.all<Row>(`SELECT * FROM jobs WHERE ${where}`, ...values).map(parse);
  }
}

function parse({ id, state, next, failures, plan }: Row): Job {
  return { ...(JSON.parse(plan) as Plan), id, state, next: next ?? undefined, failures };
}
