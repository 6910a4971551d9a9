/**
 * The run loop: finish the calls that are open, otherwise ask the model, until the run ends or
 * waits. It keeps nothing between steps, so a run resumes after a card or a crash in the same way.
 */
import type { Clock } from "../../core/clock.ts";
import { CODE, derive } from "../../core/label.ts";
import type { Log } from "../../core/log.ts";
import { payerOf } from "../../core/payer.ts";
import type { Store } from "../../core/store.ts";
import { count } from "../../core/words.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Piece } from "../../memory/recall/piece.ts";
import type { BudgetWaits } from "../budget/waiting.ts";
import type { Compaction } from "../compaction/compaction.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Workers } from "../delegation/workers.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Turns } from "../inbox/turns.ts";
import type { ModelAnswer } from "../models/model.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { unfence } from "../prompt/fence.ts";
import { notesOn } from "../prompt/notes.ts";
import { type FittedPrompt, fitPrompt, type Material } from "../prompt/prompt.ts";
import { PAGING, PENDING, type Toolbox } from "../tools/toolbox.ts";
import type { Speaking } from "../voice/speaking.ts";
import type { Watchdog } from "../watchdog/watchdog.ts";
import { cardsBeside } from "./approvals.ts";
import { fileOf, imageOf, isImage } from "./attached-file.ts";
import type { Attachments } from "./attachments.ts";
import type { Calls, Shift } from "./calls.ts";
import { CORRECTION, checkClaims } from "./claims.ts";
import type { Halt } from "./halt.ts";
import type { Outages } from "./outages.ts";
import { Progress } from "./progress.ts";
import type { Recollections } from "./recollections.ts";
import type { Recording } from "./recording.ts";
import type { Replies } from "./replies.ts";
import type { Run, Runs } from "./runs.ts";
import { contextAfter, isAnswer, isCall, isOpen, type Step, type Steps, toDo } from "./steps.ts";
import type { Transcripts } from "./transcripts.ts";

const IDENTICAL_FAILURES = 3;
/** Once a person has approved a whole browser or desktop task, which takes a step for each click. */
const STEPS_IN_AN_ERRAND = 40;
const CALLS_PER_ANSWER = 10;

export class RunLoop {
  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      log: Log;
      compaction: Compaction;
      runs: Runs;
      steps: Steps;
      transcripts: Transcripts;
      turns: Turns;
      toolbox: Toolbox;
      memory: Memory;
      calls: Calls;
      attachments: Attachments;
      recording: Recording;
      recollections: Recollections;
      replies: Replies;
      outages: Outages;
      budgetWaits: BudgetWaits;
      halt: Halt;
      workers: Workers;
      decisions: Decisions;
      outbox: Outbox;
      channels: Channels;
      speaking: Speaking;
      watchdog: Watchdog;
    },
  ) {}

  async work(run: Run, signal: AbortSignal): Promise<void> {
    const { runs, steps, turns, calls, attachments, recollections, replies, outages, halt } =
      this.parts;
    const shift = { run, signal, progress: new Progress(this.parts, run, outages.wasTold(run)) };
    signal.addEventListener("abort", () => shift.progress.end());
    try {
      while (!signal.aborted && runs.get(run.id)?.state === "running") {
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
    const { store, clock, compaction, toolbox, outages, budgetWaits } = this.parts;
    const { run, signal, progress } = shift;
    const spent = this.#isSpent(run, own);
    const began = clock.now();
    progress.thinking();
    const result = await compaction.call(shift, {
      fit: (profile) =>
        fitPrompt(
          { ...this.#material(run, own, profile.tools && !spent ? profile.room : 0), recalled },
          { ...profile, tools: profile.tools && !spent },
        ),
      payer: payerOf(run.context, run.id),
      images: own.some(isImage),
      isTool: (name) => toolbox.find(name) !== undefined,
      onText: (text) => progress.writing(text),
      signal,
    });
    if (!result || signal.aborted) return;
    if (!result.ok && result.shortfall) return budgetWaits.hold(run, result.shortfall);
    if (!result.ok) return outages.suffer(run, result, clock.now() - began);
    store.transaction(() => {
      outages.forget(run);
      const calls = spent ? [] : result.calls.slice(0, CALLS_PER_ANSWER);
      this.#save(run, own, { ...result, calls, text: unfence(result.text) }, clock.now() - began);
    });
  }

  #isSpent(run: Run, own: readonly Step[]): boolean {
    return isSpent(run, own) || this.parts.workers.isSpent(run, own);
  }

  #material(run: Run, own: readonly Step[], roomWithTools: number): Material {
    const { clock, runs, compaction, decisions, toolbox, speaking } = this.parts;
    const pending = cardsBeside(run, runs, decisions);
    const words = own.flatMap((step) => (step.kind === "said" ? step.text : []));
    const skills = this.parts.memory.skills.suggest(run.context, words.join("\n"), roomWithTools);
    return {
      steps: own,
      ...compaction.pastOf(run),
      notes: [
        ...notesOn(run.context, clock.now(), pending),
        ...speaking.notesFor(run.context),
        ...skills.notes,
      ],
      instructions: run.context.instructions,
      imageOf,
      offer: (calls, cut) =>
        toolbox.offer(contextAfter(run.context, own), calls, [
          ...skills.sets,
          ...toolbox.setsToActWith(run.context.task?.tools ?? []),
          ...(cut ? [PAGING] : []),
          ...(pending.length > 0 ? [PENDING] : []),
        ]),
    };
  }

  /** An answer makes calls, is sent back by a watchdog rule or for a false claim, or ends the run. */
  #save(run: Run, own: readonly Step[], answer: ModelAnswer<FittedPrompt>, took: number): void {
    const { steps, transcripts, recording, replies, watchdog } = this.parts;
    const { text, calls, model, usage, thinking, prompt, switched } = answer;
    const { label } = prompt;
    const spent = this.#isSpent(run, own);
    const given = { kind: "answer", text, label, model, usage, took, switched } as const;
    const { tripped, notes } = watchdog.watch(run, given, spent);
    const saved = { ...given, tripped };
    if (calls.length > 0 || notes.length > 0) {
      const planned = calls.map((it) => toDo({ tool: it.name, arguments: it.arguments }, label));
      steps.add(run.id, { ...saved, thinking }, ...planned, ...notes);
      return;
    }
    const { rest, warning } = checkClaims(text, own, () => transcripts.record(run));
    const corrected = own.some((step) => step.kind === "note" && step.text === CORRECTION);
    if (warning && !corrected && !spent) {
      steps.add(run.id, saved, { kind: "note", text: CORRECTION, label: derive(CODE, [label]) });
      return;
    }
    steps.add(run.id, { ...saved, text: rest || "…", line: recording.add(run, rest, label) });
    replies.answer(run, rest, warning ?? remarkOn(answer));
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
  return stuck || steps.filter(isAnswer).filter(({ model }) => model !== CODE).length >= most;
}

function remarkOn(answer: ModelAnswer<FittedPrompt>): string | undefined {
  if (answer.text === "")
    return "I went round in circles and stopped without finishing. Try asking for one part at a time.";
  const { unseen, trimmed } = answer.prompt;
  if (trimmed)
    return "_I couldn't summarise the start of this conversation, so I answered without it. It's still stored, and I'll try again._";
  if (unseen > 0)
    return `_The model didn't see ${count(unseen, "image")}: it can't see, or has no room. OCR read no words instead, and \`reeve doctor\` says whether it is installed._`;
  return answer.cutOff ? "_The answer reached the model's length limit._" : undefined;
}
