/** The driver in a worker thread, so that no chat waits for it. A thread that is lost is replaced. */
import { type Clock, SECOND } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import { moduleBeside } from "../../core/modules.ts";
import { Problem } from "../../core/problem.ts";
import { Thread } from "../../core/thread.ts";
import { span } from "../../core/words.ts";
import type { Driver } from "./driver.ts";

export const TIME_LIMIT = 45 * SECOND;
/** For a thread to tidy up. One that is too busy to hear of its end is not sending input either. */
const GRACE = 300;

const IN_DOUBT = "The step may be partly done, so read the window before going on.";
const WORDS = {
  silent: `The desktop didn't answer for ${span(TIME_LIMIT)}. ${IN_DOUBT}`,
  died: `The desktop's worker stopped unexpectedly. ${IN_DOUBT}`,
  failed: `The desktop failed at that: see Reeve's log. ${IN_DOUBT}`,
};

/** The driver's thread went wrong, as opposed to the thing asked of it. */
export class DriverLost extends Problem {}

export class DriverThread {
  readonly driver = new Proxy({} as Driver, {
    get:
      (_, verb: keyof Driver) =>
      (...values: unknown[]) =>
        this.#call(verb, values),
  });
  #thread: Thread | undefined;
  #ending: Promise<unknown> = Promise.resolve();
  #closed: string | undefined;

  constructor(
    private readonly parts: {
      env: NodeJS.ProcessEnv;
      clock: Clock;
      log: Log;
      /** Runs after each thread has gone, and before the next one starts. */
      afterEach(): Promise<unknown>;
    },
  ) {}

  /** Whatever is under way, or asked later, fails with this reason. */
  async close(why: string): Promise<void> {
    this.#closed ??= why;
    this.#end(why);
    await this.#ending;
  }

  async #call(verb: keyof Driver, values: unknown[]): Promise<unknown> {
    await this.#ending;
    if (this.#closed) throw new DriverLost(this.#closed);
    this.#thread ??= new Thread({
      ...this.parts,
      name: "the desktop",
      module: moduleBeside(import.meta.url, "worker"),
      ...{ timeLimit: TIME_LIMIT, grace: GRACE, Lost: DriverLost, words: WORDS },
      onLost: (why) => this.#end(why),
    });
    return this.#thread.call(verb, values);
  }

  #end(why: string): void {
    if (this.#thread) this.#ending = this.#thread.close(why).then(this.parts.afterEach);
    this.#thread = undefined;
  }
}
