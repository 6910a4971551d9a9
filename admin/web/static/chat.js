// @ts-check
/** The Chat page: joins the stream, the log, and what the person sends. */
import { say } from "./chat-composer.js";
import { listen, post } from "./chat-line.js";
import { byId, has, remove, show, showOnly } from "./chat-log.js";
import { drawUnsent, flush, newId, send } from "./chat-unsent.js";
import { isListening, readAloud, switchTo } from "./chat-voice.js";

/** Reeve says every few seconds that it is still working. */
const WORKING_FOR = 6000;
const BROKEN = {
  lost: "Reeve isn't answering. Trying again…",
  "signed out": "You're signed out. Send /admin to Reeve in a chat app, or run “reeve admin”.",
};

const scroller = byId("scroller");
const log = byId("log");
let followsEnd = true;
let scrolledTo = 0;
let resting = 0;

/** @param {boolean} on */
function working(on) {
  const dots = byId("working");
  if (on && dots.hidden) byId("doing").textContent = "Reeve is working.";
  if (!on) byId("doing").textContent = "";
  if (!on && dots.contains(document.activeElement)) byId("words").focus();
  dots.hidden = !on;
  clearTimeout(resting);
  if (on) resting = window.setTimeout(() => working(false), WORKING_FOR);
}

listen(
  (event) => {
    if (event.type === "recent") showOnly(event.messages);
    else if (event.type === "remove") remove(event.id);
    else if (event.type === "working") working(true);
    else if (event.type === "stop listening") switchTo("off");
    // The end of a card that is too old to be on the page is no new message.
    else if (!event.message.note || has(event.message.id)) {
      const { kind } = event.message;
      show(event.message);
      readAloud(event.message);
      if (kind !== "own") working(kind === "preview");
    }
    byId("connection").textContent = "";
    byId("welcome").hidden = log.childElementCount > 0;
    drawUnsent();
  },
  (state) => {
    const line = byId("connection");
    if (line.textContent !== BROKEN[state]) line.textContent = BROKEN[state];
    if (state !== "signed out") return;
    showOnly([]);
    switchTo("off");
  },
  isListening,
);
flush();

log.addEventListener("click", async ({ target: button }) => {
  if (!(button instanceof HTMLButtonElement) || button.ariaDisabled) return;
  button.ariaDisabled = "true";
  try {
    const press = { id: newId(), data: button.value, messageId: button.name };
    say((await post("send", { type: "press", ...press })).words ?? "");
  } catch (error) {
    say(`That didn't get through. ${error instanceof Error ? error.message : ""}`, "bad");
  }
  button.ariaDisabled = null;
});
byId("stop").onclick = () => send("/stop");

// The newest message stays in view, unless the person has scrolled up to read.
scroller.onscroll = () => {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  if (scrollHeight - scrollTop - clientHeight < 40) followsEnd = true;
  else if (scrollTop < scrolledTo) followsEnd = false;
  scrolledTo = scrollTop;
};
byId("composer").addEventListener("submit", () => {
  followsEnd = true;
});
const sizes = new ResizeObserver(() => {
  if (followsEnd) scroller.scrollTop = scroller.scrollHeight;
});
for (const part of [scroller, ...scroller.children]) sizes.observe(part);
