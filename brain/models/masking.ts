import { isRecord } from "./arguments.ts";
import type { Message, Prompt, ToolSpec } from "./model.ts";

type Mask = (text: string) => string;

const STRINGS = new WeakMap<object, string>();

// Each string is masked on its own: in JSON, escaping could disguise a secret.
function maskValue(value: unknown, mask: Mask): unknown {
  if (typeof value === "string") return mask(value);
  if (Array.isArray(value)) return value.map((item) => maskValue(item, mask));
  return isRecord(value) ? maskRecord(value, mask) : value;
}

function maskRecord(record: Readonly<Record<string, unknown>>, mask: Mask) {
  const entries = Object.entries(record);
  return Object.fromEntries(entries.map(([key, value]) => [mask(key), maskValue(value, mask)]));
}

function maskMessage(message: Message, mask: Mask): Message {
  const text = mask(message.text);
  const isPlain = message.role !== "assistant" || (message.calls.length === 0 && !message.thinking);
  if (isPlain && text === message.text) return message;
  if (message.role !== "assistant") return { ...message, text };
  const calls = message.calls.map(({ arguments: given, ...call }) => ({
    ...call,
    arguments: typeof given === "string" ? mask(given) : maskRecord(given, mask),
  }));
  const thinking = message.thinking ? { thinking: mask(message.thinking) } : {};
  return { role: "assistant", text, calls, ...thinking };
}

/** A tool's parameters seldom hold a secret, and one look at all their strings shows it. */
function maskParameters(parameters: ToolSpec["parameters"], mask: Mask) {
  const strings = STRINGS.get(parameters) ?? stringsIn(parameters);
  STRINGS.set(parameters, strings);
  return mask(strings) === strings ? parameters : maskRecord(parameters, mask);
}

function stringsIn(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  return Object.entries(value).flat().map(stringsIn).join("\n");
}

export function maskPrompt({ messages, tools, localOnly }: Prompt, mask: Mask): Prompt {
  return {
    messages: messages.map((message) => maskMessage(message, mask)),
    tools: tools.map(({ name, description, parameters }) => ({
      name,
      description: mask(description),
      parameters: maskParameters(parameters, mask),
    })),
    localOnly,
  };
}
