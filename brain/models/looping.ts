/** Tells when a model has got stuck repeating itself. Lengths are in characters. */

const SHORTEST = 2000;
const LONGEST = 32_000;
const LEAST_REPEATS = 5;
const PROBE = 400;
/** Fewer different letters make no words: an empty table, a row of zeros, a blank in base64. */
const LETTERS_IN_WORDS = 4;

/** Whether the last `length` characters are one stretch over and over. */
function repeats(text: string, length: number): boolean {
  if (text.length < length) return false;
  const tail = text.slice(-length);
  const period = length - PROBE - tail.lastIndexOf(tail.slice(-PROBE), length - PROBE - 1);
  return period * LEAST_REPEATS <= length && tail.endsWith(tail.slice(0, -period));
}

/** A sentence shows it soon, and a whole paragraph only over a longer stretch. */
export function endsInLoop(text: string): boolean {
  for (let length = SHORTEST; length <= LONGEST; length *= 2)
    if (repeats(text, length)) return true;
  return false;
}

/** Whether to stop a stream. A repetition may be what was asked for, so the last model is borne with. */
export function isStuck(text: string, isLast: boolean): boolean {
  const hasWords = new Set(text.slice(-SHORTEST).match(/\p{L}/gu)).size >= LETTERS_IN_WORDS;
  return hasWords && !isLast ? endsInLoop(text) : repeats(text, LONGEST);
}
