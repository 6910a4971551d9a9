/** Tells when a model has got stuck repeating itself. */

/** In characters. A repetition may be what was asked for, so the last model is borne with longer. */
export const REPETITION = { usual: 2000, lastModel: 32_000 };
const LEAST_REPEATS = 5;
const PROBE = 400;

/** Whether the last `length` characters are one stretch over and over. */
export function endsInLoop(text: string, length: number): boolean {
  if (text.length < length) return false;
  const tail = text.slice(-length);
  const period = length - PROBE - tail.lastIndexOf(tail.slice(-PROBE), length - PROBE - 1);
  return period * LEAST_REPEATS <= length && tail.endsWith(tail.slice(0, -period));
}
