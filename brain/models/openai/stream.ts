/** Reads a chat completion stream, allowing for all that compatible servers leave out. */
import { z } from "zod";
import { blocked, endedEarly, malformed } from "../fault.ts";
import type { Piece } from "../provider.ts";

const text = z.string().nullish();

const fragment = z.object({
  index: z.number().nullish(),
  id: text,
  function: z.object({ name: text, arguments: z.unknown().optional() }).nullish(),
});

const delta = z.object({
  content: text,
  refusal: text,
  reasoning_content: text,
  reasoning: text,
  tool_calls: z.array(fragment).nullish(),
});

const chunk = z.object({
  model: text.catch(undefined),
  choices: z.array(z.object({ delta: delta.nullish(), finish_reason: text })).nullish(),
  usage: z
    .object({ prompt_tokens: z.number(), completion_tokens: z.number() })
    .optional()
    .catch(undefined),
});

interface GrowingCall {
  readonly index: number;
  readonly id: string | undefined;
  name: string;
  arguments: string;
}

function join(calls: GrowingCall[], part: z.output<typeof fragment>): void {
  const index = part.index ?? 0;
  const name = part.function?.name ?? "";
  const given = part.function?.arguments ?? "";
  const more = typeof given === "string" ? given : JSON.stringify(given);
  const last = calls.findLast((call) => call.index === index);
  // Some servers send every call whole, under the same index.
  const restarts = /\}\s*$/.test(last?.arguments ?? "") && more.startsWith("{");
  const isNext = name && last?.name && (part.id ? part.id !== last.id || restarts : restarts);
  if (!last || isNext) {
    calls.push({ index, id: part.id ?? undefined, name, arguments: more });
    return;
  }
  last.name ||= name;
  last.arguments += more;
}

/** `sawDone` tells whether the closing `[DONE]` came, which the SDK keeps to itself. */
export async function* piecesOf(
  stream: AsyncIterable<unknown>,
  sawDone: () => boolean,
): AsyncIterable<Piece> {
  const calls: GrowingCall[] = [];
  let reason: string | undefined;
  for await (const part of stream) {
    const { model, choices, usage } = chunk.parse(part);
    const { delta, finish_reason } = choices?.[0] ?? {};
    reason = finish_reason || reason;
    for (const each of delta?.tool_calls ?? []) join(calls, each);
    yield {
      model,
      text: delta?.content || delta?.refusal,
      thinking: delta?.reasoning_content || delta?.reasoning,
      usage: usage && { input: usage.prompt_tokens, output: usage.completion_tokens },
    };
  }
  if (reason === "content_filter") throw blocked();
  if (reason === "error" || !(reason || sawDone())) throw endedEarly();
  if (calls.some(({ name }) => !name)) throw malformed();
  yield { calls, cutOff: reason === "length" };
}
