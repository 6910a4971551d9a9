/** A browser in a worker thread of its own, so that whatever a page does, no chat waits for it. */
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { type Clock, SECOND } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import { loaderFor, moduleBeside } from "../../core/modules.ts";
import { Problem } from "../../core/problem.ts";
import { span } from "../../core/words.ts";
import type { ChatControls } from "../chat-pages/controls.ts";
import { BrowserLost, type Driver } from "./driver.ts";
import type { Launch } from "./launch.ts";
import type { Order, Report } from "./worker.ts";

export const TIME_LIMIT = 45 * SECOND;
/** For the browser to go. It also goes when the thread's pipe to it closes. */
const GRACE = 3 * SECOND;
/** A sign-in is lost if the browser is cut off before it has written its cookies. */
const GRACE_TO_SAVE = 8 * SECOND;
const DIED = "The browser stopped unexpectedly.";

const ENTRY = `
  const { href, loader } = require("node:worker_threads").workerData;
  (async () => {
    if (loader) (await import(loader)).register();
    await import(href);
  })();
`;

type Verbs = Driver & ChatControls;

export interface Thread {
  readonly driver: Driver;
  readonly chat: ChatControls;
  /** Whatever is under way, or asked later, fails with this reason. */
  close(why: string): Promise<void>;
}

/** `onLost` hears of an end that nobody asked for. */
export function startThread(
  launch: Launch,
  { clock, log }: { clock: Clock; log: Log },
  onLost: (why: string) => void,
): Thread {
  const { href } = moduleBeside(import.meta.url, "worker");
  const workerData = { href, loader: loaderFor(href), launch };
  const env = "env" in launch ? launch.env : {};
  const worker = new Worker(ENTRY, { eval: true, execArgv: [], env, workerData });
  const waiting = new Map<number, (report: Report | BrowserLost) => void>();
  const grace = "folder" in launch && launch.folder ? GRACE_TO_SAVE : GRACE;
  let orders = 0;
  let ended: { why: string; done: Promise<void> } | undefined;

  function send(verb: Order["verb"], values: readonly unknown[]): Promise<Report | BrowserLost> {
    const id = ++orders;
    worker.postMessage({ id, verb, values } satisfies Order);
    return new Promise<Report | BrowserLost>((resolve) => waiting.set(id, resolve)).finally(() =>
      waiting.delete(id),
    );
  }

  function close(why: string): Promise<void> {
    for (const settle of ended ? [] : waiting.values()) settle(new BrowserLost(why));
    ended ??= {
      why,
      done: Promise.race([send("close", []), exited, sleep(grace, undefined, { ref: false })])
        .then(() => worker.terminate())
        .then(() => {}),
    };
    return ended.done;
  }

  function lose(why: string): void {
    if (ended) return;
    void close(why);
    onLost(why);
  }

  const exited = new Promise((resolve) => worker.once("exit", resolve)).then(() => lose(DIED));
  worker.on("message", (report: Report) => waiting.get(report.id)?.(report));
  worker.on("error", (err) => log.error({ err }, "the browser's thread failed"));

  const relay =
    <Verb extends keyof Verbs>(verb: Verb) =>
    async (...values: unknown[]): Promise<Awaited<ReturnType<Verbs[Verb]>>> => {
      if (ended) throw new Problem(ended.why);
      const cancel = clock.after(TIME_LIMIT, () =>
        lose(`The page didn't respond for ${span(TIME_LIMIT)}, so the browser was closed.`),
      );
      const report = await send(verb, values).finally(cancel);
      if (report instanceof BrowserLost) throw report;
      if ("result" in report) return report.result as Awaited<ReturnType<Verbs[Verb]>>;
      if ("problem" in report) throw new Problem(report.problem);
      log.warn({ verb, fault: report.fault.slice(0, 1000) }, "the browser failed");
      throw new BrowserLost("The browser failed at that. The details are in Reeve's log.");
    };

  const driver: Driver = {
    ...{ open: relay("open"), look: relay("look"), inspect: relay("inspect") },
    ...{ find: relay("find"), check: relay("check"), act: relay("act") },
    ...{ scroll: relay("scroll"), tab: relay("tab"), address: relay("address") },
    ...{ screenshot: relay("screenshot"), touch: relay("touch") },
  };
  const chat: ChatControls = {
    ...{ glance: relay("glance"), fill: relay("fill") },
    ...{ press: relay("press"), read: relay("read") },
  };
  return { driver, chat, close };
}
