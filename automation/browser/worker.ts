/** The browser's thread. Playwright is loaded here and nowhere else. */
import { workerData } from "node:worker_threads";
import { obey } from "../../core/thread.ts";
import { chatControls } from "../chat-pages/controls.ts";
import { type Launch, launch } from "./launch.ts";
import { steer } from "./steering.ts";
import { Tabs } from "./tabs.ts";

async function open(how: Launch) {
  const browser = await launch(how);
  const tabs = new Tabs(browser.context);
  let closing = false;
  // In a thread, this ends the thread alone.
  browser.context.on("close", () => closing || process.exit(1));
  async function close(): Promise<void> {
    closing = true;
    if ("chromeUrl" in how) await Promise.allSettled(tabs.all.map((tab) => tab.close()));
    await browser.close();
  }
  return { ...steer(tabs), ...chatControls(tabs), close };
}

obey(open(workerData.launch));
