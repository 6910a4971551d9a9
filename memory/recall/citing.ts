/** Puts what search found into words for a model, with where it came from and when. */
import type { Services } from "../../core/feature.ts";
import type { Person } from "../../core/person.ts";
import { within } from "../../core/tokens.ts";
import { dayWords, shorten } from "../../core/words.ts";
import { foundIn } from "../memories/likeness.ts";
import type { Kept } from "../memories/memories.ts";
import { sentencesOf } from "../memories/own-words.ts";
import type { Traces } from "../memories/traces.ts";
import { titleOf } from "../memories/views.ts";
import { SHARED } from "../scope.ts";
import type { Hit } from "../search/item.ts";
import { type Piece, pieceFor } from "./piece.ts";

const TITLE_LENGTH = 80;

export class Citing {
  constructor(private readonly parts: Pick<Services, "people"> & { traces: Traces }) {}

  memory(reader: Person, memory: Kept): Piece {
    const { number, scope, label, origin, text } = memory;
    const author = this.parts.people.get(label.author)?.name ?? "a former member";
    const citation = [
      titleOf(memory),
      scope === SHARED && `by ${author}`,
      origin !== "stated" && (origin === "outside" ? "from outside" : origin),
      citedDate(memory, reader),
    ];
    const cited = `[${citation.filter(Boolean).join(", ")}] ${text}`;
    return pieceFor(reader, memory, cited, { kind: "memory", name: String(number) });
  }

  /** The part of a message, note or summary that bears on the topics. Nothing if all of it is outdated. */
  passage(reader: Person, hit: Hit, topics: readonly string[], tokens: number): Piece | undefined {
    const text = hit.kind === "message" ? this.parts.traces.upToDate(hit) : hit.text;
    if (!text) return undefined;
    const title = shorten(hit.title, TITLE_LENGTH);
    const what = hit.kind === "message" ? `${title} said` : `${kindOf(hit)} ${title}`.trim();
    const cited = `[${what}, ${citedDate(hit, reader)}] ${excerpt(text, topics, tokens)}`;
    const kind = hit.kind === "message" ? "earlier message from" : hit.kind;
    return pieceFor(reader, hit, cited, { kind, name: title });
  }
}

export function kindOf({ kind, scope }: Pick<Hit, "kind" | "scope">): string {
  return scope === SHARED ? `shared ${kind}` : kind;
}

/** "2 Mar 2026" */
export function citedDate({ at }: { at: number }, { timezone }: Person): string {
  return dayWords(at, timezone).replace(/^\w+ /, "");
}

function excerpt(text: string, topics: readonly string[], tokens: number): string {
  if (within(text, tokens) === text) return text;
  const sentences = text.split("\n").flatMap(sentencesOf);
  const scores = sentences.map((sentence) => foundIn(sentence, topics).length);
  const best = scores.reduce((top, score, at) => (score > (scores[top] ?? 0) ? at : top), 0);
  const rest = sentences.slice(best).join(" ");
  const shown = within(rest, tokens);
  return `${best > 0 ? "… " : ""}${shown}${shown === rest ? "" : "…"}`;
}
