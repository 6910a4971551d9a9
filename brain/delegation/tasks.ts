/** The record of delegated work. A task is one run after another, until it is done or spent. */
import type { Address } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Shortcut } from "../../core/command.ts";
import type { Label, Outside } from "../../core/label.ts";
import type { RunContext, Task } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import type { Allowance, Permit } from "./permit.ts";

export const taskTables = `
  CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL REFERENCES people,
    -- The run that delegated it, and the conversation in which the first of its line was asked for.
    parent INTEGER NOT NULL,
    root INTEGER NOT NULL,
    orders TEXT NOT NULL,
    course TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    ended_at INTEGER
  ) STRICT;
  CREATE INDEX tasks_by_parent ON tasks (parent);
  CREATE INDEX tasks_by_root ON tasks (root);
  CREATE INDEX tasks_by_person ON tasks (person, ended_at);
`;

/** Fixed when it is delegated. */
export interface Orders {
  readonly brief: string;
  readonly label: Label;
  readonly permit: Permit;
  /** A shell command. The task goes on until it succeeds. */
  readonly until?: string;
  readonly plan?: Plan;
  readonly address: Address;
  /** The tools that were approved for it, and the task whose grant says so if it has none of its own. */
  readonly approved: Pick<Task, "tools" | "under">;
  /** The limits of the turn that asked, which hold for the one that takes the result in. */
  readonly asker: Pick<RunContext, "abilities" | "tools">;
}

/** For a task whose work code measures, as on a project. */
export interface Plan {
  /** Follows the brief in each try. */
  readonly guide: string;
  readonly reading: readonly Outside[];
  /** Does a try in place of the model, as one step. It is `carried` all that the model would read. */
  readonly work?: Shortcut;
  /** Follows every try, and gives the stamp. It runs `until`, and `ends` a task that is stuck. */
  readonly check: Shortcut;
  /** The stamp until a check has given one. */
  readonly unchecked: string;
}

export type Verdict = "done" | "passed" | "cut" | "spent" | "stuck" | "failed" | "stopped";

export interface Course {
  /** Oldest first. A worker's and a check's take turns. */
  readonly runs: readonly number[];
  readonly left: Allowance;
  /** The last word of its latest worker. */
  readonly result?: { readonly text: string; readonly label: Label };
  /** How that worker's run ended. */
  readonly tried?: Verdict;
  /** Of its latest check, and of the tasks that it delegated. */
  readonly stamp?: string;
  /** Its message in the outbox, which shows how it goes. */
  readonly board?: number;
  readonly verdict?: Verdict;
}

export interface Delegated {
  readonly id: number;
  readonly person: string;
  readonly parent: number;
  readonly root: number;
  readonly orders: Orders;
  readonly course: Course;
  readonly created_at: number;
}

type Row = Omit<Delegated, "orders" | "course"> & { orders: string; course: string };

const LISTED = 20;

/** Names it in its runs, its grant and its costs. */
export function nameOf({ id }: Pick<Delegated, "id">): string {
  return `task ${id}`;
}

export class Tasks {
  constructor(private readonly parts: { store: Store; clock: Clock }) {}

  add({
    person,
    parent,
    root,
    orders,
  }: Omit<Delegated, "id" | "course" | "created_at">): Delegated {
    const course: Course = { runs: [], left: orders.permit.allowance };
    const [task] = this.#all(
      "INSERT INTO tasks VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL) RETURNING *",
      ...[person, parent, root, JSON.stringify(orders), JSON.stringify(course)],
      this.parts.clock.now(),
    );
    return task as Delegated;
  }

  change(task: Delegated, change: Partial<Course>): Delegated {
    const course = { ...task.course, ...change };
    const sql = "UPDATE tasks SET course = ?, ended_at = ? WHERE id = ?";
    const endedAt = course.verdict ? this.parts.clock.now() : null;
    this.parts.store.run(sql, JSON.stringify(course), endedAt, task.id);
    return { ...task, course };
  }

  get(id: number): Delegated | undefined {
    return this.#all("SELECT * FROM tasks WHERE id = ?", id)[0];
  }

  /** The one that a run serves. */
  of({ task }: RunContext): Delegated | undefined {
    return task?.delegated ? this.get(Number(task.id.split(" ")[1])) : undefined;
  }

  from(parent: number): Delegated[] {
    return this.#all("SELECT * FROM tasks WHERE parent = ? ORDER BY id", parent);
  }

  askedIn(conversation: number): Delegated[] {
    return this.#all("SELECT * FROM tasks WHERE root = ? ORDER BY id", conversation);
  }

  /** Those under way come first, and then the newest. */
  latest(person: string): Delegated[] {
    const sql = "SELECT * FROM tasks WHERE person = ? ORDER BY ended_at NOTNULL, id DESC LIMIT ?";
    return this.#all(sql, person, LISTED);
  }

  /** Nobody has more under way than `/tasks` can show. */
  isFull(person: string): boolean {
    return this.latest(person).filter(({ course }) => !course.verdict).length === LISTED;
  }

  remove({ id }: Delegated): void {
    this.parts.store.run("DELETE FROM tasks WHERE id = ?", id);
  }

  #all(sql: string, ...values: (string | number)[]): Delegated[] {
    return this.parts.store
      .all<Row>(sql, ...values)
      .map((row) => ({ ...row, orders: JSON.parse(row.orders), course: JSON.parse(row.course) }));
  }
}
