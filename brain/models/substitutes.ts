/**
 * Some servers answer a name that they lack with whichever model is loaded. A different name in the
 * answer proves little, since it may be a snapshot's or a file's, and the name asked for a placeholder.
 */
import { code } from "../../core/markdown.ts";
import { shorten } from "../../core/words.ts";
import { Fault } from "./fault.ts";
import type { Piece, ServedModel } from "./provider.ts";

const FOLDER = /^.*[/\\]/;
/** As in "8b", but not the active part of a mixture, as in "a3b". */
const SIZE = /(?<![a-z\d])\d+(?:\.\d+)?b(?![a-z])/;
/** LM Studio numbers the copies of a model that it has loaded. */
const COPY = /:\d+$/;

function read(name: string) {
  const stem = name.toLowerCase().replace(FOLDER, "");
  return { stem, family: /[a-z]{3,}/.exec(stem)?.[0] ?? "", size: SIZE.exec(stem)?.[0] };
}

/** `others` is what a server lists that does not list the model asked for. */
export function isSubstitute(asked: string, answering: string, others: readonly string[]): boolean {
  if (!others.includes(answering) && !others.includes(answering.replace(COPY, ""))) return false;
  const [one, other] = [read(asked), read(answering)];
  const isKin = other.stem.includes(one.family) || one.stem.includes(other.family);
  if (one.size && other.size)
    return !isKin || Number.parseFloat(one.size) !== Number.parseFloat(other.size);
  // A server of one model takes any name for it, and a name with no number names no model.
  return !isKin && others.length > 1 && /\d/.test(one.stem);
}

export async function* refusingSubstitutes(
  { model, others = [] }: ServedModel,
  pieces: AsyncIterable<Piece>,
): AsyncIterable<Piece> {
  for await (const piece of pieces) {
    if (piece.model && isSubstitute(model, piece.model, others)) {
      const advice = `The server doesn't have ${code(model)}, and answered with ${code(shorten(piece.model, 100))} instead. Load the right model, correct \`model\` in config.yaml, or add \`alias: true\` there to take whichever answers.`;
      throw new Fault("missing", { advice });
    }
    yield piece;
  }
}
