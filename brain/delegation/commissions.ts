/** How a tool's call becomes a task: its share of the caller's rights, and its grant. */
import { derive, MODEL } from "../../core/label.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Call, Success } from "../../core/tool.ts";
import type { Grants } from "../gate/grants.ts";
import { type Choices, wantOf } from "../models/choices.ts";
import type { Run, Runs } from "../run/runs.ts";
import type { Steps } from "../run/steps.ts";
import { titleOf } from "./board.ts";
import type { Delegation } from "./delegation.ts";
import { type Permit, permitFor, type Wishes } from "./permit.ts";
import { type Delegated, nameOf, type Orders, type Tasks } from "./tasks.ts";
import type { Workers } from "./workers.ts";

export class Commissions {
  constructor(
    private readonly parts: {
      runs: Runs;
      steps: Steps;
      grants: Grants;
      choices: Choices;
      tasks: Tasks;
      workers: Workers;
      delegation: Delegation;
    },
  ) {}

  /** With the model that it has now, which may have been switched since it began. */
  caller({ run, context }: Call): RunContext {
    const { runs, choices } = this.parts;
    const { choice } = wantOf(context, choices.of(runs.get(run)?.conversation ?? 0));
    return { ...context, model: choice };
  }

  /** Throws a `Problem` if the caller may not have such a task. */
  permit(call: Call, wishes: Wishes): Permit {
    const { run } = call;
    const context = this.caller(call);
    const { tasks, workers, steps } = this.parts;
    if (context.private) throw new Problem("A private conversation can't delegate.");
    if (tasks.isFull(context.person.id))
      throw new Problem("Too many tasks are under way. See /tasks.");
    return permitFor(context, workers.leftFor({ id: run, context }, steps.of(run)), wishes);
  }

  /** With `targets`, which only a card can have approved, the task gets a grant of its own. */
  begin(
    { run, context, label }: Call,
    wanted: Pick<Orders, "brief" | "until" | "permit" | "plan">,
    targets?: readonly string[],
  ): Delegated {
    const { runs, grants, delegation } = this.parts;
    const { person, address, abilities, task: above } = context;
    const { tools } = wanted.permit;
    const inherited = { tools: above?.tools, under: above?.under ?? above?.id };
    const task = delegation.begin(runs.get(run) as Run, {
      ...{ ...wanted, address, approved: targets ? { tools } : inherited },
      ...{ label: derive(MODEL, [label]), asker: { abilities, tools: context.tools } },
    });
    const grant = { person: person.id, tools, task: nameOf(task), expiresAt: null };
    if (targets) grants.add(person.id, { ...grant, targets, description: `task ${titleOf(task)}` });
    return task;
  }
}

export function begun({ id }: Delegated): Success {
  const output = `Task ${id} has begun, and its result will come by itself. Do not do it too.`;
  return { ok: true, output, receipt: `Began task #${id}` };
}
