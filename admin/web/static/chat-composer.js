// @ts-check
/** Where a message is written: its words, its files, and the commands that it may become. */
import { csrf, post } from "./chat-line.js";
import { byId, element, fileChip, sizeOf } from "./chat-log.js";
import { send } from "./chat-unsent.js";

/** @typedef {import("../../../core/web-chat.ts").PageFile} Chosen */

const DRAFT = `draft ${csrf}`;
const form = /** @type {HTMLFormElement} */ (byId("composer"));
const words = /** @type {HTMLTextAreaElement} */ (byId("words"));
const picker = /** @type {HTMLInputElement} */ (byId("picker"));
const commands = [...byId("commands").querySelectorAll("button")];
const most = {
  bytes: Number(form.dataset.mostBytes),
  files: Number(form.dataset.mostFiles),
  text: Number(form.dataset.mostText),
};

/** A file's reference is empty until it has been uploaded. @type {Chosen[]} */
let chosen = [];
let sendsWhenUploaded = false;
let fading = 0;

/** @param {string} text @param {"plain" | "bad"} tone */
export function say(text, tone = "plain") {
  Object.assign(byId("status"), { textContent: text, className: tone });
  clearTimeout(fading);
  if (text && tone === "plain") fading = window.setTimeout(() => say(""), 8000);
}

function changed() {
  const typed = words.value.toLowerCase();
  for (const each of commands) each.hidden = !(typed[0] === "/" && each.value.startsWith(typed));
  byId("commands").hidden = commands.every(({ hidden }) => hidden);
  words.style.height = "auto";
  words.style.height = `${words.scrollHeight + 2}px`;
  const uploaded = chosen.filter(({ reference }) => reference);
  sessionStorage.setItem(DRAFT, JSON.stringify([words.value.slice(0, most.text), uploaded]));
}

/** @param {Chosen[]} files */
function choose(files) {
  chosen = files;
  const chips = files.map((file) => {
    const remove = element("button", "quiet", "×");
    Object.assign(remove, { type: "button", ariaLabel: `Remove ${file.name}` });
    remove.onclick = () => {
      sendsWhenUploaded = false;
      choose(chosen.filter((each) => each !== file));
      words.focus();
    };
    const chip = fileChip(file);
    chip.append(element("span", "hint", file.reference ? "" : "Uploading…"), remove);
    return chip;
  });
  byId("chosen").replaceChildren(...chips);
  changed();
}

/** @param {File} given */
async function attach(given) {
  const { name, type, size } = given;
  const file = { name, type: type || "application/octet-stream", size, reference: "" };
  try {
    if (size > most.bytes) throw new Error(`Reeve takes files of up to ${sizeOf(most.bytes)}.`);
    if (chosen.length >= most.files) throw new Error(`A message takes ${most.files} files.`);
    choose([...chosen, file]);
    file.reference = (await post("files", given)).reference ?? "";
    choose(chosen);
    if (sendsWhenUploaded) form.requestSubmit();
  } catch (error) {
    sendsWhenUploaded = false;
    choose(chosen.filter((each) => each !== file));
    say(`${name} wasn't attached. ${error instanceof Error ? error.message : ""}`, "bad");
  }
}

/** @param {Event} event @param {FileList | null | undefined} files */
function attachAll(event, files) {
  if (!files?.length) return;
  event.preventDefault();
  for (const file of files) attach(file);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = words.value.trim();
  if (text.length > most.text) {
    const limit = most.text.toLocaleString("en");
    return say(`Reeve reads up to ${limit} characters. Send that in parts, or as a file.`, "bad");
  }
  sendsWhenUploaded = chosen.some(({ reference }) => !reference);
  if (sendsWhenUploaded) return say("It goes as soon as its files are uploaded.");
  if (!text && chosen.length === 0) return;
  send(text, chosen);
  words.value = "";
  choose([]);
  say("");
  words.focus();
});

// What Reeve won't take comes back, so that no words are lost.
form.addEventListener("refused", (event) => {
  const { message, why } = /** @type {CustomEvent} */ (event).detail;
  words.value = [words.value, message.text].filter(Boolean).join("\n\n");
  choose([...chosen, ...message.files]);
  say(`That wasn't sent. ${why}`, "bad");
});

form.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && event.target === words && !event.shiftKey) {
    event.preventDefault();
    return form.requestSubmit();
  }
  if (byId("commands").hidden) return;
  const stops = [...commands.filter(({ hidden }) => !hidden), words];
  const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
  if (step) {
    event.preventDefault();
    const at = stops.findIndex((stop) => stop.matches(":focus"));
    stops.at((at + step) % stops.length)?.focus();
  } else if (event.key === "Escape") {
    words.focus();
    byId("commands").hidden = true;
  }
});

for (const command of commands) {
  command.onclick = () => {
    words.value = `${command.value} `;
    words.focus();
    changed();
  };
}
words.oninput = changed;
// Text that is copied from an office program comes with a picture of itself.
words.addEventListener("paste", (event) => {
  if (!event.clipboardData?.getData("text/plain")) attachAll(event, event.clipboardData?.files);
});
document.addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", (event) => attachAll(event, event.dataTransfer?.files));
byId("attach").onclick = () => picker.click();
picker.addEventListener("change", (event) => {
  attachAll(event, picker.files);
  picker.value = "";
});

const [draft = "", files = []] = JSON.parse(sessionStorage.getItem(DRAFT) ?? "[]");
words.value ||= draft;
choose(files);
// On a phone, the keyboard would cover the conversation.
if (matchMedia("(pointer: fine)").matches) words.focus();
