/** When a plan may run: its schedule, the least gap in that, and how far it may move itself. */
import { DAY, MINUTE } from "../../core/clock.ts";
import { Problem } from "../../core/problem.ts";
import type { Call, Question } from "../../core/tool.ts";
import { span } from "../../core/words.ts";
import type { Plan } from "../scheduler/job.ts";
import { shortestGap } from "../time/next.ts";
import { moved, readWhen } from "../time/read.ts";
import { presentOf, type Reading, type Schedule } from "../time/schedule.ts";

export const LEAST_GAP = { task: 5 * MINUTE, remind: MINUTE, todo: MINUTE };
export const LEEWAY = { soonest: LEAST_GAP.task, latest: 7 * DAY };

/** With a `schedule`, the words may change only a part of it. */
export function readingOf(when: string, call: Call, schedule?: Schedule): Reading {
  return schedule
    ? moved(schedule, when, presentOf(call), call.answers)
    : readWhen(when, presentOf(call), { answers: call.answers });
}

export function withSchedule(plan: Plan, reading: Reading): Plan | Question {
  if ("refusal" in reading) throw new Problem(reading.refusal);
  return "schedule" in reading ? { ...plan, ...reading } : { ...reading, amends: true };
}

export function runsAllDay({ schedule }: Plan, call: Call): boolean {
  return schedule !== undefined && shortestGap(schedule, presentOf(call)) <= DAY / 6;
}

export function checkGap({ kind, schedule }: Pick<Plan, "kind" | "schedule">, call: Call): void {
  const least = LEAST_GAP[kind];
  if (!schedule || shortestGap(schedule, presentOf(call)) >= least) return;
  const what = kind === "task" ? "A job runs" : "A reminder repeats";
  throw new Problem(`${what} at most once every ${span(least)}. Choose a longer gap.`);
}

/** The wishes are in minutes. */
export function leewayOf(
  plan: Plan,
  { soonest, latest }: { soonest?: number; latest?: number },
): Plan["leeway"] {
  if (!soonest && !latest) return plan.leeway;
  const before = plan.leeway ?? LEEWAY;
  const leeway = {
    soonest: soonest ? soonest * MINUTE : before.soonest,
    latest: latest ? latest * MINUTE : before.latest,
  };
  if (leeway.soonest <= leeway.latest) return leeway;
  throw new Problem("Its soonest next run can't be later than its latest.");
}
