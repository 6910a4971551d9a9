/**
 * The one scheduler. A job's next time is a due row, and one transaction claims the occurrence,
 * plans the one after it and starts the work, so that no crash can lose or repeat any of the three.
 */
import type { Halt } from "../../brain/run/halt.ts";
import type { People } from "../../brain/trust/people.ts";
import { type Clock, SECOND } from "../../core/clock.ts";
import type { Due, Timetable } from "../../core/due.ts";
import type { Store } from "../../core/store.ts";
import { nextAfter } from "../time/next.ts";
import type { Dispatch } from "./dispatch.ts";
import type { Job, Plan } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import type { Missed } from "./missed.ts";
import type { Occurrences } from "./occurrences.ts";
import { MOST_COUNTED } from "./wording.ts";

/** Any later, and the occurrence counts as missed. */
const GRACE = 30 * SECOND;
const ON_SCHEDULE = "it was due";

export class Scheduler {
  readonly #times: Timetable;

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      due: Due;
      halt: Halt;
      people: People;
      jobs: Jobs;
      occurrences: Occurrences;
      dispatch: Dispatch;
      missed: Missed;
    },
  ) {
    const { due, halt, people, jobs } = parts;
    this.#times = due.timetable("job", (id, at) => this.#fire(Number(id), at));
    jobs.on("saved", (job) => this.#arm(job));
    halt.on("resumed", () => {
      for (const job of jobs.overdue()) this.#arm(job);
    });
    due.on("rewound", () => this.reconcile());
    people.on("zone", (id) => this.#replan(jobs.withAgents(id)));
    people.on("removed", ({ id }) => {
      for (const job of jobs.withAgents(id)) jobs.change(job, { state: "deleted" });
    });
  }

  /** A one-off whose time has passed while its card waited is due at once. */
  firstTime(plan: Plan): number | undefined {
    return plan.schedule?.kind === "once" ? plan.schedule.at : this.#after(plan);
  }

  /** A clock that ran ahead and was put right must not leave jobs waiting for the time that it showed. */
  reconcile(): void {
    this.parts.store.transaction(() => this.#replan(this.parts.jobs.fromTheFuture()));
  }

  resume(job: Job): Job {
    const next = this.takeUp(job, "it was paused");
    return this.parts.jobs.change(job, { state: "active", failures: 0, next });
  }

  /** The next time of a job that comes back into force. What passed meanwhile was not missed. */
  takeUp(job: Job, skippedBecause?: string): number | undefined {
    const { clock, occurrences } = this.parts;
    if (!repeats(job) || job.next === undefined || job.next > clock.now()) return job.next;
    if (skippedBecause) occurrences.note(job.id, ON_SCHEDULE, "skipped", skippedBecause);
    return this.#after(job);
  }

  #arm({ id, state, next }: Job): void {
    if (state === "active" && next !== undefined) this.#times.set(String(id), next);
    else this.#times.clear(String(id));
  }

  #replan(those: readonly Job[]): void {
    const { clock, jobs, occurrences } = this.parts;
    for (const job of those.filter((each) => repeats(each) && (each.next ?? 0) > clock.now())) {
      const next = this.#after(job);
      const snoozed = occurrences.latest(job.id, 1)[0]?.outcome === "snoozed";
      if (!snoozed || (next ?? Infinity) < (job.next ?? 0)) jobs.change(job, { next });
    }
  }

  #fire(id: number, first: number): void {
    const { clock, halt, jobs, occurrences, dispatch, missed } = this.parts;
    const planned = jobs.get(id);
    // During a halt the job stays overdue, and is armed again when that ends.
    if (planned?.state !== "active" || halt.isOn()) return;
    const { times, last } = this.#passed(planned, first);
    const late = clock.now() - last > GRACE;
    const job = jobs.change(planned, { next: this.#after(planned) });
    if (times > 1 && !late) {
      const lapse = occurrences.claim(id, { words: ON_SCHEDULE, missed: times - 1 }, first);
      if (lapse) occurrences.settle(lapse, "skipped", { reason: "its next time had come" });
    }
    const cause = { words: ON_SCHEDULE, missed: late ? times : undefined };
    const occurrence = occurrences.claim(id, cause, last);
    if (!occurrence) return void dispatch.advance(job);
    if (late && job.kind === "task" && job.missed !== "run") missed.handle(job, occurrence);
    else dispatch.take(job, occurrence);
  }

  /** The occurrences from `first` up to now. */
  #passed(job: Job, first: number): { times: number; last: number } {
    let last = first;
    for (let times = 1; ; times++) {
      const next = times < MOST_COUNTED ? this.#after(job, last) : undefined;
      if (next === undefined || next > this.parts.clock.now()) return { times, last };
      last = next;
    }
  }

  #after(plan: Plan, moment = this.parts.clock.now()): number | undefined {
    const zone = this.parts.people.get(plan.person)?.timezone ?? "UTC";
    return plan.schedule && repeats(plan) ? nextAfter(plan.schedule, moment, zone) : undefined;
  }
}

export function repeats({ schedule }: Pick<Plan, "schedule">): boolean {
  return schedule !== undefined && schedule.kind !== "once";
}
