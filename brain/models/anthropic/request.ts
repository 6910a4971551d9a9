/** A prompt as the Messages API takes it: two sides in turn, the person first and last, nothing blank. */
import type Anthropic from "@anthropic-ai/sdk";
import { argumentsToSend } from "../arguments.ts";
import { maskPrompt } from "../masking.ts";
import type { Message, Prompt } from "../model.ts";
import { type Block, markForCache, partContext, type Turn } from "./caching.ts";

type Request = Pick<Anthropic.MessageCreateParams, "system" | "messages" | "tools" | "tool_choice">;

const HALF_A_CHARACTER = /\p{Surrogate}/gu;

export function requestFor(given: Prompt): Request {
  // The API refuses a whole request for one emoji that was cut in two.
  const prompt = maskPrompt(given, (text) => text.replace(HALF_A_CHARACTER, "\ufffd"));
  const rules = prompt.messages.filter(({ role }) => role === "system");
  const system = textBlocks(rules.map(({ text }) => text));
  const messages = turnsOf(prompt.messages.filter(({ role }) => role !== "system"));
  markForCache(system, messages);
  return { ...(system.length > 0 && { system }), messages, ...toolsOf(prompt) };
}

function turnsOf(messages: readonly Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content = blocksOf(message);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  const filler = (): Turn => ({ role: "user", content: textBlocks(["…"]) });
  if (turns[0]?.role !== "user") turns.unshift(filler());
  if (turns.at(-1)?.role !== "user") turns.push(filler());
  return turns;
}

/** Thinking is never sent back: its signature holds only while all before it stays the same. */
function blocksOf(message: Message): Block[] {
  const { text } = message;
  if (message.role === "tool") {
    const content = text.trim() ? text : undefined;
    return [{ type: "tool_result", tool_use_id: portableId(message.callId), content }];
  }
  if (message.role === "assistant") {
    const calls = message.calls.map((call): Block => {
      const { id, name } = call;
      return { type: "tool_use", id: portableId(id), name, input: argumentsToSend(call) };
    });
    return [...textBlocks([text]), ...calls];
  }
  const images = ((message.role === "user" && message.images) || []).map(({ type, data }) => {
    const media_type = type as Anthropic.Base64ImageSource["media_type"];
    return { type: "image", source: { type: "base64", media_type, data } } as const;
  });
  return [...images, ...textBlocks(partContext(text))];
}

function textBlocks(texts: readonly string[]): Anthropic.TextBlockParam[] {
  return texts.filter((text) => text.trim()).map((text) => ({ type: "text", text }));
}

/** Another provider may have made it. */
function portableId(id: string): string {
  return id.replace(/[^\w-]/g, "_");
}

/** Not every server takes calls in a history with no tools, so their tools are named and forbidden. */
function toolsOf({ tools, messages }: Prompt): Pick<Request, "tools" | "tool_choice"> {
  const offered = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: { ...parameters, type: "object" as const },
  }));
  if (offered.length > 0) return { tools: offered };
  const used = new Set(messages.flatMap((each) => (each.role === "tool" ? each.name : [])));
  const named = [...used].map((name) => ({ name, input_schema: { type: "object" as const } }));
  return named.length > 0 ? { tools: named, tool_choice: { type: "none" } } : {};
}
