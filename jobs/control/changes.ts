/** Every change that a person can make to their jobs, as an action for the gate, with its Undo. */
import type { Grants } from "../../brain/gate/grants.ts";
import type { People } from "../../brain/trust/people.ts";
import type { Clock } from "../../core/clock.ts";
import { digestOf } from "../../core/digest.ts";
import { code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Call, Change, Success } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import type { Dispatch } from "../scheduler/dispatch.ts";
import { grant, isGranted, isRevoked } from "../scheduler/grant.ts";
import { type Job, type Plan, taskOf } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { gistOf, NOUNS, titleOf, whenOf } from "../scheduler/wording.ts";
import { presentOf } from "../time/schedule.ts";
import { type Trigger, triggerOf } from "../triggers/trigger.ts";
import { cardFor } from "./job-card.ts";

const MAX_JOBS = 500;

interface Undoing {
  readonly id: number;
  readonly before?: Job;
  readonly granted: boolean;
  /** Who approved the person's actions at the time. */
  readonly approver?: string;
  /** Of the job as the change left it. */
  readonly after: string;
}

export class Changes {
  constructor(
    private readonly parts: {
      clock: Clock;
      people: People;
      grants: Grants;
      jobs: Jobs;
      scheduler: Scheduler;
      dispatch: Dispatch;
      triggers: readonly Trigger[];
    },
  ) {
    parts.jobs.on("saved", (job) => job.state === "deleted" && parts.grants.endTask(taskOf(job)));
  }

  create(plan: Plan, call: Call): Change {
    const { jobs, scheduler, triggers } = this.parts;
    this.#checkRoom(plan.person);
    return {
      target: `new ${NOUNS[plan.kind]}`,
      ...this.#proposal(plan, call),
      commit: () => {
        this.#checkRoom(plan.person);
        const job = jobs.add(plan, scheduler.firstTime(plan));
        this.#grant(job);
        triggerOf(job, triggers)?.installed?.(job);
        const verb = job.kind === "todo" ? "Added" : "Set";
        return this.#success(verb, job, call, { granted: false }, true);
      },
    };
  }

  /** The old grant ends. A job that uses tools gets a new one, since its edit needed a card. */
  edit(job: Job, plan: Plan, call: Call): Change {
    const { jobs, scheduler, dispatch } = this.parts;
    const retimed = digestOf(job.schedule) !== digestOf(plan.schedule);
    if (job.state === "ended" && !retimed)
      throw new Problem("That one is over. Give it a new time.");
    if (!retimed) this.checkTimeLeft(job);
    if (job.state === "ended") this.#checkRoom(job.person);
    return {
      target: taskOf(job),
      ...this.#proposal(plan, call, job),
      state: fingerprintOf(job),
      commit: () => {
        const granted = isGranted(job, this.parts.grants);
        dispatch.stop(job, "it was edited");
        const next = retimed ? scheduler.firstTime(plan) : job.next;
        const state = job.state === "paused" ? "paused" : "active";
        const edited = jobs.change(job, { ...plan, state, next, failures: 0 });
        this.#grant(edited);
        return this.#success("Changed", edited, call, { before: job, granted }, true);
      },
    };
  }

  /** For a change that leaves the plan as it is. */
  other(job: Job, [verb, done]: [string, string], call: Call, change: () => Job): Change {
    return {
      target: taskOf(job),
      card: `**${verb} ${titleOf(job)}?**`,
      state: fingerprintOf(job),
      commit: () => {
        const granted = isGranted(job, this.parts.grants);
        return this.#success(done, change(), call, { before: job, granted });
      },
    };
  }

  /** A one-off that has begun is not begun again, since it may have acted. */
  checkTimeLeft(job: Job): void {
    if (!this.parts.dispatch.isSpent(job)) return;
    throw new Problem(
      `Its one time has come already. Give it a new time first, as in \`/jobs edit ${job.id} when in 5 minutes\`.`,
    );
  }

  undo(token: string, { person }: RunContext): string {
    const { people, jobs, grants, dispatch } = this.parts;
    const { id, before, granted, approver, after } = JSON.parse(token) as Undoing;
    const job = jobs.get(id);
    if (job?.person !== person.id || fingerprintOf(job) !== after) {
      throw new Problem("That has changed or run since then, so I left it as it is. See /jobs.");
    }
    if (!before) return `Removed ${titleOf(jobs.change(job, { state: "deleted" }))}`;
    if (job.state === "deleted" || job.state === "ended") this.#checkRoom(job.person);
    dispatch.stop(job, "it was edited");
    const restored = jobs.change(job, {
      call: undefined,
      schedule: undefined,
      leeway: undefined,
      ...before,
      next: this.#nextAfterUndo(job, before),
    });
    // A grant that was revoked since stays revoked, and a new approver has given none.
    const stands =
      granted &&
      approver === people.approverOf(person.id)?.id &&
      (job.state === "deleted" || !isRevoked(job, grants));
    if (stands) this.#grant(restored);
    else grants.endTask(taskOf(job));
    dispatch.advance(restored);
    return `Put back ${titleOf(restored)}`;
  }

  #nextAfterUndo(job: Job, before: Job): number | undefined {
    if (before.state !== "active") return before.next;
    const why = job.state === "active" ? undefined : `it was ${job.state}`;
    return this.parts.scheduler.takeUp(before, why);
  }

  #proposal(plan: Plan, call: Call, job?: Job): Pick<Change, "effect" | "card"> {
    const reaches = plan.tools.length > 0 || plan.trigger !== undefined;
    return {
      effect: reaches ? "send" : plan.kind === "task" ? "write" : undefined,
      card: cardFor(plan, presentOf(call), job),
    };
  }

  #success(
    verb: string,
    job: Job,
    { context }: Call,
    earlier: Pick<Undoing, "before" | "granted">,
    timed = false,
  ): Success {
    const present = { now: this.parts.clock.now(), zone: context.person.timezone };
    const when = timed ? ` ${whenOf(job, present)}` : "";
    const approver = this.parts.people.approverOf(job.person)?.id;
    const undoing: Undoing = { ...earlier, approver, id: job.id, after: fingerprintOf(job) };
    const named = `${verb} ${NOUNS[job.kind]} #${job.id}`;
    return {
      ok: true,
      // Its text and its trigger may be outside content, so the model is told neither.
      output: `${named}${job.trigger ? "" : when}.`,
      receipt: `${named}${when}: ${code(gistOf(job))}`,
      undo: JSON.stringify(undoing),
    };
  }

  #grant(job: Job): void {
    grant(job, `the approved work of ${titleOf(job)}`, this.parts.grants);
  }

  #checkRoom(person: string): void {
    if (this.parts.jobs.countOf(person) < MAX_JOBS) return;
    throw new Problem(
      `You have ${count(MAX_JOBS, "job")} and reminders, which is the most. Delete some with /jobs first.`,
    );
  }
}

/** Leaves out what moves on by itself. */
function fingerprintOf({ next, failures, ...job }: Job): string {
  return digestOf(job);
}
