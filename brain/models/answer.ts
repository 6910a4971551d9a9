/** Gathers a provider's pieces into one answer, showing a person only what is meant for them. */
import { randomBytes } from "node:crypto";
import { isFenced } from "../prompt/fence.ts";
import { splitAnswer } from "./answer-text.ts";
import { readArguments } from "./arguments.ts";
import { Fault } from "./fault.ts";
import { endsInLoop, isStuck } from "./looping.ts";
import type { ModelAnswer, Prompt, ToolCall } from "./model.ts";
import { beginsACall, callMeant } from "./prompted-tools.ts";
import type { Piece, RawCall } from "./provider.ts";

interface Listener {
  readonly prompt: Prompt;
  isTool(name: string): boolean;
  readonly onText: ((text: string) => void) | undefined;
  /** The model's last answer began with thinking that no tag opened, so this one may too. */
  readonly startsThinking: boolean;
  /** The prompt told it to call tools in JSON. */
  readonly prompted?: boolean;
  readonly isLast?: boolean;
  alive(): void;
}

type Gathered = Omit<ModelAnswer, "ok" | "model" | "prompt"> & {
  readonly startedThinking: boolean;
  /** The text was meant as a call, but cannot be read as one. */
  readonly garbled: boolean;
};

// Each preview reads the whole text, so previews of a long one are spaced in proportion.
const PREVIEW_GROWTH = 1.005;
const LOOP_CHECK_EVERY = 250;

export async function gather(pieces: AsyncIterable<Piece>, listener: Listener): Promise<Gathered> {
  const { prompt, isTool, onText, startsThinking, prompted, isLast = false } = listener;
  const texts = prompt.messages.map(({ text }) => text);
  const isQuoted = (text: string) => isFenced(text, texts);
  const reading = { isTool, isQuoted, tools: prompt.tools };
  const made: RawCall[] = [];
  let raw = "";
  let thought = "";
  let cutOff = false;
  let usage: Piece["usage"];
  let previewed = 0;
  let checked = 0;

  for await (const piece of pieces) {
    listener.alive();
    // Only a stream that goes on is stopped: an answer that ends by itself was not stuck.
    if (
      (piece.text || piece.thinking) &&
      raw.length + thought.length >= checked + LOOP_CHECK_EVERY
    ) {
      checked = raw.length + thought.length;
      if (isStuck(raw, isLast) || isStuck(thought, isLast)) throw new Fault("looping");
    }
    raw += piece.text ?? "";
    thought += piece.thinking ?? "";
    made.push(...(piece.calls ?? []));
    cutOff ||= piece.cutOff ?? false;
    usage = piece.usage ?? usage;
    if (!onText || raw.length <= previewed * PREVIEW_GROWTH) continue;
    previewed = raw.length;
    const { text, unopened } = splitAnswer(raw, { ...reading, state: "streaming" });
    if ((unopened || !startsThinking) && !(prompted && beginsACall(text))) onText(text);
  }

  if (cutOff && (endsInLoop(raw) || endsInLoop(thought))) throw new Fault("looping");
  const ended = { ...reading, state: cutOff ? "cut-off" : "whole" } as const;
  const split = splitAnswer(raw, ended);
  const hasCalls = made.length + split.calls.length > 0;
  const meant = prompted && !hasCalls ? callMeant(split.text, ended) : undefined;
  if (typeof meant === "object") made.push(meant);
  // A call that was both made and printed is one call.
  const printed = split.calls.filter(({ name }) => !made.some((call) => call.name === name));
  const stillThinking = cutOff && startsThinking && !split.unopened;
  const thinking = [thought, split.thinking].filter(Boolean).join("\n");
  return {
    text: stillThinking || meant ? "" : split.text,
    calls: stillThinking ? [] : finishCalls([...made, ...printed], prompt, cutOff),
    cutOff,
    ...(thinking ? { thinking } : {}),
    ...(usage ? { usage } : {}),
    startedThinking: split.unopened || stillThinking,
    garbled: meant === "garbled",
  };
}

function finishCalls(calls: readonly RawCall[], prompt: Prompt, cutOff: boolean): ToolCall[] {
  const earlier = prompt.messages.flatMap((message) => ("calls" in message ? message.calls : []));
  const taken = new Set(earlier.map(({ id }) => id));
  return calls.map((call) => {
    const id = call.id && !taken.has(call.id) ? call.id : newId();
    taken.add(id);
    return { id, name: call.name, arguments: readArguments(call.arguments, cutOff) };
  });
}

/** Nine letters and digits, the only form that the strictest servers take. */
function newId(): string {
  return randomBytes(5).toString("hex").slice(1);
}
