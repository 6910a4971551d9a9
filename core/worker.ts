/**
 * Runs a function that may hang or balloon, under limits, and keeps nothing alive afterwards.
 * Its thread lives in a process of its own, because one large allocation at a thread's memory
 * limit aborts the whole process around it. This is not a security boundary.
 */
import { spawn } from "node:child_process";
import type { Clock } from "./clock.ts";
import { loaderFor } from "./modules.ts";

export interface WorkerParts {
  /** A module whose default export is the function. */
  readonly module: URL;
  readonly clock: Clock;
  readonly timeLimit: number;
  readonly megabytes: number;
  /** Further calls wait their turn, so that memory stays bounded. */
  readonly atOnce: number;
}

export type WorkerOutcome<Output> =
  | { readonly kind: "done"; readonly output: Output }
  | { readonly kind: "failed"; readonly error: unknown }
  | { readonly kind: "too slow" | "too large" | "stopped" };

/** Megabytes for Node itself and for buffers. */
const BESIDE_THE_HEAP = 256;

const THREAD = `
  const { parentPort, workerData: { href, loader, input } } = require("node:worker_threads");
  (async () => {
    if (loader) (await import(loader)).register();
    parentPort.postMessage(await (await import(href)).default(input));
  })();
`;

/**
 * Its main thread stays free to notice that Reeve has died, so it is never left spinning. It also
 * watches the whole process, since buffers count towards no heap limit.
 */
const HOST = `
  const { Worker } = require("node:worker_threads");
  process.on("disconnect", () => process.exit());
  process.on("message", ({ thread, workerData, resourceLimits }) => {
    const most = (resourceLimits.maxOldGenerationSizeMb + ${BESIDE_THE_HEAP}) * 2 ** 20;
    setInterval(() => process.memoryUsage.rss() > most && process.send({ kind: "too large" }), 50);
    new Worker(thread, { eval: true, execArgv: [], workerData, resourceLimits })
      .on("message", (output) => process.send({ kind: "done", output }))
      .on("error", (error) => process.send(
        error.code === "ERR_WORKER_OUT_OF_MEMORY"
          ? { kind: "too large" }
          : { kind: "failed", error: new Error(error.stack) },
      ));
  });
`;

export function inWorker<Input, Output>(
  parts: WorkerParts,
): (input: Input, signal: AbortSignal) => Promise<WorkerOutcome<Output>> {
  const inTurn = takingTurns(parts.atOnce);
  return async (input, signal) =>
    (await inTurn(signal, () => runOnce<Output>(parts, input, signal))) ?? { kind: "stopped" };
}

/** Work that is called off while it waits is never begun, and gives nothing. */
export function takingTurns(atOnce: number) {
  const waiting = new Set<() => void>();
  let running = 0;

  function turn(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        waiting.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      waiting.add(wake);
      signal.addEventListener("abort", wake);
    });
  }

  return async <Value>(signal: AbortSignal, work: () => Promise<Value>) => {
    while (running >= atOnce && !signal.aborted) await turn(signal);
    if (signal.aborted) return undefined;
    running++;
    try {
      return await work();
    } finally {
      running--;
      for (const wake of waiting) wake();
    }
  };
}

async function runOnce<Output>(
  { module: { href }, clock, timeLimit, megabytes }: WorkerParts,
  input: unknown,
  signal: AbortSignal,
): Promise<WorkerOutcome<Output>> {
  const loader = loaderFor(href);
  const host = spawn(process.execPath, ["--eval", HOST], {
    env: {},
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
  });
  let end: (outcome: WorkerOutcome<Output>) => void;
  const outcome = new Promise<WorkerOutcome<Output>>((resolve) => {
    end = resolve;
  });
  const stop = () => end({ kind: "stopped" });
  const fail = (error: unknown) => end({ kind: "failed", error });
  const cancelTimer = clock.after(timeLimit, () => end({ kind: "too slow" }));
  signal.addEventListener("abort", stop);
  host.on("message", (message) => end(message as WorkerOutcome<Output>));
  host.on("error", fail);
  host.on("exit", (status, killer) => {
    if (killer === "SIGABRT") end({ kind: "too large" });
    else fail(new Error(`The worker ended with ${killer ?? status}.`));
  });
  host.on("spawn", () => {
    const resourceLimits = { maxOldGenerationSizeMb: megabytes };
    host.send({ thread: THREAD, workerData: { href, loader, input }, resourceLimits });
  });
  try {
    return await outcome;
  } finally {
    cancelTimer();
    signal.removeEventListener("abort", stop);
    host.kill("SIGKILL");
  }
}
