/**
 * Summarises a conversation's older turns when it nears the window. They leave the prompt in the
 * transaction that stores their summary, and the transcript is never touched.
 */
import { randomUUID } from "node:crypto";
import type { Clock } from "../../core/clock.ts";
import { CODE, trusted } from "../../core/label.ts";
import type { Log } from "../../core/log.ts";
import type { Store } from "../../core/store.ts";
import { wantOf } from "../models/choices.ts";
import { USELESS } from "../models/fault.ts";
import type {
  ModelAnswer,
  ModelFault,
  ModelRequest,
  ModelResult,
  Models,
} from "../models/model.ts";
import { unfence } from "../prompt/fence.ts";
import type { FittedPrompt, Material } from "../prompt/prompt.ts";
import type { Conversations } from "../run/conversations.ts";
import { forAnyReader, recordedIn } from "../run/recording.ts";
import type { Run } from "../run/runs.ts";
import type { Shift } from "../run/shift.ts";
import type { Steps } from "../run/steps.ts";
import { linesIn, type Transcripts } from "../run/transcripts.ts";
import type { Summaries } from "./summaries.ts";
import { type SummaryPrompt, summaryPrompt } from "./summary-prompt.ts";

/** Waiting would not mend these. */
const LASTING: readonly ModelFault[] = ["rejected", "overflow", ...USELESS];

export class Compaction {
  /** Where a summary failed, and whether turns were by then left out for want of it. */
  readonly #failed = new WeakMap<Shift, { trimmed: boolean }>();

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      log: Log;
      models: Models;
      steps: Steps;
      conversations: Conversations;
      transcripts: Transcripts;
      summaries: Summaries;
    },
  ) {}

  pastOf(run: Run): Pick<Material, "earlier" | "summarised"> {
    const { conversations, transcripts, summaries } = this.parts;
    return {
      earlier: transcripts.earlierTurns(run),
      summarised: summaries.of(conversations.tokenOf(run.conversation) ?? ""),
    };
  }

  /**
   * Calls the model. Only fitting the prompt shows whether a summary has to come first. If so, the
   * call is spent on that, and nothing is returned unless the run should wait for the model.
   */
  async call(
    shift: Shift,
    request: ModelRequest<FittedPrompt>,
  ): Promise<ModelResult<FittedPrompt> | undefined> {
    const { clock, log, models, conversations, summaries } = this.parts;
    const token = conversations.tokenOf(shift.run.conversation);
    const began = clock.now();
    let crowded: FittedPrompt | undefined;
    const result = await models.call<FittedPrompt | SummaryPrompt>({
      ...request,
      ...wantOf(shift.run.context, conversations.settings(shift.run.conversation).model),
      thread: token,
      fit: (profile) => {
        const prompt = request.fit(profile);
        crowded = token && this.#isDue(shift, prompt) ? prompt : undefined;
        if (!token || !crowded) return prompt;
        shift.progress.using("Summarising our earlier messages");
        return summaryPrompt(summaries.of(token).latest, prompt.surplus, profile);
      },
      onText: (text) => crowded || request.onText?.(text),
    });
    if (shift.signal.aborted) return undefined;
    if (result.ok) {
      const { prompt } = result;
      if (!("covers" in prompt)) return { ...result, prompt };
      if (this.#store(shift.run, { ...result, prompt }, clock.now() - began)) return undefined;
    } else if (
      !crowded ||
      result.shortfall ||
      (crowded.trimmed && !LASTING.includes(result.fault))
    ) {
      return result;
    }
    log.warn({ run: shift.run.id }, "a conversation could not be summarised");
    this.#failed.set(shift, { trimmed: crowded?.trimmed === true });
    return undefined;
  }

  /** After a failure, it is tried again in the same run only to keep turns from being left out. */
  #isDue(shift: Shift, { surplus, trimmed }: FittedPrompt): boolean {
    const failed = this.#failed.get(shift);
    return surplus.length > 0 && (!failed || (trimmed && !failed.trimmed));
  }

  /** False if the answer is no summary. One that went stale while it was written is asked anew. */
  #store(run: Run, answer: ModelAnswer<SummaryPrompt>, took: number): boolean {
    const { store, clock, steps, conversations, transcripts, summaries } = this.parts;
    const { model, usage, cutOff, calls, prompt } = answer;
    const { covers, parent, label } = prompt;
    const text = unfence(answer.text);
    const conversation = conversations.tokenOf(run.conversation);
    if (!text || cutOff || calls.length > 0 || !conversation) return false;
    const read = covers.flatMap((turn) => turn.steps);
    const unrecorded =
      parent?.scope === null || read.some(({ kind, line }) => kind === "said" && !line);
    const summary = {
      key: randomUUID(),
      conversation,
      scope: (!unrecorded && recordedIn(run.context)) || null,
      parent: parent?.key ?? null,
      text,
      label: forAnyReader(run.context, label),
      at: clock.now(),
    };
    store.transaction(() => {
      const id = summaries.add(summary, linesIn(read));
      if (id === undefined) return;
      transcripts.cover(run.conversation, covers.at(-1)?.lastStep ?? 0, id);
      steps.add(run.id, { kind: "summary", text: "", label: trusted(CODE), model, usage, took });
    });
    return true;
  }
}
