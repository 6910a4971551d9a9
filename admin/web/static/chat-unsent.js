// @ts-check
/** Messages that Reeve has yet to store. They go in order, outlive a reload, and keep their ids. */
import { csrf, post, Refusal } from "./chat-line.js";
import { byId, element, fileChip, has, show } from "./chat-log.js";

/** @typedef {Extract<import("../../../core/web-chat.ts").FromPage, { type: "message" }> & { spokenAt?: number }} Message */

const RETRY = 2000;
/** Whoever signs in next in this tab has another key. */
const KEY = `unsent ${csrf}`;

/** @type {Message[]} */
let waiting = JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
let trouble = "";
let sending = false;

export function newId() {
  // `randomUUID` is missing from a page that is reached over plain HTTP.
  return `page.${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}

/**
 * @param {string} text
 * @param {Message["files"]} files
 * @param {Pick<Message, "spokenAt" | "heard">} [spoken] For a voice note.
 */
export function send(text, files = [], spoken) {
  waiting.push({ type: "message", id: newId(), text, files, ...spoken });
  flush();
}

/** Also takes off the list whatever has turned up in the conversation. */
export function drawUnsent() {
  waiting = waiting.filter(({ id }) => !has(id));
  const drawn = waiting.map(({ text, files }) =>
    element(
      "div",
      "message is-own",
      element("div", "prose", text),
      element("div", "files", ...files.map(fileChip)),
    ),
  );
  const why = waiting.length > 0 ? trouble : "";
  byId("unsent").replaceChildren(...drawn, element("p", "hint trouble", why));
  try {
    sessionStorage.setItem(KEY, JSON.stringify(waiting));
  } catch {
    // They are still sent, as long as the page stays open.
  }
}

export async function flush() {
  drawUnsent();
  const [next] = waiting;
  if (!next || sending) return;
  sending = true;
  try {
    // An age, since this device's clock may differ from Reeve's.
    const spokenAgo = next.spokenAt && Math.max(0, Date.now() - next.spokenAt);
    const { message } = await post("send", { ...next, spokenAgo });
    if (message && !has(message.id)) show(message);
    waiting = waiting.filter((each) => each !== next);
    trouble = "";
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.passing) {
      trouble = `Not sent yet. ${error.message} It goes as soon as it can.`;
      drawUnsent();
      await new Promise((resolve) => setTimeout(resolve, RETRY));
    } else {
      waiting = waiting.filter((each) => each !== next);
      const detail = { message: next, why: error.message };
      byId("composer").dispatchEvent(new CustomEvent("refused", { detail }));
    }
  } finally {
    sending = false;
  }
  flush();
}
