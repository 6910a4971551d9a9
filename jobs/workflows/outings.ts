/** The record of each time that a workflow was started. It goes on from its row alone. */

import type { Allowance } from "../../brain/delegation/permit.ts";
import type { Address } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Label } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Value } from "./filling.ts";
import type { Workflow } from "./workflow.ts";

const MAX_UNDER_WAY = 20;

/** Fixed at its start, so an edit of the file changes nothing that is under way. */
export interface Orders {
  readonly workflow: Workflow;
  readonly hash: string;
  /** Of the file's own words. */
  readonly label: Label;
  readonly address: Address;
  /** Those of the run that started it. */
  readonly limits: Pick<RunContext, "abilities" | "tools" | "bounds" | "unrecalled">;
  readonly allowance: Allowance;
}

export interface Course {
  state: "going" | "paused" | "done" | "failed" | "stopped";
  /** The step that is being taken, or is the next to be. */
  at: number;
  /** Set while that step's run or wait is under way. */
  busy?: { readonly run?: number; readonly until?: number };
  values: Record<string, Value>;
  /** By the place of each `for_each` that is under way. */
  loops: Record<number, { items: string[]; label: Label; results: Value[] }>;
  /** By a step's place, how often it has gone back or been tried again. */
  turns: Record<number, number>;
  /** The latest step's result, and the words for the person if it has any. */
  last?: Value;
  words?: Value & { readonly links?: readonly string[] };
  /** Since it was last started or revived, oldest first. */
  runs: number[];
  waits?: number;
  since: number;
  /** The step at which it failed had acted, or may have. */
  hasActed?: boolean;
  /** The grant of the background work that started it, if that was never allowed its own. */
  under?: string;
  left: Allowance;
  /** The background run that started it, and waits for its end. */
  parent?: number;
  /** Its message in the outbox, which shows how it goes. */
  board?: number;
}

export interface Outing {
  readonly id: number;
  readonly person: string;
  readonly name: string;
  readonly orders: Orders;
  readonly course: Course;
}

type Row = Omit<Outing, "orders" | "course"> & { orders: string; course: string };

/** Names it in its runs and its costs. */
export function taskOf({ id, name }: Outing): string {
  return `workflow ${name} #${id}`;
}

export function isOver({ course: { state } }: Outing): boolean {
  return state !== "going" && state !== "paused";
}

export class Outings {
  constructor(private readonly parts: { store: Store; clock: Clock }) {}

  add(outing: Omit<Outing, "id">): Outing {
    const { person, name, orders, course } = outing;
    const sql = "INSERT INTO workflow_runs VALUES (NULL, ?, ?, ?, ?, NULL)";
    return {
      ...outing,
      id: this.parts.store.insert(
        sql,
        person,
        name,
        JSON.stringify(orders),
        JSON.stringify(course),
      ),
    };
  }

  save(outing: Outing): void {
    const { store, clock } = this.parts;
    const sql = "UPDATE workflow_runs SET course = ?, ended_at = ? WHERE id = ?";
    store.run(sql, JSON.stringify(outing.course), isOver(outing) ? clock.now() : null, outing.id);
  }

  get(id: number): Outing | undefined {
    return this.#where("id = ?", id)[0];
  }

  /** The one that a run serves. */
  of({ task }: RunContext): Outing | undefined {
    const [, id] = /^workflow \S+ #(\d+)$/.exec(task?.id ?? "") ?? [];
    return id ? this.get(Number(id)) : undefined;
  }

  latest(person: string, name: string): Outing | undefined {
    return this.#where("person = ? AND name = ? ORDER BY id DESC LIMIT 1", person, name)[0];
  }

  open(person: string): Outing[] {
    return this.#where("person = ? AND ended_at IS NULL", person);
  }

  checkRoom(person: string, name: string): void {
    const open = this.open(person);
    if (open.some((outing) => outing.name === name))
      throw new Problem(`It is under way already. ${code(`/workflow stop ${name}`)} stops it.`);
    if (open.length >= MAX_UNDER_WAY)
      throw new Problem(
        `${MAX_UNDER_WAY} workflows are under way, which is the most. See /workflow.`,
      );
  }

  removeAll(person: string): void {
    this.parts.store.run("DELETE FROM workflow_runs WHERE person = ?", person);
  }

  #where(condition: string, ...values: (string | number)[]): Outing[] {
    return this.parts.store
      .all<Row>(
        `SELECT id, person, name, orders, course FROM workflow_runs WHERE ${condition}`,
        ...values,
      )
      .map((row) => ({
        ...row,
        orders: JSON.parse(row.orders) as Orders,
        course: JSON.parse(row.course) as Course,
      }));
  }
}
