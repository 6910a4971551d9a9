/** What a worker may do. It is worked out from its parent's context, and can only be less. */
import { allowsPath, allowsSite, type Bounds } from "../../core/bounds.ts";
import type { ModelChoice, RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { isAlwaysAllowed, narrow } from "../../core/tool-limits.ts";

/** For a run together with all that it delegates. */
export interface Allowance {
  readonly answers: number;
  readonly tokens: number;
}

export type Permit = Pick<RunContext, "abilities" | "unrecalled" | "model"> & {
  readonly tools: readonly string[];
  readonly bounds: Bounds;
  readonly allowance: Allowance;
};

export interface Wishes extends Pick<Bounds, "folders" | "sites"> {
  readonly tools: readonly string[];
  readonly answers?: number;
  readonly model?: ModelChoice;
}

export const DEPTH = 2;
export const WHOLE_ALLOWANCE: Allowance = { answers: 200, tokens: 2_000_000 };
const USUAL_ANSWERS = 40;
/** One to work with and one to report with. The parent keeps as many, to take the result in. */
const FEWEST_ANSWERS = 2;

/** Each of these reaches the person, or a job that isn't the worker's. */
const WITHHELD = [
  "ask",
  "withdraw",
  "model_use",
  "file_send",
  "browser_hand_over",
  "todo_add",
  "job_edit",
  "job_run",
  "job_resume",
  "nothing_to_report",
  "run_next",
];
const KEPT_BACK = ["schedule", "private", "task", "pass", "agent"];

/** `left` is what the parent has yet to spend. Throws a `Problem` for a wish that goes beyond it. */
export function permitFor(parent: RunContext, left: Allowance, wishes: Wishes): Permit {
  const { bounds = {} } = parent;
  const { folders = bounds.folders, sites = bounds.sites } = wishes;
  const depth = (bounds.depth ?? DEPTH) - 1;
  if (depth < 0) throw new Problem("Nothing can be delegated from here. Do it yourself.");
  if (wishes.tools.some((name) => parent.tools && !parent.tools.includes(name)))
    throw new Problem("A task can have only tools that you have.");
  if (folders?.some((folder) => !allowsPath(bounds, folder)))
    throw new Problem("A task can have only folders that you have.");
  if (sites?.some((site) => !allowsSite(bounds, site)))
    throw new Problem("A task can have only sites that you have.");
  const answers = Math.min(wishes.answers ?? USUAL_ANSWERS, left.answers - FEWEST_ANSWERS);
  if (answers < FEWEST_ANSWERS || left.tokens <= 0)
    throw new Problem("Too little of your budget is left for a task.");
  return {
    abilities: parent.abilities.filter((ability) => !KEPT_BACK.includes(ability)),
    unrecalled: parent.unrecalled,
    model: wishes.model ?? parent.model,
    tools: (narrow(parent, wishes.tools).tools ?? []).filter((name) => !WITHHELD.includes(name)),
    bounds: { effects: bounds.effects, folders, sites, depth },
    allowance: { answers, tokens: Math.floor((left.tokens * answers) / left.answers) },
  };
}

export function isForWorkers({ name, needs }: { name: string; needs: string }): boolean {
  return !WITHHELD.includes(name) && !KEPT_BACK.includes(needs) && !isAlwaysAllowed(name);
}

export function less(from: Allowance, ...spent: Allowance[]): Allowance {
  return spent.reduce(
    (left, { answers, tokens }) => ({
      answers: left.answers - answers,
      tokens: left.tokens - tokens,
    }),
    from,
  );
}
