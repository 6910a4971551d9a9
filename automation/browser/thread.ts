/** A browser in a worker thread of its own, so that whatever a page does, no chat waits for it. */
import { type Clock, SECOND } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import { moduleBeside } from "../../core/modules.ts";
import { Thread } from "../../core/thread.ts";
import { span } from "../../core/words.ts";
import type { ChatControls } from "../chat-pages/controls.ts";
import { BrowserLost, type Driver } from "./driver.ts";
import type { Launch } from "./launch.ts";

export const TIME_LIMIT = 45 * SECOND;
/** For the browser to go. It also goes when the thread's pipe to it closes. */
const GRACE = 3 * SECOND;
/** A sign-in is lost if the browser is cut off before it has written its cookies. */
const GRACE_TO_SAVE = 8 * SECOND;

const WORDS = {
  silent: `The page didn't respond for ${span(TIME_LIMIT)}, so the browser was closed.`,
  died: "The browser stopped unexpectedly.",
  failed: "The browser failed at that. The details are in Reeve's log.",
};

type Verbs = Driver & ChatControls;

export interface BrowserThread {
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
): BrowserThread {
  const thread = new Thread({
    name: "the browser",
    module: moduleBeside(import.meta.url, "worker"),
    data: { launch },
    env: "env" in launch ? launch.env : {},
    grace: "folder" in launch && launch.folder ? GRACE_TO_SAVE : GRACE,
    ...{ clock, log, timeLimit: TIME_LIMIT, Lost: BrowserLost, words: WORDS, onLost },
  });
  const relay =
    <Verb extends keyof Verbs>(verb: Verb) =>
    (...values: unknown[]) =>
      thread.call(verb, values) as ReturnType<Verbs[Verb]>;

  const driver: Driver = {
    ...{ open: relay("open"), look: relay("look"), inspect: relay("inspect") },
    ...{ find: relay("find"), act: relay("act"), touch: relay("touch") },
    ...{ scroll: relay("scroll"), tab: relay("tab"), address: relay("address") },
    screenshot: relay("screenshot"),
  };
  const chat: ChatControls = {
    ...{ glance: relay("glance"), fill: relay("fill") },
    ...{ press: relay("press"), read: relay("read") },
  };
  return { driver, chat, close: (why) => thread.close(why) };
}
