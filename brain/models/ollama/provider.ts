/** Ollama's own API, the only one of its APIs in which a request can set the window. */
import { Ollama } from "ollama/browser";
import { z } from "zod";
import type { ModelConfig } from "../../../core/config-schema.ts";
import { argumentsToSend } from "../arguments.ts";
import { ALWAYS_THINKING, windowFor } from "../defaults.ts";
import { malformed } from "../fault.ts";
import { fetchFor } from "../http.ts";
import type { Message, Prompt } from "../model.ts";
import type { Access, Piece, Provider } from "../provider.ts";
import { choose, type Description, describe } from "./catalogue.ts";

const call = z.object({
  id: z.string().optional(),
  function: z.object({ name: z.string().min(1), arguments: z.unknown().optional() }),
});

const chunk = z.object({
  message: z
    .object({
      content: z.string().nullish(),
      thinking: z.string().nullish(),
      tool_calls: z.array(call).nullish(),
    })
    .optional(),
  done_reason: z.string().nullish(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
});

const embedded = z.object({
  embeddings: z.array(z.array(z.number())),
  prompt_eval_count: z.number().optional().catch(undefined),
});

export function createOllama(config: ModelConfig, host: string): Provider {
  const known = new Map<string, Description>();
  return {
    async find(access) {
      const client = new Ollama({ host, fetch: fetchFor(access) });
      const model = await (config.model ? describe(client, config.model) : choose(client, known));
      const window = windowFor(config, model.cloud, model.length);
      return {
        model: model.name,
        window,
        tools: model.capabilities.includes("tools"),
        vision: model.capabilities.includes("vision"),
        relayed: model.cloud,
        chat: (prompt, access) => chat(host, requestFor(prompt, model, window), access),
        async embed(input, access) {
          const client = new Ollama({ host, fetch: fetchFor(access) });
          const answer = await client.embed({ model: model.name, input, truncate: true });
          const { embeddings, prompt_eval_count } = embedded.parse(answer);
          return { vectors: embeddings, tokens: prompt_eval_count };
        },
      };
    },
  };
}

function requestFor({ messages, tools }: Prompt, model: Description, window: number) {
  const least = ALWAYS_THINKING.includes(model.family) ? ("low" as const) : false;
  return {
    model: model.name,
    messages: messages.map(messageFor),
    tools: tools.map((tool) => ({ type: "function", function: tool })),
    stream: true as const,
    options: { num_ctx: window },
    // Left on, these drop the start of a long prompt without a word.
    truncate: false,
    shift: false,
    ...(model.capabilities.includes("thinking") ? { think: least } : {}),
  };
}

function messageFor(message: Message) {
  const common = { role: message.role, content: message.text };
  if (message.role === "user" && message.images?.length) {
    return { ...common, images: message.images.map(({ data }) => data) };
  }
  if (message.role === "tool") {
    return { ...common, tool_call_id: message.callId, tool_name: message.name };
  }
  if (message.role !== "assistant" || message.calls.length === 0) return common;
  const tool_calls = message.calls.map((each) => ({
    id: each.id,
    function: { name: each.name, arguments: argumentsToSend(each) },
  }));
  return { ...common, tool_calls, thinking: message.thinking };
}

async function* chat(
  host: string,
  request: ReturnType<typeof requestFor>,
  access: Access,
): AsyncIterable<Piece> {
  // A client of its own, because the SDK can only cancel all of a client's calls at once.
  const client = new Ollama({ host, fetch: fetchFor(access, requireJson) });
  for await (const part of await client.chat(request)) {
    const { message, done_reason, prompt_eval_count, eval_count } = chunk.parse(part);
    const counted = prompt_eval_count !== undefined || eval_count !== undefined;
    yield {
      text: message?.content,
      thinking: message?.thinking,
      calls: message?.tool_calls?.map(({ id, function: { name, arguments: given } }) => ({
        id,
        name,
        arguments: given,
      })),
      cutOff: done_reason === "length",
      usage: counted ? { input: prompt_eval_count ?? 0, output: eval_count ?? 0 } : undefined,
    };
  }
}

// The SDK prints a line that it cannot read and goes on, which would leave a hole in the answer.
function requireJson(line: string): void {
  try {
    if (line.trim()) JSON.parse(line);
  } catch {
    throw malformed();
  }
}
