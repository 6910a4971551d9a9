/** A model's answer makes calls, is sent back by a watchdog rule or for a false claim, or ends the run. */
import { CODE, derive } from "../../core/label.ts";
import { count } from "../../core/words.ts";
import type { ModelAnswer } from "../models/model.ts";
import { unfence } from "../prompt/fence.ts";
import type { FittedPrompt } from "../prompt/prompt.ts";
import type { Watchdog } from "../watchdog/watchdog.ts";
import { CORRECTION, checkClaims } from "./claims.ts";
import type { Recording } from "./recording.ts";
import type { Replies } from "./replies.ts";
import type { Run } from "./runs.ts";
import { note, type Step, type Steps, toDo } from "./steps.ts";
import type { Transcripts } from "./transcripts.ts";

const CALLS_PER_ANSWER = 10;

interface Answer extends ModelAnswer<FittedPrompt> {
  readonly took: number;
  /** The run has no step left, so this is its last word. */
  readonly spent: boolean;
}

export class Answers {
  constructor(
    private readonly parts: {
      steps: Steps;
      transcripts: Transcripts;
      recording: Recording;
      replies: Replies;
      watchdog: Watchdog;
    },
  ) {}

  /** Call it in a transaction. */
  save(run: Run, own: readonly Step[], answer: Answer): void {
    const { steps, transcripts, recording, replies, watchdog } = this.parts;
    const { model, usage, thinking, prompt, switched, took, spent } = answer;
    const { label } = prompt;
    const text = unfence(answer.text);
    const calls = spent ? [] : answer.calls.slice(0, CALLS_PER_ANSWER);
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
      steps.add(run.id, saved, note(CORRECTION, derive(CODE, [label])));
      return;
    }
    steps.add(run.id, { ...saved, text: rest || "…", line: recording.add(run, rest, label) });
    replies.answer(run, rest, warning ?? remarkOn({ ...answer, text }));
  }
}

function remarkOn(answer: Answer): string | undefined {
  if (answer.text === "")
    return "I went round in circles and stopped without finishing. Try asking for one part at a time.";
  const { unseen, trimmed } = answer.prompt;
  if (trimmed)
    return "_I couldn't summarise the start of this conversation, so I answered without it. It's still stored, and I'll try again._";
  if (unseen > 0)
    return `_The model didn't see ${count(unseen, "image")}: it can't see, or has no room. OCR read no words instead, and \`reeve doctor\` says whether it is installed._`;
  return answer.cutOff ? "_The answer reached the model's length limit._" : undefined;
}
