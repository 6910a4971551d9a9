/** One job follows another of the same person, and is given what that one had to say. */
import type { Report } from "../../brain/run/replies.ts";
import { Problem } from "../../core/problem.ts";
import type { Call } from "../../core/tool.ts";
import type { Views } from "../control/views.ts";
import type { Dispatch } from "../scheduler/dispatch.ts";
import type { Cue, Job } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Occurrence } from "../scheduler/occurrences.ts";
import { NOUNS } from "../scheduler/wording.ts";
import type { Trigger, Wanted } from "./trigger.ts";

export class JobEnds implements Trigger {
  readonly kind = "job";
  readonly target = "the number of the job to follow";

  constructor(private readonly parts: { jobs: Jobs; dispatch: Dispatch; views: Views }) {
    parts.dispatch.on("finished", (job, occurrence, report) => this.#pass(job, occurrence, report));
  }

  read({ target, job: own }: Wanted, { context }: Call): Cue {
    const leader = this.parts.views.find(context, target);
    if (leader.id === own) throw new Problem("A job can't follow itself. Give it a schedule.");
    if (leader.state === "ended") throw new Problem("That one is over, so nothing can follow it.");
    return { kind: this.kind, target: String(leader.id), words: `after ${nameOf(leader)}` };
  }

  standing({ trigger }: Job): string | undefined {
    const state = this.parts.jobs.get(Number(trigger?.target))?.state ?? "deleted";
    if (state === "active") return undefined;
    return `The one that it follows is ${state === "ended" ? "over" : state}.`;
  }

  #pass(leader: Job, { cause }: Occurrence, report: Report | undefined): void {
    const { jobs, dispatch } = this.parts;
    const { text, label } = report ?? leader;
    const content = text || report?.remark;
    const source = { kind: "job", name: `#${leader.id}` };
    for (const job of jobs.cuedBy(this.kind)) {
      if (job.person !== leader.person || job.trigger?.target !== String(leader.id)) continue;
      dispatch.setOff(job, {
        words: `${nameOf(leader)} ${endingOf(report)}`,
        carries: content ? { source, content } : undefined,
        label,
        depth: (cause.depth ?? 0) + 1,
      });
    }
  }
}

function nameOf({ kind, id }: Job): string {
  return `${NOUNS[kind]} #${id}`;
}

function endingOf(report: Report | undefined): string {
  if (!report) return "was delivered";
  if (report.outcome === "failed") return "failed";
  return report.text ? "finished" : "finished with nothing to report";
}
