/** Reads a Messages stream. Events and blocks of kinds that it doesn't know are passed over. */
import { z } from "zod";
import type { Tokens } from "../../budget/ledger.ts";
import { blocked, endedEarly, malformed } from "../fault.ts";
import type { Piece } from "../provider.ts";

const CUT_OFF = ["max_tokens", "model_context_window_exceeded", "pause_turn"];

const text = z.string().nullish();
const tokens = z.int().nonnegative().nullish();

const counts = z
  .object({
    input_tokens: tokens,
    output_tokens: tokens,
    cache_read_input_tokens: tokens,
    cache_creation_input_tokens: tokens,
  })
  .optional()
  .catch(undefined);
type Counts = z.output<typeof counts>;

const event = z.object({
  index: z.number().default(0),
  message: z.object({ usage: counts }).nullish(),
  content_block: z
    .object({ type: z.string(), text, id: text, name: text, input: z.unknown().optional() })
    .nullish(),
  delta: z.object({ text, thinking: text, partial_json: text, stop_reason: text }).nullish(),
  usage: counts,
});

export async function* piecesOf(stream: AsyncIterable<unknown>): AsyncIterable<Piece> {
  const calls = new Map<number, { id?: string; name: string; input: unknown; json: string }>();
  let first: Counts;
  let reason = "";
  for await (const part of stream) {
    const { index, message, content_block: block, delta, usage } = event.parse(part);
    first ??= message?.usage;
    reason = delta?.stop_reason || reason;
    if (block?.type === "tool_use") {
      const { id, name, input } = block;
      if (!name) throw malformed();
      calls.set(index, { id: id ?? undefined, name, input, json: "" });
    }
    const call = calls.get(index);
    if (call) call.json += delta?.partial_json ?? "";
    yield {
      text: block?.text || delta?.text,
      thinking: delta?.thinking,
      usage: usage && usageOf(first, usage),
    };
  }
  if (reason === "refusal") throw blocked();
  if (!reason || reason.endsWith("_failed")) throw endedEarly();
  const cutOff = CUT_OFF.includes(reason);
  // A call opens with empty arguments, which must not pass for those of one that was cut off.
  const made = [...calls.values()].map(({ id, name, input, json }) => ({
    id,
    name,
    arguments: json || cutOff ? json : input,
  }));
  yield { calls: made, cutOff };
}

/** The API counts cached tokens apart from the input, and need not repeat at the end what it said first. */
function usageOf(first: Counts, last: NonNullable<Counts>): Tokens {
  const count = (key: keyof typeof last) => last[key] ?? first?.[key] ?? 0;
  const read = count("cache_read_input_tokens");
  const written = count("cache_creation_input_tokens");
  return {
    input: count("input_tokens") + read + written,
    output: count("output_tokens"),
    ...(read + written > 0 && { cache: { read, written } }),
  };
}
