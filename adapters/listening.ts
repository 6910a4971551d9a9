/** The life of an adapter's receiving side: one loop at a time, and the health that it reports. */

import { setMaxListeners } from "node:events";
import type { Health, Inlet, MenuEntry } from "../core/channel.ts";
import type { Clock } from "../core/clock.ts";
import type { Log } from "../core/log.ts";

/** What every adapter for a chat service is given. */
export interface ServiceParts {
  readonly menu: readonly MenuEntry[];
  readonly clock: Clock;
  readonly log: Log;
}

/** What a receiving loop works with. It runs until the signal aborts. */
export interface Loop extends ServiceParts {
  readonly inlet: Inlet;
  readonly signal: AbortSignal;
  readonly report: (health: Health) => void;
}

export class Listening {
  #health: Health;
  #stopper = newStopper();
  #loop: Promise<unknown> = Promise.resolve();

  /** `service` is what the status names while connecting. */
  constructor(
    private readonly name: string,
    private readonly log: Log,
    private readonly service = name,
  ) {
    this.#health = this.#starting();
  }

  get health(): Health {
    return this.#health;
  }

  /** Aborts at the next start or stop. */
  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  /** The loop begins once the one before it has ended, since two at once would be rivals. */
  start(loop: (signal: AbortSignal) => Promise<unknown>): void {
    this.#interrupt(this.#starting());
    const { signal } = this;
    this.#loop = this.#loop.then(() => loop(signal));
  }

  async stop(): Promise<void> {
    this.#interrupt({ state: "down", detail: "Stopped." });
    await this.#loop;
  }

  readonly report = (next: Health): void => {
    if (next.detail !== this.#health.detail) {
      this.log[next.state === "down" ? "warn" : "info"](next, `${this.name} is ${next.state}`);
    }
    this.#health = next;
  };

  #starting(): Health {
    return { state: "starting", detail: `Connecting to ${this.service}.` };
  }

  #interrupt(next: Health): void {
    this.#stopper.abort();
    this.#stopper = newStopper();
    this.#health = next;
  }
}

function newStopper(): AbortController {
  const stopper = new AbortController();
  // Every request that is under way listens, and there may be one for each chat.
  setMaxListeners(0, stopper.signal);
  return stopper;
}
