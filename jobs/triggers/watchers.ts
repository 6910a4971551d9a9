/**
 * Looks at pages and feeds on due rows, and sets a job off only when one has changed. What was seen
 * is stored in the transaction that does so, and a look stays due until it has been stored.
 */
import { permits } from "../../brain/gate/gate.ts";
import type { Background } from "../../brain/run/background.ts";
import type { Halt } from "../../brain/run/halt.ts";
import type { People } from "../../brain/trust/people.ts";
import { allowsSite, siteOf } from "../../core/bounds.ts";
import { type Clock, MINUTE } from "../../core/clock.ts";
import { digestOf } from "../../core/digest.ts";
import type { Due, Timetable } from "../../core/due.ts";
import type { Log } from "../../core/log.ts";
import { code, literal } from "../../core/markdown.ts";
import type { Openers } from "../../core/openers.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Call } from "../../core/tool.ts";
import type { Cue, Job } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import { describe, describeMoment } from "../time/describe.ts";
import { nextAfter } from "../time/next.ts";
import { type Present, presentOf } from "../time/schedule.ts";
import { Looks } from "./looks.ts";
import type { Trigger, Wanted } from "./trigger.ts";

const KINDS = { page: "on a change to", feed: "on a new item in" };
const AT_ONCE = 4;
/** A look that a crash cut off is made again after this long. */
const AGAIN = MINUTE;

export class Watchers {
  readonly #times: Timetable;
  readonly #looks: Looks;
  readonly #waiting = new Set<number>();
  readonly #underWay = new Map<number, AbortController>();

  constructor(
    private readonly parts: ConstructorParameters<typeof Looks>[0] & {
      store: Store;
      clock: Clock;
      log: Log;
      due: Due;
      halt: Halt;
      people: People;
      background: Background;
      open: Openers;
      jobs: Jobs;
    },
  ) {
    const { due, halt, people, jobs } = parts;
    this.#looks = new Looks(parts);
    this.#times = due.timetable("look", (id) => this.#due(Number(id)));
    jobs.on("saved", (job, before) => this.#saved(job, before));
    halt.on("halted", () => this.stop()).on("resumed", () => this.reconcile());
    due.on("rewound", () => this.reconcile());
    people.on("zone", () => this.reconcile());
  }

  trigger(kind: keyof typeof KINDS): Trigger {
    return {
      kind,
      target: "its address",
      looks: true,
      read: (wanted, call) => this.#read(kind, wanted, call),
      standing: (job, present) => this.#standing(job, present),
    };
  }

  /** Makes up for looks that a halt let pass, and for a change of clock or zone. */
  reconcile(): void {
    const { store, clock, jobs } = this.parts;
    store.transaction(() => {
      for (const job of Object.keys(KINDS).flatMap((kind) => jobs.cuedBy(kind))) {
        const planned = this.#times.get(String(job.id));
        const latest = planned === undefined ? clock.now() : this.#nextLook(job);
        if (planned === undefined || planned > latest) this.#times.set(String(job.id), latest);
      }
    });
  }

  stop(): void {
    this.#waiting.clear();
    for (const look of this.#underWay.values()) look.abort();
  }

  #read(kind: keyof typeof KINDS, { target, looks }: Wanted, call: Call): Cue {
    if (!permits(call.context, { name: "web_fetch", needs: "web" }))
      throw new Problem("Pages can't be opened here, so none can be watched.");
    if (!allowsSite(call.context.bounds, siteOf(target) ?? ""))
      throw new Problem("That lies outside the sites that this work is kept to.");
    const page = this.parts.open.page(target, call.signal);
    if ("ok" in page) throw new Problem(String(page.output));
    const often = looks && literal(describe(looks, presentOf(call)));
    const words = `${KINDS[kind]} ${code(page.target)}, checked ${often}`;
    return { kind, target: page.target, words, looks };
  }

  #standing(job: Job, present: Present): string {
    const last = this.#looks.last(job);
    const next = this.parts.halt.isOn() ? undefined : this.#times.get(String(job.id));
    const past = last
      ? `I last looked ${describeMoment(last.at, present)}, and ${last.found}.`
      : "I haven't looked yet.";
    return next ? `${past} I look again ${describeMoment(next, present)}.` : past;
  }

  #saved(job: Job, before: Job | undefined): void {
    const same = () => digestOf(job.trigger) === digestOf(before?.trigger);
    if (!job.trigger?.looks || (job.state === before?.state && same())) return;
    this.#waiting.delete(job.id);
    this.#underWay.get(job.id)?.abort();
    if (job.state === "active") this.#times.set(String(job.id), this.parts.clock.now());
    else this.#times.clear(String(job.id));
  }

  #due(id: number): void {
    const { store, clock, halt, jobs } = this.parts;
    if (halt.isOn() || jobs.get(id)?.state !== "active") return;
    this.#times.set(String(id), clock.now() + AGAIN);
    store.afterCommit(() => {
      if (this.#underWay.get(id)?.signal.aborted !== false) this.#waiting.add(id);
      this.#begin();
    });
  }

  #begin(): void {
    for (const id of this.#waiting) {
      if (this.#underWay.size >= AT_ONCE) return;
      if (this.#underWay.has(id)) continue;
      const look = new AbortController();
      this.#waiting.delete(id);
      this.#underWay.set(id, look);
      this.#look(id, look.signal)
        .catch((err: unknown) => this.parts.log.error({ err, job: id }, "a look was not stored"))
        .finally(() => {
          this.#underWay.delete(id);
          this.#begin();
        });
    }
  }

  async #look(id: number, signal: AbortSignal): Promise<void> {
    const { store, people, background, open, jobs } = this.parts;
    const job = jobs.get(id) as Job;
    const person = people.get(job.person);
    const bar = person && background.barAt({ ...job, person });
    const page = open.page(job.trigger?.target ?? "", signal);
    const look = bar
      ? { problem: `I didn't look, because ${bar}.` }
      : "ok" in page
        ? { problem: String(page.output) }
        : await page.look(this.#looks.last(job)?.digest);
    if (signal.aborted) return;
    store.transaction(() => {
      this.#times.set(String(id), this.#nextLook(job));
      this.#looks.settle(jobs.get(id) as Job, look);
    });
  }

  #nextLook({ person, trigger }: Job): number {
    const { clock, people } = this.parts;
    const zone = people.get(person)?.timezone ?? "UTC";
    const next = trigger?.looks && nextAfter(trigger.looks, clock.now(), zone);
    return next ?? Number.MAX_SAFE_INTEGER;
  }
}
