/** How a job is named, in Markdown. */
import { code, literal } from "../../core/markdown.ts";
import { count, shorten } from "../../core/words.ts";
import { describe } from "../time/describe.ts";
import type { Present } from "../time/schedule.ts";
import type { Job, Plan } from "./job.ts";

export const MOST_COUNTED = 1000;
export const NOUNS = { remind: "reminder", todo: "to-do", task: "job" } as const;

export function gistOf({ text }: Pick<Plan, "text">): string {
  return shorten(text.replace(/\s+/g, " "), 60);
}

/** Within a sentence. */
export function titleOf(job: Job): string {
  if (job.agent) return `the agent ${code(job.agent)}`;
  return `${NOUNS[job.kind]} #${job.id} ${code(gistOf(job))}`;
}

/** Above what it reports. */
export function headingOf(job: Job): string {
  if (job.agent) return `**Agent** ${code(job.agent)}`;
  return `**Job #${job.id}** ${code(gistOf(job))}`;
}

export function whenOf({ schedule, trigger }: Plan, present: Present): string {
  return trigger?.words ?? (schedule ? literal(describe(schedule, present)) : "with no date");
}

export function timesMissed(times: number): string {
  if (times === 1) return "once";
  return `${times >= MOST_COUNTED ? "at least " : ""}${count(times, "time")}`;
}
