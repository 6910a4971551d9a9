/** A chat request in the dialect that a server takes, learned from what it refuses. */
import type OpenAI from "openai";
import { argumentsToSend } from "../arguments.ts";
import type { Fault } from "../fault.ts";
import type { Message, Prompt } from "../model.ts";

/** Fields that some servers need and others refuse. Each can be done without. */
const OPTIONAL = [
  "max_tokens",
  "max_completion_tokens",
  "stream_options",
  "reasoning_content",
  // Those of a tool that has none.
  "parameters.properties",
] as const;
export type Field = (typeof OPTIONAL)[number];

/** The field that a refusal complains of, among those that are still being sent. */
export function refusedField({ kind, details }: Fault, left: ReadonlySet<Field>) {
  if (kind !== "rejected") return undefined;
  return OPTIONAL.find((field) => !left.has(field) && details.said?.includes(field));
}

export function requestFor(
  { messages, tools }: Prompt,
  model: string,
  longest: number,
  left: ReadonlySet<Field>,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const limit = (["max_tokens", "max_completion_tokens"] as const).find((key) => !left.has(key));
  const offered = tools.map(({ parameters, ...named }) => {
    const isBare = Object.keys(parameters.properties ?? {}).length === 0;
    const tool = isBare && left.has("parameters.properties") ? named : { ...named, parameters };
    return { type: "function" as const, function: tool };
  });
  return {
    model,
    messages: messages.map((message) => messageFor(message, left)),
    stream: true,
    ...(offered.length > 0 ? { tools: offered } : {}),
    ...(limit ? { [limit]: longest } : {}),
    ...(left.has("stream_options") ? {} : { stream_options: { include_usage: true } }),
  };
}

function messageFor(message: Message, left: ReadonlySet<Field>): OpenAI.ChatCompletionMessageParam {
  const content = message.text;
  if (message.role === "tool") return { role: "tool", content, tool_call_id: message.callId };
  if (message.role === "user" && message.images?.length) {
    const images = message.images.map(({ type, data }) => ({
      type: "image_url" as const,
      image_url: { url: `data:${type};base64,${data}` },
    }));
    // Some servers refuse an empty text part.
    return {
      role: "user",
      content: content ? [{ type: "text", text: content }, ...images] : images,
    };
  }
  if (message.role !== "assistant" || message.calls.length === 0) {
    return { role: message.role, content };
  }
  const { calls, thinking } = message;
  return {
    role: "assistant",
    content,
    tool_calls: calls.map((call) => ({
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: JSON.stringify(argumentsToSend(call)) },
    })),
    ...(thinking && !left.has("reasoning_content") ? { reasoning_content: thinking } : {}),
  };
}
