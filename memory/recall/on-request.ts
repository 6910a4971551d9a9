/** What the `recall` tool finds: memories, notes and all past conversations, each with its citation. */
import { mayShow } from "../../core/channel.ts";
import { payerOf } from "../../core/payer.ts";
import type { RunContext } from "../../core/person.ts";
import { type Call, type Failure, failure, type Success } from "../../core/tool.ts";
import type { Fading } from "../memories/fading.ts";
import { topicsOf } from "../memories/likeness.ts";
import type { Kept, Memories } from "../memories/memories.ts";
import { scopesOf } from "../scope.ts";
import type { Hit, Index } from "../search/item.ts";
import type { Citing } from "./citing.ts";
import { type Piece, resultOf, SUSPENDED } from "./piece.ts";

const MEMORIES = 5;
const PASSAGES = 8;
const PASSAGE_TOKENS = 150;
/** Outside content exposes the run, so a stray word in common is not enough to bring it in. */
const WORTH_EXPOSURE = 0.25;
const BY_NUMBER = /^\[?(?:(?:shared )?memory #?|#)(\d{1,12})\]?$/i;
const SOURCE = { kind: "search of memory", name: "with text from others" };
const NOTHING = "Nothing found. Try other words, or say that you don't know.";

/** Texts that are read where they lie. It gives only what the run's audience may see. */
export type Lookup = (context: RunContext, topics: readonly string[]) => Piece[];

export async function recallOnRequest(
  parts: { index: Index; memories: Memories; fading: Fading; citing: Citing; lookups: Lookup[] },
  text: string,
  { run, context, label, said, signal }: Call,
): Promise<Success | Failure> {
  const { index, memories, fading, citing } = parts;
  if (context.unrecalled) return failure(SUSPENDED);
  const scopes = scopesOf(context);
  if (scopes.length === 0) return failure("No memory is kept for this person.");

  const localOnly = label.localOnly || context.private;
  const query = { text, scopes, localOnly, payer: payerOf(context, run) };
  const number = BY_NUMBER.exec(text)?.[1];
  const [remembered, others] = number
    ? [[], []]
    : await Promise.all([
        index.find({ ...query, kinds: ["memory"], limit: MEMORIES }, signal),
        index.find(
          { ...query, kinds: ["note", "message", "summary"], limit: PASSAGES + 1 },
          signal,
        ),
      ]);
  const worthwhile = (piece: Piece | undefined, match: number) =>
    piece && (!piece.source || match >= WORTH_EXPOSURE) ? [piece] : [];
  const cite = (memory: Kept | undefined, match: number) => {
    const pieces = worthwhile(memory && citing.memory(context.person, memory), match);
    if (memory && pieces.length > 0 && !context.private) fading.use(memory);
    return pieces;
  };
  const topics = topicsOf(text);
  const isRequest = ({ key }: Hit) => key === said.at(-1)?.line;
  const pieces = [
    ...cite(memories.within(scopes, Number(number ?? 0)), 1),
    ...remembered.flatMap(({ key, match }) => cite(memories.byKey(key), match)),
    ...others
      .filter((hit) => !isRequest(hit))
      .slice(0, PASSAGES)
      .flatMap((hit) =>
        worthwhile(citing.passage(context.person, hit, topics, PASSAGE_TOKENS), hit.match),
      ),
    ...(number ? [] : parts.lookups.flatMap((lookUp) => lookUp(context, topics))),
  ].filter((piece) => mayShow(context.address, piece.label));
  if (pieces.length === 0) return { ok: true, output: NOTHING };
  return resultOf([...new Set(pieces.map((piece) => piece.text))].join("\n"), pieces, SOURCE);
}
