/** Others write what a calendar holds, so reading it is done in slices, and has an allowance. */
import { setImmediate as breath } from "node:timers/promises";
import { Problem } from "../../core/problem.ts";

/** It yields wherever it may be interrupted. */
export type Work<Result> = Generator<void, Result>;

const SLICE_MS = 10;

/** Lets the rest of Reeve run between slices. */
export async function paced<Result>(work: Work<Result>, signal: AbortSignal): Promise<Result> {
  for (let since = performance.now(); ; ) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - since < SLICE_MS) continue;
    await breath();
    if (signal.aborted) throw new Problem("Reading the calendar was stopped.");
    since = performance.now();
  }
}

export function atOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Counts steps, each about the cost of looking at one day, and throws once they are used up. */
export type Spend = (steps: number) => void;

export function allowance(most: number, outer?: Spend): Spend {
  let left = most;
  return (steps) => {
    left -= steps;
    if (left < 0) throw new Problem("it has more repeats than I can work through");
    outer?.(steps);
  };
}
