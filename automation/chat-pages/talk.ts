/**
 * One visit to a chat page. Each step is checked by what the page then shows, and whatever the
 * profile doesn't explain ends the visit. A visit never sends twice. A page keeps real time, so the
 * waits here don't go by Reeve's clock.
 */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Bookmark, ChatPage, PageAnswer, Watch } from "../../core/chat-page.ts";
import { MINUTE, SECOND } from "../../core/clock.ts";
import type { PageProfile } from "../../core/config-web-model.ts";
import { digestOf } from "../../core/digest.ts";
import type { BrowserThread } from "../browser/thread.ts";
import type { Glance } from "./controls.ts";
import { type Cause, troubleAt } from "./troubles.ts";

const BETWEEN_GLANCES = 60;
const MAX_CONTINUES = 5;
const MAX_ANSWER = 200_000;
/** A page that counts the seconds in its answer never stands still, and never grows long. */
const LONGEST = 30 * MINUTE;
const SIGNS = ["captcha", "login", "limit", "error"] as const;

/** A site's browser, and what outlasts a visit to it. */
export interface Tab extends Pick<BrowserThread, "driver" | "chat"> {
  open(address: string): Promise<void>;
  /** The thread on show, if nothing has happened in it since its last answer. */
  showing?: string | undefined;
}

/** Editors turn line breaks into paragraphs, and drop what can't be shown. */
const bare = (text: string) => text.replace(/[\s\p{C}\ufffd]/gu, "");
const isIdle = ({ shown }: Glance) => shown.includes("input") && !shown.includes("busy");

export class Talk implements ChatPage {
  #place = { id: "", blank: "", answers: 0 };
  /** Whether the page has shown its `busy` control, and how often `continue` was pressed. */
  readonly seen = { busy: false, continued: 0 };

  constructor(
    private readonly tab: Tab,
    private readonly profile: PageProfile,
    private readonly watch: Watch,
  ) {}

  async begin(): Promise<void> {
    await this.open();
    await this.clear();
  }

  async open(): Promise<void> {
    this.tab.showing = undefined;
    await this.tab.open(this.profile.url);
    await this.#expect("input", ({ shown }) => shown.includes("input"));
  }

  async clear(): Promise<void> {
    if (this.profile.newChat) await this.#press("newChat");
    const { address } = await this.#expect("old", (now) => isIdle(now) && now.answers === 0);
    this.#place = { id: randomUUID(), blank: address, answers: 0 };
  }

  async resume(bookmark: Bookmark): Promise<boolean> {
    const { id, address, blank, answers, last } = bookmark;
    // Only a fresh load shows what was written in the thread from another browser.
    if (address !== blank) {
      this.tab.showing = undefined;
      await this.tab.open(address);
    } else if (this.tab.showing !== id) return false;
    const now = await this.#until((now) => isIdle(now) && now.answers >= answers);
    if (now?.answers !== answers) return false;
    this.#place = { id, blank, answers };
    const [text] = await this.tab.chat.read(this.profile, answers - 1);
    return digestOf(text) === last;
  }

  async ask(text: string): Promise<PageAnswer> {
    await this.enter(text);
    await this.submit();
    return this.answer();
  }

  async enter(text: string): Promise<void> {
    this.tab.showing = undefined;
    if (!(await this.tab.chat.fill(this.profile, text))) throw await this.#stuck("input");
    const whole = bare(text);
    const now = await this.#expect("entered", ({ typed }) => bare(typed) !== "");
    const typed = bare(now.typed);
    if (typed !== whole) throw this.#trouble(whole.startsWith(typed) ? "too-long" : "entered");
    // A page may bring an earlier thread back a moment after it has loaded.
    if (now.answers !== this.#place.answers) throw this.#trouble("old");
  }

  async submit(): Promise<void> {
    this.seen.busy = false;
    await this.#press("submit");
    // Some pages empty their input only when the answer is whole, or put a hint in it.
    await this.#expect(
      "sent",
      ({ typed, answers }) => bare(typed) === "" || this.seen.busy || answers > this.#place.answers,
    );
  }

  async answer(): Promise<PageAnswer> {
    const from = this.#place.answers;
    let now = await this.#finished(({ answers, words }) => answers > from && words.trim() !== "");
    let presses = 0;
    for (; now.shown.includes("continue") && presses < MAX_CONTINUES; presses++) {
      const before = now;
      await this.#press("continue");
      this.seen.continued++;
      now = await this.#finished((next) => next.words !== before.words);
    }
    const parts = await this.tab.chat.read(this.profile, from);
    if (parts.length > presses + 1) throw this.#trouble("several");
    this.#place = { ...this.#place, answers: from + parts.length };
    this.tab.showing = this.#place.id;
    return {
      text: parts.join("\n\n"),
      cutOff: now.shown.includes("continue"),
      bookmark: { ...this.#place, address: now.address, last: digestOf(parts.at(-1)) },
    };
  }

  /** Waits for an answer that `isNew`, on a page that is no longer busy and has stood still. */
  async #finished(isNew: (now: Glance) => boolean): Promise<Glance> {
    const { settle, patience } = this.profile;
    const end = performance.now() + Math.max(LONGEST, this.watch.silence * 2);
    let [state, since, growths] = ["", performance.now(), 0];
    for (; ; await sleep(BETWEEN_GLANCES)) {
      const now = await this.#glance();
      const busy = now?.shown.includes("busy") ?? false;
      const latest = digestOf(busy, now?.answers, now?.words);
      if (latest !== state) {
        [state, since] = [latest, performance.now()];
        if (now && isNew(now)) growths++;
      }
      const still = performance.now() - since;
      if ((now?.words.length ?? 0) > MAX_ANSWER || since > end) throw this.#trouble("endless");
      if (busy) {
        if (still > this.watch.silence) throw this.#trouble("stalled");
      } else if (!now || !isNew(now)) {
        if (still > patience * SECOND) throw await this.#stuck("answer");
      } else if (growths > 1 && !this.seen.busy) {
        // Without that control, a pause in the writing would pass for its end.
        throw this.#trouble("busy");
      } else if (still >= settle) return now;
    }
  }

  async #press(control: "submit" | "continue" | "newChat"): Promise<void> {
    this.watch.signal.throwIfAborted();
    if (!(await this.tab.chat.press(this.profile, control))) throw await this.#stuck(control);
  }

  async #glance(): Promise<Glance | undefined> {
    this.watch.signal.throwIfAborted();
    const now = await this.tab.chat.glance(this.profile);
    const sign = SIGNS.find((each) => now?.shown.includes(each));
    if (sign) throw this.#trouble(sign);
    this.seen.busy ||= now?.shown.includes("busy") ?? false;
    return now;
  }

  async #until(holds: (now: Glance) => boolean): Promise<Glance | undefined> {
    const end = performance.now() + this.profile.patience * SECOND;
    for (; ; await sleep(BETWEEN_GLANCES)) {
      const isLast = performance.now() > end;
      const now = await this.#glance();
      if (now && holds(now)) return now;
      if (isLast) return undefined;
    }
  }

  async #expect(otherwise: Cause, holds: (now: Glance) => boolean): Promise<Glance> {
    const now = await this.#until(holds);
    if (!now) throw await this.#stuck(otherwise);
    return now;
  }

  /** A sign-in or a CAPTCHA that the profile doesn't name is still the likeliest cause. */
  async #stuck(cause: Cause) {
    await this.#glance();
    const { hasCaptcha, asksPassword } = await this.tab.driver.look();
    return this.#trouble(hasCaptcha ? "captcha" : asksPassword ? "login" : cause);
  }

  #trouble(cause: Cause) {
    return troubleAt(this.profile, cause);
  }
}
