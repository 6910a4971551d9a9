/** Takes an occurrence to its end: a reminder is delivered, and a task becomes an ordinary run. */
import { EventEmitter } from "node:events";
import type { Background } from "../../brain/run/background.ts";
import type { Halt } from "../../brain/run/halt.ts";
import type { Report } from "../../brain/run/replies.ts";
import type { Run } from "../../brain/run/runs.ts";
import type { NewStep } from "../../brain/run/steps.ts";
import type { People } from "../../brain/trust/people.ts";
import { type Clock, HOUR } from "../../core/clock.ts";
import { briefFor } from "./brief.ts";
import type { Deliveries } from "./deliveries.ts";
import { type Job, taskOf } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import type { Cause, Occurrence, Occurrences } from "./occurrences.ts";
import { titleOf } from "./wording.ts";

const MAX_FAILURES = 5;
const MAX_QUEUED = 20;
const MAX_AN_HOUR = 120;
const MAX_DEPTH = 5;

/** Listeners run inside the transaction that ended the run. A dry run announces nothing. */
interface Events {
  finished: [job: Job, occurrence: Occurrence, report: Report | undefined];
}

/** Decides about the jobs of agents. */
export interface Keeper {
  /** Why it may not begin now, in words that follow "because", and when to try again. */
  hold(job: Job, cause: Cause): { reason: string; until?: number } | undefined;
  /** The steps with which a wake begins. */
  brief(job: Job, cause: Cause): NewStep[];
}

export class Dispatch extends EventEmitter<Events> {
  keeper: Keeper | undefined;

  constructor(
    private readonly parts: {
      clock: Clock;
      halt: Halt;
      people: People;
      background: Background;
      jobs: Jobs;
      occurrences: Occurrences;
      deliveries: Deliveries;
    },
  ) {
    super();
    const { halt, background, jobs, occurrences } = parts;
    background.onReport((run, report) => this.#ended(run, report));
    halt.on("resumed", () => {
      for (const { job } of occurrences.open("queued")) this.advance(jobs.get(job));
    });
    jobs.on("saved", (job, before) => {
      if (job.state === before?.state) return;
      if (job.state === "paused" || job.state === "deleted") this.stop(job, `it was ${job.state}`);
    });
  }

  /** For anything but the schedule. False if it is past a limit, which is recorded as a skip. */
  setOff(job: Job, cause: Cause): boolean {
    const { occurrences } = this.parts;
    const reason = this.#excess(job, cause);
    if (reason) {
      // A flood leaves one row, and not one for each drop.
      if (occurrences.latest(job.id, 1)[0]?.reason !== reason)
        occurrences.note(job.id, cause.words, "skipped", reason);
      return false;
    }
    occurrences.claim(job.id, cause);
    this.advance(job);
    return true;
  }

  /**
   * A time that comes during the job's own run is skipped, unless it is the last or that is a dry
   * run. What a trigger brings waits its turn.
   */
  take(job: Job, occurrence: Occurrence): void {
    const { occurrences } = this.parts;
    const [running] = occurrences.open("running", job.id);
    if (!running || running.cause.trial || job.next === undefined) this.advance(job);
    else occurrences.settle(occurrence, "skipped", { reason: "its last run hadn't finished" });
  }

  /** Starts what waits, if it may, and ends a job that has nothing more to do. */
  advance(job: Job | undefined): void {
    const { halt, jobs, occurrences } = this.parts;
    if (!job) return;
    while (occurrences.open("running", job.id).length === 0) {
      const [occurrence] = occurrences.open("queued", job.id);
      if (occurrence) {
        if (halt.isOn()) return;
        this.#start(job, occurrence);
        continue;
      }
      const now = jobs.get(job.id) as Job;
      if (now.state === "active" && this.isSpent(now)) jobs.change(now, { state: "ended" });
      return;
    }
  }

  /** Its last time has been claimed, so nothing will begin it again. */
  isSpent({ id, next, trigger, kind, agent }: Job): boolean {
    if (next !== undefined || trigger || agent || kind === "todo") return false;
    return this.parts.occurrences.open("missed", id).length === 0;
  }

  stop(job: Job, reason: string): void {
    const { background, occurrences } = this.parts;
    for (const waiting of occurrences.open("queued", job.id))
      occurrences.settle(waiting, "skipped", { reason });
    for (const { run } of occurrences.open("running", job.id)) background.cancel(run ?? 0);
  }

  /** Also for a trigger that could not look. `why` is Markdown, in whole sentences. */
  failed(job: Job, why: string): void {
    const { jobs, deliveries } = this.parts;
    const failures = job.failures + 1;
    const pause = failures >= MAX_FAILURES && job.state === "active";
    jobs.change(job, { failures, state: pause ? "paused" : job.state });
    if (!pause) return;
    const command = job.agent ? `/agents ${job.agent} resume` : `/jobs resume ${job.id}`;
    const remedy = `To start it again, send \`${command}\`.`;
    deliveries.notice(
      job,
      `I've paused ${titleOf(job)}: it failed ${failures} times in a row. ${why} ${remedy}`,
    );
  }

  #excess({ id }: Job, { depth = 0, awaited }: Cause): string | undefined {
    const { clock, occurrences } = this.parts;
    if (depth > MAX_DEPTH) return `jobs had set one another off ${MAX_DEPTH} times in a row`;
    if (occurrences.open("queued", id).length >= MAX_QUEUED)
      return `${MAX_QUEUED} runs were waiting already`;
    const since = clock.now() - (occurrences.timeOf(id, MAX_AN_HOUR) ?? 0);
    const flood = !awaited && since >= 0 && since < HOUR;
    return flood ? `it had been set off ${MAX_AN_HOUR} times within an hour` : undefined;
  }

  #start(job: Job, occurrence: Occurrence): void {
    const { clock, people, background, jobs, occurrences, deliveries } = this.parts;
    const person = people.get(job.person);
    const venue = person && { person, address: job.address, audience: job.audience };
    const bar = venue ? background.barAt(venue) : "its person has been removed";
    const held = this.keeper?.hold(job, occurrence.cause);
    if (!venue || bar) {
      occurrences.settle(occurrence, "skipped", { reason: bar });
      if (occurrences.latest(job.id, 2)[1]?.reason !== bar)
        deliveries.notice(job, `I skipped ${titleOf(job)}, because ${bar}.`);
    } else if (held) {
      occurrences.settle(occurrence, "skipped", held);
      const { until } = held;
      if (until && !job.trigger && until < (job.next ?? Infinity))
        jobs.change(job, { next: until });
    } else if (job.kind === "task") {
      const { trial } = occurrence.cause;
      const task = { id: taskOf(job), title: titleOf(job), tools: job.tools, trial };
      const wake = job.agent ? this.keeper?.brief(job, occurrence.cause) : undefined;
      const brief = wake ?? briefFor(job, occurrence, { now: clock.now(), zone: person.timezone });
      const own = wake ? (["task", "agent"] as const) : "task";
      const run = background.begin(venue, task, job.inherited, brief, own);
      occurrences.settle(occurrence, "running", { run: run.id });
    } else {
      occurrences.settle(occurrence, "delivered", { run: deliveries.remind(job, occurrence) });
      this.emit("finished", job, occurrence, undefined);
    }
  }

  #ended(run: Run, report: Report): void {
    const { jobs, occurrences, deliveries } = this.parts;
    const occurrence = occurrences.ofRun(run.id);
    const job = occurrence && jobs.get(occurrence.job);
    if (!occurrence || !job) return;
    const { outcome, remark } = report;
    const said = report.text ? "reported" : "silent";
    const how = ({ done: said, failed: "failed", cancelled: "stopped" } as const)[outcome];
    occurrences.settle(occurrence, how, { reason: outcome === "failed" ? remark : undefined });
    deliveries.report(job, occurrence, report);
    if (!occurrence.cause.trial && outcome !== "cancelled") {
      if (outcome === "failed") this.failed(job, remark);
      else if (job.failures > 0) jobs.change(job, { failures: 0 });
      this.emit("finished", job, occurrence, report);
    }
    this.advance(jobs.get(job.id));
  }
}
