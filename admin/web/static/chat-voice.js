// @ts-check
/** Talking to Reeve: one voice note, or listening mode, and the replies that are read aloud. */
import { say } from "./chat-composer.js";
import { csrf, post, Refusal } from "./chat-line.js";
import { byId } from "./chat-log.js";
import { FRAME_MS, openMicrophone, wavOf } from "./chat-microphone.js";
import { send } from "./chat-unsent.js";
import { Utterances } from "./chat-utterances.js";

/** @typedef {"off" | "record" | "listen"} Mode */

/** A room goes on ringing for a moment after Reeve has finished. */
const ECHO = 400;
const RETRY = 2000;
const CARDS_REMEMBERED = 20;
const KEY = `listening ${csrf}`;
const STATES = {
  off: "",
  record: "Recording. Press the microphone again to send it, or Escape to discard it.",
  listen: "Listening. A pause sends what you said. Say “stop listening” to end.",
  hearing: "Hearing you…",
  speaking: "Reeve is speaking, and doesn't hear you. Escape skips it.",
};

const form = byId("composer");
const mostFrames = (Number(form.dataset.mostSeconds) * 1000) / FRAME_MS - 1;
const utterances = new Utterances(mostFrames);
const player = new Audio();
const otherTabs = new BroadcastChannel("listening");

/** @type {Mode} */
let mode = "off";
/** @type {Promise<(() => void) | undefined> | undefined} */
let microphone;
/** @type {Int16Array<ArrayBuffer>[]} */
let recorded = [];
/** @type {{ token: string, card?: string }[]} */
let unplayed = [];
/** @type {string | undefined} */
let playingCard;
/** Only the page knows what was really played, and Reeve takes a yes for no other card. @type {string[]} */
const heard = [];
/** A card is shown again when it ends, and is not read again. */
const announced = new Set();
let wasPlaying = false;
let deafUntil = 0;
let uploads = Promise.resolve();

export const isListening = () => mode === "listen";

/** @param {Mode} next */
export function switchTo(next) {
  if (next === mode) return;
  const listeningChanged = isListening() || next === "listen";
  microphone?.then((close) => close?.());
  microphone = undefined;
  mode = next;
  recorded = [];
  utterances.forget();
  sessionStorage.setItem(KEY, next);
  for (const each of ["record", "listen"]) byId(each).ariaPressed = String(each === next);
  if (next !== "off")
    microphone = openMicrophone(hear, () => fail("It was unplugged.")).catch(
      ({ message }) => void fail(message),
    );
  if (next === "listen") otherTabs.postMessage("mine");
  if (listeningChanged) document.dispatchEvent(new Event("listening"));
  if (next === "record") skip();
  else playNext();
  if (next === "off") showState("off");
}

/** @param {import("../../../core/web-chat.ts").Shown} message */
export function readAloud({ id, kind, files, note }) {
  const token = files.find(({ speech }) => speech)?.token;
  const card = kind === "card" && !note ? id : undefined;
  // Where Reeve has no voice, cards are read from the screen.
  if (card && !token && isListening() && document.hasFocus()) heard.push(card);
  if (!token || note || announced.has(token)) return;
  announced.add(token);
  // Another tab may be listening, and would take this for the person.
  if (!isListening() && !document.hasFocus()) return;
  unplayed.push({ token, card });
  playNext();
}

/** @param {string} why */
function fail(why) {
  switchTo("off");
  say(`I can't use the microphone. ${why}`, "bad");
}

/** @param {keyof typeof STATES} state */
function showState(state) {
  const line = byId("voice");
  if (line.textContent !== STATES[state]) line.textContent = STATES[state];
}

/** @param {Int16Array<ArrayBuffer>} frame */
function hear(frame) {
  if (mode === "record") {
    showState("record");
    if (recorded.push(frame) >= mostFrames) finishRecording();
  }
  if (mode !== "listen") return;
  const isPlaying = [player, ...document.querySelectorAll("audio")].some(({ paused }) => !paused);
  // Frames of the speech may still be on their way when it ends.
  if (isPlaying || wasPlaying) deafUntil = Date.now() + ECHO;
  wasPlaying = isPlaying;
  if (Date.now() < deafUntil) {
    utterances.forget();
    return showState("speaking");
  }
  const message = utterances.add(frame);
  if (message) upload(message);
  showState(utterances.underWay ? "hearing" : "listen");
  playNext();
}

/** Never over the person, who would be cut off. */
function playNext() {
  if (!player.paused || utterances.underWay || mode === "record") return;
  const next = unplayed.shift();
  if (!next) return;
  playingCard = next.card;
  player.src = `/chat/files/${next.token}`;
  // A browser may refuse until the page is touched. The message has a player of its own.
  player.play().catch(() => player.pause());
}

function skip() {
  unplayed = [];
  player.pause();
}

function finishRecording() {
  if (recorded.length > 0) upload(recorded);
  switchTo("off");
}

/** In order, and again until it is stored. @param {Int16Array<ArrayBuffer>[]} frames */
function upload(frames) {
  const spokenAt = Date.now() - frames.length * FRAME_MS;
  const spoken = { spokenAt, heard: isListening() ? heard.slice(-CARDS_REMEMBERED) : undefined };
  const wav = wavOf(frames);
  uploads = uploads.then(async () => {
    for (;;) {
      try {
        const { reference = "" } = await post("files", wav);
        return send(
          "",
          [{ name: "Voice note", type: "audio/wav", size: wav.size, reference }],
          spoken,
        );
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (!error.passing) return say(`Your voice note wasn't sent. ${error.message}`, "bad");
        say(`Your voice note goes as soon as it can. ${error.message}`);
        await new Promise((resolve) => setTimeout(resolve, RETRY));
      }
    }
  });
}

player.onended = () => {
  if (playingCard) heard.push(playingCard);
  playNext();
};
player.onerror = () => {
  player.pause();
  playNext();
};
// Two tabs would each send the same words.
otherTabs.onmessage = () => isListening() && switchTo("off");
byId("record").onclick = () => (mode === "record" ? finishRecording() : switchTo("record"));
byId("listen").onclick = () => switchTo(isListening() ? "off" : "listen");
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && mode === "record") switchTo("off");
  else if (key === "Escape") skip();
});
if (sessionStorage.getItem(KEY) === "listen") switchTo("listen");
