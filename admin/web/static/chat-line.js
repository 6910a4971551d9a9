// @ts-check
/** The page's line to Reeve: a stream that mends itself, and requests. */
/** @typedef {import("../../../core/web-chat.ts").ToPage} ToPage */

const RETRY = 2000;
/** Three heartbeats. A connection can die without a word, as when a phone changes network. */
const SILENCE = 45_000;
/** A tab that nobody looks at is not an open chat, and a browser has few connections to spare. */
const UNWATCHED = 30_000;

export const csrf = document.querySelector("meta[name=csrf]")?.getAttribute("content") ?? "";

export class Refusal extends Error {
  /** @param {string} words @param {boolean} passing It may work if it is sent again. */
  constructor(words, passing) {
    super(words);
    this.passing = passing;
  }
}

/**
 * @param {string} path
 * @param {Blob | import("../../../core/web-chat.ts").FromPage} content
 * @returns {Promise<import("../../../core/web-chat.ts").Receipt & { reference?: string }>}
 */
export async function post(path, content) {
  const isFile = content instanceof Blob;
  const response = await fetch(`/chat/${path}`, {
    method: "POST",
    headers: { "X-CSRF": csrf, "Content-Type": `application/${isFile ? "octet-stream" : "json"}` },
    body: isFile ? content : JSON.stringify(content),
    signal: isFile ? null : AbortSignal.timeout(SILENCE),
  }).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer) return answer;
  const status = response?.status ?? 0;
  if (status < 400 || status >= 500)
    throw new Refusal(answer?.error ?? "Reeve isn't answering.", true);
  const words = { 401: "You're signed out.", 403: "Reload the page.", 413: "It is too large." };
  throw new Refusal(answer?.error ?? Reflect.get(words, status) ?? "Reeve refused it.", false);
}

/**
 * @param {(event: ToPage) => void} hear
 * @param {(state: "lost" | "signed out") => void} broke
 * @param {() => boolean} isListening In listening mode, a tab that nobody looks at is still heard.
 */
export function listen(hear, broke, isListening) {
  /** @type {EventSource | undefined} */
  let source;
  let timer = 0;
  let hiding = 0;

  function hangUp() {
    clearTimeout(timer);
    source?.close();
    source = undefined;
  }

  function alive() {
    clearTimeout(timer);
    timer = window.setTimeout(connect, SILENCE);
  }

  function connect() {
    hangUp();
    if (document.hidden && !isListening()) return;
    source = new EventSource(`/chat/stream${isListening() ? "?listening" : ""}`);
    source.addEventListener("beat", alive);
    source.onmessage = ({ data }) => {
      alive();
      hear(JSON.parse(data));
    };
    source.onerror = async () => {
      hangUp();
      timer = window.setTimeout(connect, RETRY);
      // A stream does not say why it was refused.
      const probe = await fetch("/chat/stream", { method: "HEAD" }).catch(() => undefined);
      if (probe?.status === 401) hangUp();
      if (!source) broke(probe?.status === 401 ? "signed out" : "lost");
    };
    alive();
  }

  document.addEventListener("visibilitychange", () => {
    clearTimeout(hiding);
    if (document.hidden) hiding = window.setTimeout(() => isListening() || hangUp(), UNWATCHED);
    else if (!source) connect();
  });
  document.addEventListener("listening", connect);
  connect();
}
