/** One scope's memories and notes, as the pieces that a lint reads. It changes nothing. */
import { setImmediate as nextTick } from "node:timers/promises";
import { digestOf } from "../../core/digest.ts";
import { derive, type Label } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { onSubjectOf } from "../memories/likeness.ts";
import type { Memory } from "../memory.ts";
import { titleOf } from "../notes/names.ts";
import { passagesOf } from "../notes/page.ts";
import type { Entry } from "../notes/pages.ts";
import { type Scope, SHARED } from "../scope.ts";

const NEIGHBOURS = 2;

/** A memory, or a passage of a note. */
export interface Piece {
  /** It changes with the text. */
  readonly key: string;
  /** Markdown that names its memory or note. */
  readonly place: string;
  readonly text: string;
  readonly label: Label;
  /** When a memory was worded. A note's lines have no date. */
  readonly at?: number;
}

/** A memory or a note. */
export interface Whole extends Piece {
  /** The same for two that say the same. */
  readonly gist: string;
  readonly entry?: Entry;
}

export interface Holdings {
  readonly wholes: readonly Whole[];
  readonly pieces: readonly Piece[];
  /** All that a link in this scope may lead to. */
  readonly reachable: readonly Entry[];
}

export async function holdingsOf({ memories, wiki }: Memory, scope: Scope): Promise<Holdings> {
  const wholes: Whole[] = memories.all(scope).map(({ number, text, label, at, gist }) => ({
    ...pieceOf(`memory ${number}`, text, label),
    at,
    // The "I" of a shared memory is its author.
    gist: `${label.author} ${gist}`,
  }));
  const pieces: Piece[] = [...wholes];
  const reachable = wiki.list([...new Set([scope, SHARED])]);
  for (const entry of reachable.filter((each) => each.scope === scope && !each.problem)) {
    await nextTick();
    try {
      const { text, label: own } = wiki.read(entry);
      const label = derive(own.author, [own, entry.label]);
      const place = `the note ${code(titleOf(entry))}`;
      wholes.push({ ...pieceOf(place, text, label), gist: digestOf(text.trim()), entry });
      pieces.push(...passagesOf(text).map((passage) => pieceOf(place, passage, label)));
    } catch (error) {
      // It has gone or broken since it was listed, which its keeper hears of anyway.
      if (!(error instanceof Problem)) throw error;
    }
  }
  return { wholes, pieces, reachable };
}

/** Finds the few others that are on a piece's subject, and so might contradict or repeat it. */
export function neighbours({ index }: Memory, scope: Scope, pieces: readonly Piece[]) {
  const byText = new Map(pieces.map((piece) => [piece.text, piece]));
  return ({ text }: Piece): Piece[] => {
    const isNear = onSubjectOf(text, 1 / 3);
    return index
      .byWords({ text, scopes: [scope], kinds: ["memory", "note"], limit: 4 * NEIGHBOURS })
      .filter((hit) => hit.text !== text && isNear(hit.text))
      .flatMap((hit) => byText.get(hit.text) ?? [])
      .slice(0, NEIGHBOURS);
  };
}

function pieceOf(place: string, text: string, label: Label): Piece {
  return { key: digestOf(place, text).slice(0, 16), place, text, label };
}
