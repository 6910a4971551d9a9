/** One site's browser. It starts when it is needed, serves one visit at a time, and closes when idle. */
import { join } from "node:path";
import { PageTrouble } from "../../core/chat-page.ts";
import { type Cancel, MINUTE } from "../../core/clock.ts";
import type { PageProfile } from "../../core/config-web-model.ts";
import { digestOf } from "../../core/digest.ts";
import type { HandedPage } from "../../core/handed-page.ts";
import { prose } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { LEASE_LIFE, LEFT_OPEN } from "../browser/broker.ts";
import { BrowserLost } from "../browser/driver.ts";
import { byHand } from "../browser/hand-over.ts";
import { photograph } from "../browser/looking.ts";
import { type StartingParts, startGuarded } from "../browser/starting.ts";
import type { BrowserThread } from "../browser/thread.ts";
import { outgoingShelf } from "../files/shelf.ts";
import type { GuardParts } from "../net/guard.ts";
import { isAt, reachOf } from "./reach.ts";
import type { Tab } from "./talk.ts";
import { pageAt, troubleAt } from "./troubles.ts";

/** After the owner's last touch, a sign-in that isn't finished is left alone for this long. */
const LEFT_ALONE = 5 * MINUTE;

export interface SiteParts extends Omit<StartingParts, "guard"> {
  readonly network: GuardParts;
}

export class Site {
  #browser: { thread: BrowserThread; tab: Tab; local: boolean } | undefined;
  #handed: { host: string; touchedAt?: number } | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #closing: Promise<unknown> = Promise.resolve();
  #cancelClosing: Cancel | undefined;
  #stopped = false;

  constructor(private readonly parts: SiteParts) {}

  /** If it ends at a sign-in or a CAPTCHA, the page waits for the owner. */
  visit<Result>(profile: PageProfile, signal: AbortSignal, work: (tab: Tab) => Promise<Result>) {
    const visited = this.#turn.then(async () => {
      signal.throwIfAborted();
      this.#cancelClosing?.();
      try {
        const tab = await this.#tab(profile);
        await this.#takeBack(tab, profile);
        return await work(tab);
      } catch (error) {
        throw await this.#explained(error, profile);
      } finally {
        this.#closeWhenIdle();
      }
    });
    this.#turn = visited.catch(() => {});
    return visited;
  }

  handOver(profile: PageProfile): Promise<void> {
    this.#handed = undefined;
    return this.visit(profile, new AbortController().signal, async (tab) => {
      tab.showing = undefined;
      await tab.open(profile.url);
      this.#handed = { host: new URL(profile.url).host };
    });
  }

  get handed(): HandedPage | undefined {
    const [handed, browser] = [this.#handed, this.#browser];
    if (!handed || !browser) return undefined;
    const { see, touch } = byHand(browser.tab.driver);
    return {
      task: `Reeve needs you to sign in, or answer a CAPTCHA, at ${handed.host}.`,
      ending: "You can leave once the page is ready for a message.",
      see,
      touch: async (given) => {
        handed.touchedAt = this.parts.clock.now();
        this.#closeWhenIdle();
        await touch(given);
      },
    };
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#close("Reeve is stopping.");
    await this.#turn;
    await this.#close("Reeve is stopping.");
  }

  async #tab(profile: PageProfile): Promise<Tab> {
    if (this.#browser?.local === profile.local) return this.#browser.tab;
    // A profile's folder is locked until its last browser has gone.
    await this.#close("The page's profile has changed.");
    if (this.#stopped) throw new Problem("Reeve is stopping.");
    const { home, network } = this.parts;
    const page = new URL(profile.url);
    let unreached: string | undefined;
    const thread = await startGuarded(
      {
        folder: join(home.root, "web-models", digestOf(page.origin).slice(0, 16)),
        chatOrigin: page.origin,
        onFailure(url, reason) {
          if (isAt(page, url)) unreached = reason;
        },
      },
      { ...this.parts, guard: reachOf(profile, network) },
      (why) => void this.#close(why),
    );
    async function open(address: string): Promise<void> {
      unreached = undefined;
      // Without TLS, the browser takes the proxy's refusal for the page.
      await thread.driver.open(address).catch((error: unknown) => {
        if (!unreached) throw error;
      });
      if (!unreached) return;
      throw new PageTrouble("offline", `${pageAt(profile)} can't be reached. ${prose(unreached)}`);
    }
    const tab = { driver: thread.driver, chat: thread.chat, open };
    this.#browser = { thread, tab, local: profile.local };
    return tab;
  }

  async #takeBack(tab: Tab, profile: PageProfile): Promise<void> {
    const touchedAt = this.#handed?.touchedAt;
    if (touchedAt !== undefined && this.parts.clock.now() - touchedAt < LEFT_ALONE) {
      const { shown = [] } = (await tab.chat.glance(profile)) ?? {};
      const isThrough = shown.includes("input") && !shown.some((it) => /login|captcha/.test(it));
      if (!isThrough) throw troubleAt(profile, "inUse");
    }
    if (this.#handed) tab.showing = undefined;
    this.#handed = undefined;
  }

  async #explained(error: unknown, profile: PageProfile): Promise<unknown> {
    const isBrowsers = error instanceof Problem || error instanceof BrowserLost;
    const trouble = isBrowsers
      ? new PageTrouble("changed", `${pageAt(profile)} can't be used. ${prose(error.message)}`)
      : error;
    if (!(trouble instanceof PageTrouble) || trouble.kind === "offline") return trouble;
    const driver = this.#browser?.tab.driver;
    // The owner may be typing a password there.
    if (!driver || this.#handed) return trouble;
    trouble.screenshot = await photograph(driver, outgoingShelf(this.parts)).catch(() => undefined);
    // One that failed to start would fail in the same way for as long as it was kept.
    if (isBrowsers) await this.#close(error.message);
    if (/login|captcha/.test(trouble.kind)) this.#handed = { host: new URL(profile.url).host };
    return trouble;
  }

  #closeWhenIdle(): void {
    this.#cancelClosing?.();
    if (!this.#browser) return;
    const life = this.#handed ? LEASE_LIFE : LEFT_OPEN;
    this.#cancelClosing = this.parts.clock.after(life, () => this.#close("It wasn't used."));
  }

  #close(why: string): Promise<unknown> {
    this.#cancelClosing?.();
    if (this.#browser) this.#closing = this.#browser.thread.close(why);
    this.#browser = undefined;
    this.#handed = undefined;
    return this.#closing;
  }
}
