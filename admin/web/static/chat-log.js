// @ts-check
/** Draws the conversation. A screen reader hears each message once, when it is finished. */
/** @typedef {import("../../../core/web-chat.ts").Shown} Shown */

const TAGS = ["STRONG", "EM", "S", "CODE", "PRE", "BLOCKQUOTE", "A"];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} content
 */
export function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} bytes */
export function sizeOf(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  const kilobytes = bytes / 1024;
  return kilobytes < 1024 ? `${Math.round(kilobytes)} KB` : `${+(kilobytes / 1024).toFixed(1)} MB`;
}

/** @param {Shown["files"][number]} file */
export function fileChip({ name, size, token, speech }) {
  if (speech) {
    const settings = { controls: true, preload: "none", ariaLabel: "This message, read aloud" };
    return Object.assign(element("audio", ""), settings, { src: `/chat/files/${token}` });
  }
  const content = [element("span", "name", name), " ", element("span", "hint", sizeOf(size))];
  if (!token) return element("span", "file", ...content);
  const link = element("a", "file", ...content);
  return Object.assign(link, { href: `/chat/files/${token}`, download: name });
}

/**
 * Reeve's markup is built anew from the few tags that it uses, so nothing else can reach the page.
 * @param {Node} node
 * @returns {Node | string}
 */
function rebuilt(node) {
  if (!(node instanceof Element && TAGS.includes(node.tagName))) return node.textContent ?? "";
  const copy = document.createElement(node.tagName);
  copy.append(...[...node.childNodes].map(rebuilt));
  const href = node.getAttribute("href") ?? "";
  if (copy instanceof HTMLAnchorElement && /^(https?|mailto):/i.test(href))
    Object.assign(copy, { href, target: "_blank", rel: "noopener noreferrer" });
  return copy;
}

/** @param {Shown} message */
function draw({ id, kind, html, buttons, note, files }) {
  const { body } = new DOMParser().parseFromString(`<body>${html}`, "text/html");
  const drawn = element(
    "div",
    `message is-${kind}`,
    element("span", "unseen", kind === "own" ? "You: " : "Reeve: "),
    element("div", "prose", ...[...body.childNodes].map(rebuilt)),
    element("div", "files", ...files.map(fileChip)),
    element(
      "div",
      "buttons",
      ...buttons.map(({ label, data }, index) => {
        const button = element("button", kind === "card" && index === 0 ? "primary" : "", label);
        return Object.assign(button, { name: id, value: data });
      }),
    ),
    element("p", "note", note ?? ""),
  );
  if (kind === "preview") drawn.ariaHidden = "true";
  drawn.tabIndex = -1;
  return drawn;
}

const log = byId("log");
/** @type {Map<string, { drawn: HTMLElement, from: string }>} */
const shown = new Map();

/** @param {string} id */
export function has(id) {
  return shown.has(id);
}

/** @param {Shown} message */
export function show(message) {
  const { id, kind, html, buttons, note, files } = message;
  const earlier = shown.get(id);
  const from = JSON.stringify([kind, html, buttons, note, files]);
  if (earlier && (earlier.from === from || message.redacted)) return earlier.drawn;
  const drawn = draw(message);
  const focused = earlier?.drawn.contains(document.activeElement);
  if (earlier) earlier.drawn.replaceWith(drawn);
  else log.append(drawn);
  if (focused) drawn.focus({ preventScroll: true });
  shown.set(id, { drawn, from });
  return drawn;
}

/** @param {string} id */
export function remove(id) {
  shown.get(id)?.drawn.remove();
  shown.delete(id);
}

/**
 * Touches only what differs, so that a lost connection moves no focus and repeats no word.
 * @param {readonly Shown[]} messages
 */
export function showOnly(messages) {
  for (const id of shown.keys()) if (!messages.some((each) => each.id === id)) remove(id);
  for (const [index, message] of messages.entries()) {
    const drawn = show(message);
    if (log.children[index] !== drawn) log.insertBefore(drawn, log.children[index] ?? null);
  }
  // What was there when the page opened is not news.
  setTimeout(() => log.setAttribute("aria-live", "polite"), 500);
}
