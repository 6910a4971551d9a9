/**
 * An object that lives in a worker thread, so that no chat waits for it, and whose methods are called
 * from the main one. Only plain data goes in and out. A `Problem` keeps its words on the way.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, Worker } from "node:worker_threads";
import type { Clock } from "./clock.ts";
import type { Log } from "./log.ts";
import { loaderFor } from "./modules.ts";
import { messageOf, Problem } from "./problem.ts";

const ENTRY = `
  const { href, loader } = require("node:worker_threads").workerData;
  (async () => {
    if (loader) (await import(loader)).register();
    await import(href);
  })();
`;

interface Order {
  readonly id: number;
  readonly verb: string;
  readonly values: readonly unknown[];
}

type Report = { readonly id: number } & (
  | { readonly result: unknown }
  | { readonly problem: string }
  | { readonly fault: string }
);

interface ThreadParts {
  /** For the log, such as "the browser". */
  readonly name: string;
  /** It calls `obey`, and finds `data` in its `workerData`. */
  readonly module: URL;
  readonly data?: object;
  readonly env: NodeJS.ProcessEnv;
  readonly clock: Clock;
  readonly log: Log;
  /** For each call. A thread that takes longer is closed. */
  readonly timeLimit: number;
  /** For its object's `close`, by the real clock. */
  readonly grace: number;
  /** What a call fails with when nobody knows how much of it was done, and in which words. */
  readonly Lost: new (
    why: string,
  ) => Error;
  readonly words: Readonly<Record<"silent" | "died" | "failed", string>>;
  /** Hears of an end that nobody asked for. */
  onLost(why: string): void;
}

export class Thread {
  readonly #worker: Worker;
  readonly #exited: Promise<unknown>;
  readonly #waiting = new Map<number, (report: Report | Error) => void>();
  #orders = 0;
  #ended: { why: string; gone: Promise<unknown> } | undefined;

  constructor(private readonly parts: ThreadParts) {
    const { name, module, data, env, log, words } = parts;
    const workerData = { ...data, href: module.href, loader: loaderFor(module.href) };
    this.#worker = new Worker(ENTRY, { eval: true, execArgv: [], env, workerData })
      .on("message", (report: Report) => this.#waiting.get(report.id)?.(report))
      .on("error", (err) => log.error({ err }, `${name}'s thread failed`))
      .on("exit", () => this.#lose(words.died));
    this.#exited = new Promise((resolve) => this.#worker.once("exit", resolve));
  }

  async call(verb: string, values: readonly unknown[]): Promise<unknown> {
    const { name, clock, log, timeLimit, Lost, words } = this.parts;
    if (this.#ended) throw new Problem(this.#ended.why);
    const cancel = clock.after(timeLimit, () => this.#lose(words.silent));
    const report = await this.#send(verb, values).finally(cancel);
    if (report instanceof Error) throw report;
    if ("result" in report) return report.result;
    if ("problem" in report) throw new Problem(report.problem);
    log.warn({ verb, fault: report.fault.slice(0, 1000) }, `${name} failed`);
    throw new Lost(words.failed);
  }

  /** Whatever is under way, or asked later, fails with this reason. Resolves once it has gone. */
  async close(why: string): Promise<void> {
    if (!this.#ended) {
      for (const settle of this.#waiting.values()) settle(new this.parts.Lost(why));
      const late = sleep(this.parts.grace, undefined, { ref: false });
      const tidied = Promise.race([this.#send("close", []), this.#exited, late]);
      this.#ended = { why, gone: tidied.then(() => this.#worker.terminate()) };
    }
    await this.#ended.gone;
  }

  #lose(why: string): void {
    if (this.#ended) return;
    void this.close(why);
    this.parts.onLost(why);
  }

  #send(verb: string, values: readonly unknown[]): Promise<Report | Error> {
    const id = ++this.#orders;
    this.#worker.postMessage({ id, verb, values } satisfies Order);
    return new Promise<Report | Error>((resolve) => this.#waiting.set(id, resolve)).finally(() =>
      this.#waiting.delete(id),
    );
  }
}

/** The thread's own side. If its object can't be made, each call reports why. */
export function obey(making: Promise<{ close(): Promise<void> }>): void {
  making.catch(() => {});
  parentPort?.on("message", async ({ id, verb, values }: Order) => {
    const report = (outcome: Report) => parentPort?.postMessage(outcome);
    try {
      const object = await making;
      report({ id, result: await Reflect.apply(Reflect.get(object, verb), object, values) });
    } catch (error) {
      const words = messageOf(error);
      report(error instanceof Problem ? { id, problem: words } : { id, fault: words });
    }
  });
}
