/** Works one run at a time in each conversation, in order, and conversations side by side. */
import { type Clock, MINUTE, pause } from "../../core/clock.ts";
import type { Asker } from "../../core/decision.ts";
import type { Log } from "../../core/log.ts";
import { code } from "../../core/markdown.ts";
import { storageFaultOf } from "../../core/storage-fault.ts";
import type { Store } from "../../core/store.ts";
import { shorten } from "../../core/words.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Reach } from "../outbox/reach.ts";
import type { RunLoop } from "./loop.ts";
import type { Replies } from "./replies.ts";
import { laneOf, type Run, type Runs } from "./runs.ts";
import type { Steps } from "./steps.ts";

/** A run that keeps taking the process down with it must not do so for ever. */
const MAX_CUTOFFS = 3;
const BROKE =
  "Something broke inside me, so I couldn't finish. It's in my log. Send /retry to try again.";
const UNSTORED = "I couldn't store my work, so I couldn't finish. Send /retry to try again.";

interface Working {
  readonly run: Run;
  readonly stopping: AbortController;
}

export class RunQueue {
  readonly #working = new Map<string, Working>();
  /** Includes runs that were stopped while an action of theirs carries on. */
  readonly #unsettled = new Set<Promise<void>>();
  readonly #askRetry: Asker<number>;
  #open = false;

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      log: Log;
      runs: Runs;
      steps: Steps;
      loop: RunLoop;
      replies: Replies;
      decisions: Decisions;
      reach: Reach;
    },
  ) {
    const { store, runs, replies, decisions } = parts;
    runs.on("queued", (run) => store.afterCommit(() => this.#wakeSoon(run)));
    const interrupt = (run: Run) => store.afterCommit(() => this.#interrupt(run));
    runs.on("ended", interrupt).on("waiting", interrupt);
    this.#askRetry = decisions.define("parked", (id: number, ending) => {
      const run = runs.get(id);
      if (ending.state === "answered" && ending.choice === "retry") runs.wake(id);
      else if (run) replies.cancel(run);
    });
  }

  /** Picks up whatever the last process left unfinished. */
  start(): void {
    const { store, runs } = this.parts;
    store.transaction(() => {
      for (const run of runs.unfinished().filter((each) => each.state === "running")) {
        if (run.cutoffs + 1 < MAX_CUTOFFS) runs.requeue(run.id, run.cutoffs + 1);
        else this.#park(run);
      }
    });
    this.#open = true;
    for (const run of runs.unfinished()) this.#wakeSoon(run);
  }

  /** Interrupted runs go on at the next start. A clean stop does not count as cutting them off. */
  async stop(): Promise<void> {
    this.#open = false;
    const working = [...this.#working.values()];
    for (const { run, stopping } of working) {
      stopping.abort();
      this.parts.runs.requeue(run.id, 0);
    }
    await Promise.all(this.#unsettled);
  }

  #wakeSoon(like: Run): void {
    queueMicrotask(() => this.#wake(like));
  }

  #wake(like: Run): void {
    if (!this.#open || this.#working.has(laneOf(like))) return;
    try {
      const run = this.parts.runs.claim(like);
      if (!run) return;
      const stopping = new AbortController();
      const done = this.#work(run, stopping.signal).finally(() => {
        this.#unsettled.delete(done);
        this.#vacate(run, stopping);
      });
      this.#unsettled.add(done);
      this.#working.set(laneOf(run), { run, stopping });
    } catch (err) {
      this.parts.log.error({ err }, "a run cannot be started");
      this.parts.clock.after(MINUTE, () => this.#wake(like));
    }
  }

  async #work(run: Run, signal: AbortSignal): Promise<void> {
    const { clock, loop, log, replies } = this.parts;
    let why = BROKE;
    try {
      return await loop.work(run, signal);
    } catch (err) {
      if (storageFaultOf(err)) why = UNSTORED;
      log.error({ err, run: run.id }, "a run broke");
    }
    while (!signal.aborted) {
      try {
        return replies.fail(run, why);
      } catch (err) {
        log.error({ err, run: run.id }, "a broken run cannot be stored");
        await pause(clock, MINUTE, signal);
      }
    }
  }

  #vacate(run: Run, stopping: AbortController): void {
    if (this.#working.get(laneOf(run))?.stopping !== stopping) return;
    this.#working.delete(laneOf(run));
    this.#wakeSoon(run);
  }

  #interrupt(run: Run): void {
    const working = this.#working.get(laneOf(run));
    const stopped = run.state === "cancelled" || run.waitingFor === "halt";
    if (working?.run.id !== run.id || !stopped) return;
    working.stopping.abort();
    this.#vacate(run, working.stopping);
  }

  #park(run: Run): void {
    const { runs, steps, reach } = this.parts;
    const said = steps.of(run.id).find((step) => step.kind === "said");
    const request = said
      ? code(shorten(said.text, 200))
      : (run.context.task?.title ?? "what you sent");
    runs.wait(run.id, "person");
    this.#askRetry({
      ...reach.cardPlace(run.context, run.answers),
      markdown: `I was cut off ${MAX_CUTOFFS} times in a row while working on ${request}, so I've set it aside.`,
      gist: "whether to retry a request that was cut off",
      choices: [
        { id: "retry", label: "Retry", outcome: "Tried again" },
        { id: "leave", label: "Leave it", outcome: "Left" },
      ],
      run: run.id,
      data: run.id,
    });
  }
}
