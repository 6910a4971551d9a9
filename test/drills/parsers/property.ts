/** Every property test takes its seed and its number of runs from here. */
import fc from "fast-check";
import { Problem } from "../../../core/problem.ts";
import { SEED, sized } from "../drill.ts";

const FULL_SIZE = 10;

/** The settings for `fc.assert`, whose failure gives the seed and the smallest input that fails. */
export const seeded = (short) => ({
  seed: SEED,
  numRuns: sized({ short, full: short * FULL_SIZE }),
});

/** For each input that the arbitraries give, the last argument neither throws nor rejects. */
export function always(...parts) {
  const check = parts.pop();
  const short = typeof parts[0] === "number" ? parts.shift() : 100;
  const property = fc.asyncProperty(...parts, async (...input) => void (await check(...input)));
  return () => fc.assert(property, seeded(short));
}

/** What `read` gives, or else its `Problem`. Any other error fails the test. */
export async function outcomeOf(read) {
  try {
    return { value: await read() };
  } catch (error) {
    if (!(error instanceof Problem) || !error.message.trim()) throw error;
    return { problem: error.message };
  }
}
