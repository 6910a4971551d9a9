/**
 * Someone who writes, waits for the answer and presses what they are shown. They never write a
 * message again, and press Retry on "outcome unknown" only if the action has not arrived.
 */
import { KINDS, tokensIn } from "./requests.ts";
import { owed, read } from "./tally.ts";

/** Discord and Slack tell a person that their press failed while Reeve is off, so they try again. */
const PRESS_AGAIN = 1000;
const REPLY_CODE = /^\W*(.+): (R-\d{8})$/gm;

export class Person {
  /** The requests of theirs to which they have not seen all that they are owed. */
  open = new Set();
  #got = new Set();
  #cards = new Map();
  #noticed = new Set();
  #messages;

  /** `drill` has `requests`, `arrivals()`, `life()`, `isKillDue()`, `count(what)` and `onPress()`. */
  constructor(user, channel, drill) {
    Object.assign(this, { user, channel, drill, name: user.name });
  }

  get awaited() {
    return [...this.open].filter(({ token }) => !this.#got.has(`answer ${token}`));
  }

  say(request) {
    this.open.add(request);
    this.user.say(KINDS[request.kind].words(request));
  }

  /** Reading a long chat is slow, so they do it anew only when something has happened there. */
  ping() {
    this.#messages = undefined;
  }

  /** Reads the chat, and acts on it. */
  look() {
    this.#messages ??= this.user.messages();
    for (const message of this.#messages) {
      const { is, tokens } = read(message.text) ?? {};
      if (is) for (const token of tokens) this.#got.add(`${is} ${token}`);
      else if (message.text.includes("/retry")) this.#retry(message);
      else this.#consider(message);
    }
    for (const request of this.open) {
      const isSettled = owed(request).every((what) => this.#got.has(`${what} ${request.token}`));
      if (isSettled) this.open.delete(request);
    }
  }

  #retry(notice) {
    if (this.#noticed.has(notice.id)) return;
    this.#noticed.add(notice.id);
    if (this.awaited.length === 0 || this.#isCopy(notice)) return;
    for (const request of this.awaited) request.toldToRetry = true;
    this.user.say("/retry", this.channel === "email" ? { replyTo: notice } : {});
  }

  #isCopy({ text }) {
    return text.includes("Possible repeat") && this.awaited.some((each) => each.toldToRetry);
  }

  #consider(message) {
    const buttons =
      this.channel === "email"
        ? [...message.text.matchAll(REPLY_CODE)].map(([, label, data]) => ({ label, data }))
        : message.buttons;
    if (buttons.length === 0) return;
    // Copies of a card have the same buttons.
    const key = buttons[0].data;
    if (!this.#cards.has(key)) this.#cards.set(key, { life: this.drill.life(), pressedAt: 0 });
    const card = this.#cards.get(key);
    if (card.taken || Date.now() - card.pressedAt < PRESS_AGAIN) return;
    const request = this.drill.requests.get(tokensIn(message.text)[0]);
    const restarted = this.drill.life() > card.life;
    const dawdles = request?.pressesAfterRestart ?? message.text.includes("has run out");
    if (dawdles && !restarted && this.drill.isKillDue()) return;

    if (!card.label) {
      card.label = this.#choose(message, buttons, request);
      this.drill.count(`Pressed: ${card.label}`);
      if (restarted) this.drill.count("Cards pressed after a restart");
    }
    card.pressedAt = Date.now();
    this.#press(message, buttons, card);
  }

  #choose({ text }, buttons, request) {
    const offers = (label) => buttons.some((button) => button.label === label);
    if (text.includes("Outcome unknown")) {
      return this.drill.arrivals().includes(request.token) ? "Leave it" : "Retry";
    }
    if (offers("Allow once")) {
      request.denied = request.denies;
      request.allowed = !request.denies;
      return request.denies ? "Deny" : "Allow once";
    }
    if (offers("Send it again")) return this.open.size > 0 ? "Send it again" : "I have it";
    if (!text.includes("set it aside")) return buttons[0].label;
    this.drill.count("Runs set aside after three kills");
    return "Retry";
  }

  async #press(message, buttons, card) {
    const { data } = buttons.find(({ label }) => label === card.label);
    if (this.channel === "email") {
      card.taken = true;
      await this.user.say(data, { replyTo: message });
      this.drill.onPress();
      return;
    }
    const answered = this.user.pressData(message, data);
    this.drill.onPress();
    if ((await answered) !== undefined) card.taken = true;
  }
}
