/** The task grant that a job's card makes. The gate keeps it, and /grants can revoke it. */
import type { Grants } from "../../brain/gate/grants.ts";
import { type Job, taskOf } from "./job.ts";

/** It takes the place of any earlier one. `description` is Markdown for `/grants`. */
export function grant(job: Job, description: string, grants: Grants): void {
  const { person, tools, destinations } = job;
  const task = taskOf(job);
  grants.endTask(task);
  if (tools.length === 0) return;
  const targets = destinations.map(({ target }) => target);
  grants.add(person, { person, tools, targets, description, task, expiresAt: null });
}

export function isGranted(job: Job, grants: Grants): boolean {
  return grants.ofTask(taskOf(job)).length > 0;
}

export function isRevoked(job: Job, grants: Grants): boolean {
  return job.tools.length > 0 && !isGranted(job, grants);
}
