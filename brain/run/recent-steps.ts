/**
 * The steps that recent prompts were made of, since each prompt reads nearly the same ones again.
 * It is only ever a copy of what is committed, and may be emptied at any time.
 */
import type { Step } from "./step.ts";

/** In characters, of which each step counts for at least `PER_STEP`. */
const ROOM = 1_000_000;
const PER_STEP = 500;

export class RecentSteps {
  readonly #byRun = new Map<number, readonly Step[]>();
  #taken = 0;

  of(run: number): readonly Step[] | undefined {
    return this.#byRun.get(run);
  }

  keep(run: number, steps: readonly Step[], characters: number): void {
    const size = characters + (steps.length + 1) * PER_STEP;
    if (size > ROOM) return;
    if (this.#taken + size > ROOM) this.dropAll();
    this.#byRun.set(run, steps);
    this.#taken += size;
  }

  drop(run: number): void {
    this.#byRun.delete(run);
  }

  dropAll(): void {
    this.#byRun.clear();
    this.#taken = 0;
  }
}
