/**
 * Runs the chores, one at a time. Code owns their schedules: each start brings the stored ones into
 * line with the list, and a chore stays due until it has run, however many times it was missed.
 */
import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Halt } from "../../brain/run/halt.ts";
import { HOUR, MINUTE } from "../../core/clock.ts";
import { within } from "../../core/deadline.ts";
import type { Timetable } from "../../core/due.ts";
import type { Feature, Services } from "../../core/feature.ts";
import { prose } from "../../core/markdown.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { shorten, span } from "../../core/words.ts";
import { nextAfter } from "../time/next.ts";
import type { Chore } from "./chore.ts";
import { type ChoreState, choreStates, healthOf } from "./outcomes.ts";
import { inThread } from "./thread.ts";

/** The first minutes of a start belong to the messages and reminders that waited for it. */
const SETTLING = 5 * MINUTE;
const RETRY_AFTER = HOUR;
/** At this many failures in a row the owners are told, and it is tried only on its schedule. */
const TRIES = 3;
/** How many milliseconds one transaction may keep the main thread from the chats. */
const BATCH_TIME = 5;

export class Chores implements Feature {
  readonly #times: Timetable;
  #list: readonly Chore[] = [];
  /** Set from the start to the stop. */
  #notBefore: number | undefined;
  #current: { stopping: AbortController; done: Promise<void> } | undefined;

  constructor(
    private readonly parts: Pick<
      Services,
      "store" | "clock" | "log" | "due" | "people" | "notify"
    > & { halt: Halt; timezone: () => string; mask: (text: string) => string },
    private readonly listed: () => readonly Chore[],
  ) {
    const { store, due, halt } = parts;
    this.#times = due.timetable("chore", () => this.#next());
    halt.on("halted", () => store.afterCommit(() => this.#interrupt()));
    halt.on("resumed", () => this.#arm());
    due.on("rewound", () => this.refresh());
  }

  start(): void {
    this.parts.store.transaction(() => {
      this.#reconcile();
      for (const chore of this.#list.filter((each) => this.#stateOf(each).beganAt !== null)) {
        this.#failed(chore, "Reeve was cut off while it ran.");
      }
      this.#arm();
    });
  }

  /** The settings or the clock have changed. */
  refresh(): void {
    if (this.#notBefore !== undefined) this.parts.store.transaction(() => this.#reconcile());
  }

  async stop(): Promise<void> {
    this.#notBefore = undefined;
    this.#interrupt();
    await this.#current?.done;
  }

  health() {
    const { store, clock } = this.parts;
    return { name: "Chores", ...healthOf(choreStates(store), clock.now()) };
  }

  /** A time that is owed stays owed. One that a wrong clock put too far off is brought back. */
  #reconcile(): void {
    const { store, clock, timezone } = this.parts;
    this.#list = this.listed();
    const names = this.#list.map(({ name }) => name);
    const gone = "DELETE FROM chores WHERE name NOT IN (SELECT value FROM json_each(?))";
    store.run(gone, JSON.stringify(names));
    for (const name of this.#times.keys()) this.#times.clear(name);
    for (const chore of this.#list) {
      store.run(
        `INSERT INTO chores (name, schedule, next) VALUES (?, ?, ?)
         ON CONFLICT DO UPDATE SET schedule = excluded.schedule, next =
           iif(schedule = excluded.schedule OR next <= ?, min(next, excluded.next), excluded.next)`,
        ...[chore.name, `${chore.cron} ${timezone()}`, this.#scheduled(chore), clock.now()],
      );
    }
    this.#notBefore = clock.now() + SETTLING;
    this.#arm();
  }

  #arm(): void {
    const notBefore = this.#notBefore;
    if (notBefore === undefined) return;
    for (const { name, next } of choreStates(this.parts.store)) {
      this.#times.set(name, Math.max(next, notBefore));
    }
  }

  /** What is due during a halt or another chore is armed again when that ends. */
  #next(): void {
    const { store, clock, log, halt } = this.parts;
    const chore = this.#list.find((each) => this.#stateOf(each).next <= clock.now());
    if (this.#current || halt.isOn()) return;
    if (!chore) return void this.#arm();
    store.run("UPDATE chores SET began_at = ? WHERE name = ?", clock.now(), chore.name);
    store.afterCommit(() => {
      const stopping = new AbortController();
      const done = this.#run(chore, stopping.signal).catch((err: unknown) => {
        log.error({ err, chore: chore.name }, "a chore's outcome cannot be stored");
        if (this.#notBefore !== undefined) clock.after(RETRY_AFTER, () => this.#recover());
      });
      this.#current = { stopping, done };
    });
  }

  /** After a full disk, nothing else would arm them before the next start. */
  #recover(): void {
    try {
      this.#arm();
    } catch {
      this.parts.clock.after(RETRY_AFTER, () => this.#recover());
    }
  }

  /** It is no failure: the chore stays due. */
  #interrupt(): void {
    if (!this.#current) return;
    this.#current.stopping.abort();
    this.parts.store.run("UPDATE chores SET began_at = NULL");
  }

  async #run(chore: Chore, stopped: AbortSignal): Promise<void> {
    const { store, clock, log } = this.parts;
    let record = () => {};
    try {
      const outcome = await within(clock, chore.timeLimit, stopped, (signal) =>
        this.#perform(chore, signal).catch((error: unknown) => {
          if (!signal.aborted) throw error;
          throw new Problem(`It was stopped at its limit of ${span(chore.timeLimit)}.`);
        }),
      );
      log.info({ chore: chore.name, outcome }, "a chore is done");
      record = () => this.#ended(chore, 0, outcome);
    } catch (err) {
      const why = err instanceof Problem ? err.message : `${messageOf(err)} (see the log).`;
      if (!stopped.aborted) {
        log.error({ err, chore: chore.name }, "a chore failed");
        record = () => this.#failed(chore, why);
      }
    }
    this.#current = undefined;
    if (this.#notBefore === undefined) return;
    store.transaction(() => {
      if (this.#list.some(({ name }) => name === chore.name)) record();
      this.#arm();
    });
  }

  async #perform(chore: Chore, signal: AbortSignal): Promise<string> {
    const { store, clock } = this.parts;
    const found = await inThread(chore, clock, signal);
    const steps = chore.apply?.(found);
    if (!steps) return String(found);
    const batch = () => {
      for (const end = performance.now() + BATCH_TIME; ; ) {
        const step = steps.next();
        if (step.done || performance.now() >= end) return step;
      }
    };
    for (;;) {
      const step = store.transaction(batch);
      if (step.done) return step.value;
      await yieldToOthers();
      signal.throwIfAborted();
    }
  }

  #failed(chore: Chore, why: string): void {
    const { people, notify } = this.parts;
    const before = this.#stateOf(chore);
    const failures = before.failures + 1;
    this.#ended(chore, failures, why);
    const { outcome } = this.#stateOf(chore);
    if (chore.grave ? outcome === before.outcome : failures !== TRIES) return;
    const often = chore.grave ? "" : ` ${TRIES} times in a row`;
    const markdown = `The ${chore.name} has failed${often}. ${prose(outcome ?? "")} I'll keep trying without telling you again, and /status shows how it goes.`;
    for (const { id } of people.owners()) notify(id, { markdown });
  }

  #ended(chore: Chore, failures: number, outcome: string): void {
    const { store, clock, mask } = this.parts;
    const now = clock.now();
    const retry = failures > 0 && failures < TRIES ? now + RETRY_AFTER : Number.POSITIVE_INFINITY;
    store.run(
      `UPDATE chores SET next = ?, began_at = NULL, ended_at = ?, failures = ?, outcome = ?,
       succeeded_at = coalesce(?, succeeded_at) WHERE name = ?`,
      ...[Math.min(retry, this.#scheduled(chore)), now, failures, shorten(mask(outcome), 1000)],
      ...[failures === 0 ? now : null, chore.name],
    );
  }

  #scheduled({ cron }: Chore): number {
    const { clock, timezone } = this.parts;
    return nextAfter({ kind: "cron", cron }, clock.now(), timezone()) as number;
  }

  #stateOf({ name }: Chore): ChoreState {
    return choreStates(this.parts.store).find((state) => state.name === name) as ChoreState;
  }
}
