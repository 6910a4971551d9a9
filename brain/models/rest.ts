/** A model that fails is passed over for a while. No timer runs: the next call after that tries it. */
import { type Clock, HOUR, MINUTE, SECOND } from "../../core/clock.ts";
import type { ModelFailure, ModelFault } from "./model.ts";

const FIRST = 30 * SECOND;
const LONGEST = 10 * MINUTE;
/** These say nothing of how the model will take the next prompt. */
const HARMLESS: readonly ModelFault[] = ["cancelled", "overflow", "images", "tools"];
/** One of these may be the prompt's doing, so it takes a second in a row. */
const DOUBTFUL: readonly ModelFault[] = ["empty", "cut-off", "looping", "rejected"];

export class Rest {
  #last: ModelFailure | undefined;
  #spells = 0;
  #until = 0;

  constructor(private readonly clock: Clock) {}

  /** Why it rests, if it does. */
  get cause(): ModelFailure | undefined {
    return this.clock.now() < this.#until ? this.#last : undefined;
  }

  /** Why it may not even be asked: its server named a delay, of which this much is left. */
  get refusal(): ModelFailure | undefined {
    const { cause } = this;
    if (cause?.retryAfter === undefined) return undefined;
    return { ...cause, retryAfter: this.#until - this.clock.now() };
  }

  /** Unless it has answered since. */
  get lastFailure(): ModelFailure | undefined {
    return this.#last;
  }

  after(failure: ModelFailure): void {
    if (HARMLESS.includes(failure.fault)) return;
    const { retryAfter } = failure;
    if (retryAfter === undefined && this.refusal) return;
    const isExcused = !this.#last && DOUBTFUL.includes(failure.fault);
    // Calls that fail side by side, or while it rests, are one spell.
    const isNew = !this.cause;
    this.#last = failure;
    if (retryAfter === undefined && (isExcused || !isNew)) return;
    const usual = Math.min(FIRST * 2 ** this.#spells++, LONGEST);
    this.#until = this.clock.now() + Math.min(retryAfter ?? usual, HOUR);
  }

  end(): void {
    this.#last = undefined;
    this.#spells = 0;
    this.#until = 0;
  }
}
