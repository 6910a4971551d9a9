/** What a job may do about itself while it runs. */
import { z } from "zod";
import { Problem } from "../../core/problem.ts";
import { defineTool, type Tool } from "../../core/tool.ts";
import { span } from "../../core/words.ts";
import { taskOf } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import { describeMoment } from "../time/describe.ts";
import { momentOf } from "../time/once.ts";
import { readWhen } from "../time/read.ts";
import { presentOf } from "../time/schedule.ts";

export function ownTools({ jobs }: { jobs: Jobs }): Tool[] {
  const silence = defineTool({
    name: "nothing_to_report",
    set: "core",
    description: "End this job without writing to the person.",
    arguments: z.object({}),
    effect: "read",
    needs: "task",
    activity: "Finishing",
    prepare: async () => ({
      target: "",
      card: "End in silence",
      commit: () => ({ ok: true, output: "Ended.", ends: true }),
    }),
  });

  const runNext = defineTool({
    name: "run_next",
    set: "core",
    description: "Move this job's next run, only if it has a reason to.",
    arguments: z.object({ when: z.string() }),
    effect: "self",
    needs: "task",
    deeds: ["scheduled"],
    activity: "Moving its next run",
    async prepare({ when }, call) {
      const job = jobs.ofTask(call.context.task?.id);
      if (!job?.leeway) throw new Problem("This job may not move its next run.");
      const present = presentOf(call);
      const { soonest, latest } = job.leeway;
      const next = momentOf(readWhen(when, present)) ?? 0;
      if (next < present.now + soonest || next > present.now + latest) {
        throw new Problem(
          `Give one time between ${span(soonest)} and ${span(latest)} from now, such as "in ${span(soonest)}".`,
        );
      }
      const receipt = `Its next run is ${describeMoment(next, present)}`;
      return {
        target: taskOf(job),
        card: receipt,
        commit() {
          jobs.change(job, { next });
          return { ok: true, output: `${receipt}.`, receipt };
        },
      };
    },
  });

  return [silence, runNext];
}
