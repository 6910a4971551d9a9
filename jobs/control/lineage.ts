/** What a job takes over from the run that makes it, so that no run gains anything by making one. */
import { digestOf } from "../../core/digest.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Job, Plan } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";

export function lineageOf(
  kind: Plan["kind"],
  { person, abilities, tools, bounds, budget, task, persona }: RunContext,
  jobs: Jobs,
): Pick<Plan, "inherited" | "keptBy"> {
  // The person's own commands have no bounds, even while they talk to an agent.
  const speaker =
    bounds && persona && jobs.withAgents(person.id).find(({ agent }) => agent === persona);
  const maker = speaker || jobs.ofTask(task?.under ?? task?.id);
  const keptBy = kind !== "task" ? undefined : maker?.agent ? maker.id : maker?.keptBy;
  const keeper = jobs.get(keptBy ?? 0);
  // Only a policy limits effects. Such a job would answer to no agent, and outlive this one.
  if (kind === "task" && bounds?.effects && !keeper)
    throw new Problem("Only the agent itself can set up or change a job. Say so in your answer.");
  if (keeper && !keeper.leeway)
    throw new Problem("This agent may not act unasked, so it can't set up or change a job.");
  const kept = keeper && { budget, unrecalled: keeper.inherited.unrecalled };
  return { inherited: { abilities, tools, bounds, ...kept }, keptBy };
}

/** Or a run could put its own words into a job that may do more, or set that job off. */
export function checkLineage(job: Job, context: RunContext, jobs: Jobs): void {
  if (job.kind !== "task" || !context.bounds) return;
  const limitsOf = ({ inherited, keptBy }: Pick<Plan, "inherited" | "keptBy">) =>
    digestOf(inherited.tools, inherited.bounds, keptBy);
  if (limitsOf(job) === limitsOf(lineageOf(job.kind, context, jobs))) return;
  throw new Problem(
    "This work is kept to limits, so it can change or start only the jobs that were made under them.",
  );
}

/** An agent's job reaches no place without asking that the agent can't, and hears nothing that it can't. */
export function confined(plan: Plan, jobs: Jobs): Plan {
  if (!plan.keptBy) return plan;
  if (plan.trigger && !["page", "feed", "file"].includes(plan.trigger.kind))
    throw new Problem("An agent's job can wait only on a time, a page, a feed or a folder.");
  const granted = jobs.get(plan.keptBy)?.destinations.map(({ target }) => target) ?? [];
  return {
    ...plan,
    destinations: plan.destinations.filter(({ target }) => granted.includes(target)),
  };
}
