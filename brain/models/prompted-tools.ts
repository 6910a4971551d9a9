/** Tools for a model that has none of its own: described in the prompt, and called in JSON. */
import { type Clock, HOUR } from "../../core/clock.ts";
import type { ModelConfig } from "../../core/config-schema.ts";
import { tokensIn } from "../../core/tokens.ts";
import { alternate } from "../prompt/messages.ts";
import { argumentsToSend, isRecord, readJson } from "./arguments.ts";
import type { Message, Prompt } from "./model.ts";
import type { Reading } from "./printed-calls.ts";
import type { RawCall, ServedModel } from "./provider.ts";

const PROTOCOL = `To call a tool, answer with only this JSON, and then stop:
{"tool": "its name", "arguments": {"key": "value"}}
Its result comes back in <tool_response> tags. Never write one yourself. If you need no tool, answer in plain words.
The tools:`;
const CORRECTION =
  'Your last answer could not be read. Write one valid {"tool": …, "arguments": {…}}, or plain words.';
/** The tags around each result take a little more than a message of its own does. */
const TAG_SHARE = 0.03;
const FAILURES_IN_A_ROW = 3;
/** A server may be restarted with tools, and one hard request may have been the model's undoing. */
const SPELL = HOUR;
const BEGINS_A_CALL = /^\s*(?:```\w*\s*)?(?:<tool_call>|\{\s*["']?tool["']?\s*:)/;
const WRAPPING = /^\s*(?:```\w*\s*)?(?:<tool_call>)?|(?:<\/tool_call>)?(?:\s{0,9}```)?$/g;
const TOOL_NAME = /^[\w-]{1,64}$/;

export type Way = "native" | "prompt" | "none";

/** How a model is given tools. Each way that fails leads to the next. */
export class ToolUse {
  #refusedUntil = 0;
  #unableUntil = 0;
  #failures = 0;

  constructor(
    private readonly configured: ModelConfig["tools"],
    private readonly clock: Clock,
  ) {}

  way({ tools }: ServedModel): Way {
    const now = this.clock.now();
    if (now < this.#unableUntil) return "none";
    return this.configured ?? (tools && now >= this.#refusedUntil ? "native" : "prompt");
  }

  refused(): void {
    this.#refusedUntil = this.clock.now() + SPELL;
  }

  managed(): void {
    this.#failures = 0;
  }

  /** Once for each request in which it wrote no call that could be read, even when corrected. */
  failed(): void {
    if (++this.#failures < FAILURES_IN_A_ROW) return;
    this.#failures = 0;
    this.#unableUntil = this.clock.now() + SPELL;
  }
}

/** The tools' own descriptions are counted by whoever fits the prompt. */
export function roomBesideProtocol(room: number): number {
  return Math.floor(room * (1 - TAG_SHARE)) - tokensIn(PROTOCOL + CORRECTION);
}

export function beginsACall(text: string): boolean {
  return BEGINS_A_CALL.test(text);
}

/**
 * Reads an answer that begins like a call, though none was found in it. A call of a tool that doesn't
 * exist is still a call, whose result says so. Undefined for JSON that only has a key named "tool".
 */
export function callMeant(
  text: string,
  { isTool, isQuoted, state }: Reading,
): RawCall | "garbled" | undefined {
  const json = text.replace(WRAPPING, "");
  if (!beginsACall(text) || isQuoted?.(json)) return undefined;
  const value = readJson(json, state === "cut-off");
  const { tool: name, arguments: given, ...beside } = isRecord(value) ? value : {};
  const isCall = typeof name === "string" && (given !== undefined || isTool(name));
  if (isCall && TOOL_NAME.test(name)) return { name, arguments: given ?? beside };
  return given === undefined && readJson(json, true) !== undefined ? undefined : "garbled";
}

/** The same prompt in system, user and assistant text alone. */
export function inPlainText({ messages, tools, localOnly }: Prompt, correcting: boolean): Prompt {
  const text = [PROTOCOL, ...tools.map((tool) => JSON.stringify(tool))].join("\n");
  const protocol: Message[] = tools.length > 0 ? [{ role: "system", text }] : [];
  const rules = messages.filter(({ role }) => role === "system");
  const talk = messages.filter(({ role }) => role !== "system").map(plain);
  if (correcting) talk.push({ role: "user", text: CORRECTION });
  return { messages: alternate([...rules, ...protocol, ...talk]), tools: [], localOnly };
}

// Outside content is fenced already, and has lost any tag that could pass for these.
function plain(message: Message): Message {
  if (message.role === "tool") {
    const text = `<tool_response name="${message.name}">\n${message.text}\n</tool_response>`;
    return { role: "user", text };
  }
  if (message.role !== "assistant") return message;
  const calls = message.calls.map((call) =>
    JSON.stringify({ tool: call.name, arguments: argumentsToSend(call) }),
  );
  const text = [message.text, ...calls].filter(Boolean).join("\n");
  return { role: "assistant", text, calls: [] };
}
