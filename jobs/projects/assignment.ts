/** What the tools of a project's worker have in common: finding its copy, and passing on git's words. */
import type { Tasks } from "../../brain/delegation/tasks.ts";
import { Problem } from "../../core/problem.ts";
import { type Call, type Failure, failure } from "../../core/tool.ts";
import { GitTrouble, type Workbench } from "../../core/workbench.ts";
import type { Register } from "./register.ts";

export const WORKER = { set: "worktree", needs: "shell" } as const;

export interface AssignmentParts {
  readonly tasks: Tasks;
  readonly register: Register;
  readonly bench: Workbench;
}

/** The project comes from the run's own task, and never from an argument. */
export function assignmentOf({ tasks, register, bench }: AssignmentParts, call: Call) {
  const { context, signal } = call;
  const task = tasks.of(context);
  const work = task && register.work(task.id);
  const project = work && register.get(work.project);
  if (!task || !work || !project)
    throw new Problem(
      "Only a project's worker has this. Open the projects set, and use project_work.",
    );
  const ground = register.ground(project, context);
  return { task, work, project, ground, copy: bench.copy(task.id, ground, context, signal) };
}

export function orGitsWords<Value>(attempt: Promise<Value>): Promise<Value | Failure> {
  return attempt.catch((error: unknown) => {
    if (!(error instanceof GitTrouble)) throw error;
    return failure({ source: { kind: "command", name: "git" }, content: error.message });
  });
}
