/** The browser's thread. Playwright is loaded here and nowhere else. */
import { parentPort, workerData } from "node:worker_threads";
import { messageOf, Problem } from "../../core/problem.ts";
import { type ChatControls, chatControls } from "../chat-pages/controls.ts";
import type { Driver } from "./driver.ts";
import { type Launch, launch } from "./launch.ts";
import { steer } from "./steering.ts";
import { Tabs } from "./tabs.ts";

export interface Order {
  readonly id: number;
  readonly verb: keyof Driver | keyof ChatControls | "close";
  readonly values: readonly unknown[];
}

export type Report = { readonly id: number } & (
  | { readonly result: unknown }
  | { readonly problem: string }
  | { readonly fault: string }
);

const ready = launch(workerData.launch as Launch).then((browser) => {
  const tabs = new Tabs(browser.context);
  let closing = false;
  // In a thread, this ends the thread alone.
  browser.context.on("close", () => closing || process.exit(1));
  async function close(): Promise<void> {
    closing = true;
    if ("chromeUrl" in workerData.launch)
      await Promise.allSettled(tabs.all.map((tab) => tab.close()));
    await browser.close();
  }
  return { ...steer(tabs), ...chatControls(tabs), close };
});
// Each order reports a failed start.
ready.catch(() => {});

parentPort?.on("message", async ({ id, verb, values }: Order) => {
  const report = (outcome: Report) => parentPort?.postMessage(outcome);
  try {
    report({ id, result: await Reflect.apply((await ready)[verb], undefined, values) });
  } catch (error) {
    report(
      error instanceof Problem ? { id, problem: error.message } : { id, fault: messageOf(error) },
    );
  }
});
