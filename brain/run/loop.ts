/**
 * The run loop: finish the calls that are open, otherwise ask the model, until the run ends or
 * waits. It keeps nothing between steps, so a run resumes after a card or a crash in the same way.
 */
import type { Clock } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import { payerOf } from "../../core/payer.ts";
import type { Store } from "../../core/store.ts";
import type { Piece } from "../../memory/recall/piece.ts";
import type { BudgetWaits } from "../budget/waiting.ts";
import type { Compaction } from "../compaction/compaction.ts";
import type { Workers } from "../delegation/workers.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Turns } from "../inbox/turns.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { fitPrompt } from "../prompt/prompt.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Answers } from "./answers.ts";
import { fileOf, isImage } from "./attached-file.ts";
import type { Attachments } from "./attachments.ts";
import type { Calls } from "./calls.ts";
import type { Halt } from "./halt.ts";
import type { Materials } from "./materials.ts";
import type { Outages } from "./outages.ts";
import { Progress } from "./progress.ts";
import type { Recollections } from "./recollections.ts";
import type { Replies } from "./replies.ts";
import type { Run, Runs } from "./runs.ts";
import type { Shift } from "./shift.ts";
import { isCall, isOpen, modelAnswers, type Step, type Steps } from "./steps.ts";

const IDENTICAL_FAILURES = 3;
/** Once a person has approved a whole browser or desktop task, which takes a step for each click. */
const STEPS_IN_AN_ERRAND = 40;

export class RunLoop {
  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      log: Log;
      compaction: Compaction;
      runs: Runs;
      steps: Steps;
      turns: Turns;
      toolbox: Toolbox;
      materials: Materials;
      answers: Answers;
      calls: Calls;
      attachments: Attachments;
      recollections: Recollections;
      replies: Replies;
      outages: Outages;
      budgetWaits: BudgetWaits;
      halt: Halt;
      workers: Workers;
      outbox: Outbox;
      channels: Channels;
    },
  ) {}

  async work(run: Run, signal: AbortSignal): Promise<void> {
    const { runs, steps, turns, calls, attachments, recollections, replies, outages, halt } =
      this.parts;
    const shift = { run, signal, progress: new Progress(this.parts, run, outages.wasTold(run)) };
    signal.addEventListener("abort", () => shift.progress.end());
    try {
      while (!signal.aborted && runs.stateOf(run.id) === "running") {
        const own = steps.of(run.id);
        const call = own.filter(isCall).find(isOpen);
        const file = own.find((step) => fileOf(step)?.state === "remote");
        const recalled = recollections.of(run, own);
        if (run.context.task && halt.isOn()) runs.wait(run.id, "halt");
        else if (!this.parts.workers.takesTurn(run)) runs.wait(run.id, "turn");
        else if (call) await calls.advance(shift, call);
        else if (this.parts.workers.awaitsTasks(run)) runs.wait(run.id, "tasks");
        else if (run.context.scripted || own.filter(isCall).some(({ ends }) => ends))
          replies.conclude(run);
        else if (file) await attachments.fetch(shift, file);
        else if (turns.absorb(run)) shift.progress.moveDown();
        else if (!recalled) await recollections.gather(shift, own);
        else await this.#askModel(shift, own, recalled);
      }
    } finally {
      shift.progress.end();
    }
  }

  async #askModel(shift: Shift, own: readonly Step[], recalled: readonly Piece[]): Promise<void> {
    const { store, clock, compaction, toolbox, materials, answers, outages, budgetWaits } =
      this.parts;
    const { run, signal, progress } = shift;
    const spent = isSpent(run, own) || this.parts.workers.isSpent(run, own);
    const began = clock.now();
    progress.thinking();
    const result = await compaction.call(shift, {
      fit(profile) {
        const tools = profile.tools && !spent;
        const material = materials.of(run, own, tools ? profile.room : 0);
        return fitPrompt({ ...material, recalled }, { ...profile, tools });
      },
      payer: payerOf(run.context, run.id),
      images: own.some(isImage),
      isTool: (name) => toolbox.find(name) !== undefined,
      onText: (text) => progress.writing(text),
      signal,
    });
    if (!result || signal.aborted) return;
    if (!result.ok && result.shortfall) return budgetWaits.hold(run, result.shortfall);
    const took = clock.now() - began;
    if (!result.ok) return outages.suffer(run, result, took);
    store.transaction(() => {
      outages.forget(run);
      answers.save(run, own, { ...result, took, spent });
    });
  }
}

/** Loops end in code. A spent run gets one more answer, without tools. */
export function isSpent(run: Run, steps: readonly Step[]): boolean {
  const failures = steps
    .filter(isCall)
    .filter((call) => call.state !== "done")
    .map((call) => JSON.stringify([call.tool, call.arguments]));
  const stuck = failures.some(
    (one) => failures.filter((other) => other === one).length >= IDENTICAL_FAILURES,
  );
  const errand = steps.filter(isCall).some((call) => call.errand);
  const most = Math.max(run.context.budget.steps, errand ? STEPS_IN_AN_ERRAND : 0);
  return stuck || modelAnswers(steps).length >= most;
}
