// @ts-check
/** Shows a handed-over page as pictures, and passes on each click and key, in order. */
const REFRESH = 700;
const LEAST_DRAG = 8;
/** Tab is left out, so that the keyboard can always leave the picture. It has a button. */
const KEYS = /^(Enter|Backspace|Delete|Escape|Home|End|Arrow\w+)$/;

const screen = document.querySelector("canvas");
const trouble = /** @type {HTMLElement} */ (document.getElementById("trouble"));
const address = /** @type {HTMLElement} */ (document.getElementById("address"));
const csrf = document.querySelector("meta[name=csrf]")?.getAttribute("content") ?? "";
/** @type {{ kind: string, text?: string, by?: number, [more: string]: unknown }[]} */
const unsent = [];
let sending = false;

/** @param {string} path @param {RequestInit} [options] */
async function ask(path, options) {
  const answer = await fetch(`/browser/${path}`, options).catch(() => undefined);
  if (answer?.status === 410 || answer?.status === 401) location.reload();
  trouble.hidden = answer?.ok === true;
  if (answer?.ok) return answer;
  const said = await answer?.json().catch(() => undefined);
  trouble.textContent = said?.say ?? "Reeve isn't answering. Check your connection.";
  return undefined;
}

/** @param {HTMLCanvasElement} canvas */
async function keepShowing(canvas) {
  try {
    const answer = document.hidden ? undefined : await ask("screen");
    if (!answer) return;
    canvas.getContext("2d")?.drawImage(await createImageBitmap(await answer.blob()), 0, 0);
    address.textContent = answer.headers.get("X-Origin");
  } finally {
    setTimeout(keepShowing, REFRESH, canvas);
  }
}

/** What piles up behind a slow request goes as one. @param {(typeof unsent)[number]} touch */
async function send(touch) {
  const last = unsent.at(-1);
  if (last?.text && touch.text) last.text += touch.text;
  else if (last?.by && touch.by) last.by = Math.max(-5000, Math.min(5000, last.by + touch.by));
  else unsent.push(touch);
  if (sending) return;
  sending = true;
  const headers = { "Content-Type": "application/json", "X-CSRF": csrf };
  while (unsent.length > 0) {
    const body = JSON.stringify(unsent.shift());
    // What follows a lost click would land in the wrong field.
    if (!(await ask("touch", { method: "POST", headers, body }))) unsent.length = 0;
  }
  sending = false;
}

/** @param {HTMLCanvasElement} canvas */
function followPointer(canvas) {
  /** @type {[number, number][]} */
  let path = [];
  /** @param {PointerEvent} event @returns {[number, number]} */
  const pointOf = ({ offsetX, offsetY }) => [
    Math.max(0, Math.min(1, offsetX / canvas.clientWidth)) * canvas.width,
    Math.max(0, Math.min(1, offsetY / canvas.clientHeight)) * canvas.height,
  ];
  canvas.addEventListener("pointerdown", (event) => {
    path = [pointOf(event)];
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons && path.length > 0 && path.length < 199) path.push(pointOf(event));
  });
  canvas.addEventListener("pointerup", (event) => {
    const [x, y] = pointOf(event);
    const [fromX, fromY] = path[0] ?? [x, y];
    const isDrag = Math.hypot(x - fromX, y - fromY) > LEAST_DRAG;
    send(isDrag ? { kind: "drag", path: [...path, [x, y]] } : { kind: "click", x, y });
    path = [];
  });
  canvas.addEventListener("wheel", (event) => {
    if (document.activeElement !== canvas || event.ctrlKey) return;
    event.preventDefault();
    send({ kind: "scroll", by: event.deltaY });
  });
}

/** @param {HTMLCanvasElement} canvas */
function followKeyboard(canvas) {
  canvas.addEventListener("keydown", (event) => {
    const { key, ctrlKey, metaKey, altKey } = event;
    // Ctrl with Alt is how Windows reports AltGr.
    if (metaKey || (ctrlKey && !altKey) || ([...key].length > 1 && !KEYS.test(key))) return;
    event.preventDefault();
    send(KEYS.test(key) ? { kind: "key", key } : { kind: "text", text: key });
  });
  document.addEventListener("paste", ({ clipboardData }) => {
    const text = clipboardData?.getData("text");
    if (text && document.activeElement === canvas) send({ kind: "text", text });
  });
  const typing = /** @type {HTMLFormElement} */ (document.getElementById("typing"));
  typing.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = String(new FormData(typing).get("text"));
    if (text) send({ kind: "text", text });
    typing.reset();
  });
  for (const button of document.querySelectorAll(".keys button")) {
    const { key, by } = /** @type {HTMLElement} */ (button).dataset;
    const touch = key ? { kind: "key", key } : { kind: "scroll", by: Number(by) };
    button.addEventListener("click", () => send({ ...touch }));
  }
}

if (screen) {
  // A sign-in form is mostly in the middle.
  const frame = /** @type {HTMLElement} */ (screen.parentElement);
  frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;
  keepShowing(screen);
  followPointer(screen);
  followKeyboard(screen);
}
