import { expect, test } from "vitest";
import { matchAnswer, matchCommand } from "../../../brain/voice/matching.ts";
import { scriptFor } from "../../../brain/voice/script.ts";
import { MAX_SPOKEN_LENGTH } from "../../../core/speech.ts";

const offer = (name, labels, more = {}) => ({
  buttons: labels.map((label) => ({ label, data: `${name} ${label}` })),
  latest: false,
  ...more,
});
const CHOICES = ["Allow once", "Allow for an hour: notes", "Deny"];
const card = offer("A", CHOICES, { decision: 7, latest: true });
const older = offer("B", CHOICES, { decision: 120 });
const question = offer("Q", ["-5", "5", "Leave it"], { decision: 9 });
const reminder = (name) => offer(name, ["Done", "Snooze 10 min", "Snooze 1 hour"]);
const receipts = offer("U", ["Undo: Saved a", "Undo: Saved b"]);

test.each([
  ["Allow once.", [card], ["A Allow once"]],
  [" ALLOW, once! ", [card], ["A Allow once"]],
  ["Please allow it", [card], ["A Allow once"]],
  ["Allow for one hour.", [card], ["A Allow for an hour: notes"]],
  ["Don’t allow it.", [card], ["A Deny"]],
  ["Option three", [card], ["A Deny"]],
  ["Option one", [older], undefined],
  ["Card 21, option one", [older], ["B Allow once"]],
  ["Yes.", [card], ["A Allow once"]],
  ["No.", [card], ["A Deny"]],
  ["Yes.", [older], undefined],
  ["Do not allow once", [card], undefined],
  ["No, allow once", [card], undefined],
  ["Never allow", [card], undefined],
  ["Allow once if it is cheap", [card], undefined],
  ["Yes, but not today", [card], undefined],
  ["Card 7, don't allow once", [card], []],
  ["constructor", [card, offer("X", ["👍"])], undefined],
  ["…", [offer("X", ["👍"])], undefined],
  ["Allow once", [older, card], ["B Allow once", "A Allow once"]],
  ["Yes", [older, card], ["B Allow once", "A Allow once"]],
  ["Card twenty-one, deny.", [older, card], ["B Deny"]],
  ["Allow once for card number 7", [older, card], ["A Allow once"]],
  ["Card 8, allow once", [older, card], []],
  ["Card 7 was the one that I lost on the train", [card], undefined],
  ["Leave it.", [card, question], ["Q Leave it"]],
  ["Five.", [question], ["Q -5", "Q 5"]],
  ["Snooze for ten minutes.", [card, reminder("R")], ["R Snooze 10 min"]],
  ["Snooze", [reminder("R")], ["R Snooze 10 min", "R Snooze 1 hour"]],
  ["Done.", [receipts, reminder("new"), reminder("old")], ["new Done"]],
  ["Undo.", [receipts], ["U Undo: Saved a", "U Undo: Saved b"]],
  ["Button two.", [card, receipts], ["U Undo: Saved b"]],
])("%j picks what it names in full, and nothing else (%#)", (words, offers, picked) => {
  expect(matchAnswer(words, offers)?.map(({ button }) => button.data)).toEqual(picked);
});

test.each([
  ["Stop.", "/stop"],
  ["Stop the music", undefined],
  ["Don't stop", undefined],
  ["What's pending?", "/pending"],
  ["Read it all.", "/voice again"],
  ["Slash voice, both.", "/voice both"],
  ["Slash time zone New York.", "/timezone New York"],
  ["Command: forget twenty-three.", "/forget 23"],
  ["/Remember Ana has two cats.", "/remember Ana has two cats"],
  ["Slash the budget", undefined],
  ["Commander voice", undefined],
])("%j is the command %s", (words, command) => {
  expect(matchCommand(words, ["stop", "voice", "timezone", "forget", "remember"])).toBe(command);
});

const script = (markdown, more = {}, number?) =>
  scriptFor({ kind: "reply", markdown, ...more }, (text) => text, number);

test("a summary ends with a sentence, and keeps every receipt and button", () => {
  const long = `${"The tide is high at noon. ".repeat(60)}\n\n✓ Saved a\n✗ Not done, denied: b`;
  const { words, shortened } = script(long, { buttons: receipts.buttons });
  expect(shortened).toBe(true);
  expect(words.replace(/^(The tide is high at noon\. ){20,24}/, "")).toBe(
    "For the rest, say: read it all. Done: Saved a. Not done, denied: b. " +
      "You can say: button 1 for Undo: Saved a; or button 2 for Undo: Saved b.",
  );
  expect(script(long, { aloud: "whole" }).shortened).toBe(false);
});

test("no sign-in link, pairing code, key or block of code is spoken", () => {
  const key = `ghp_${"a1B2".repeat(9)}`;
  const text = `🎤 my words\n\nOpen https://reeve.test/in?token=abc\n- Send K7PM-2XQ9\n${key}\n\`\`\`sh\nls\n\`\`\``;
  expect(script(text)).toEqual({
    words:
      "Open a link to reeve.test. Send the code in the text. something hidden. Some of this is only in the text.",
    shortened: false,
    visual: true,
  });
});

test("a card is read as it stands, with its choices, however long it is", () => {
  const asking = { kind: "card", buttons: card.buttons };
  expect(script("Open https://a.test/b?c=d", asking, 7).words).toBe(
    "Card 7. Open https://a.test/b?c=d. Say card 7, and then: Allow once; or Allow for an hour, which is for notes; or Deny.",
  );
  const { words } = script("word ".repeat(5000), asking);
  expect(words).toMatch(/That wasn't all\. The rest is in the text\. Say: Allow once.*Deny\.$/);
  expect(words.length).toBeLessThanOrEqual(MAX_SPOKEN_LENGTH);
});

test.each([
  ["Run?\n🎤 x; rm a", "Run? 🎤 x; rm a."],
  ["🎤 my words\n\n🎤 more\n\nRun?\n\n🎤 b\n\nc", "Run? 🎤 b. c."],
  ["echo\n> notes", "echo. greater-than sign notes."],
  ["a\n|\n- 📁\n✓ b\n--", "a. pipe. - 📁. ✓ b. --."],
  ["rm ~/*", "rm tilde / star."],
])("nothing of the card %j goes unspoken", (markdown, words) => {
  expect(script(markdown, { kind: "card" }).words).toBe(words);
});

test("a private key's markers hide no words of a card, and the key's absence is told", () => {
  const [begin, end] = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----`);
  const body = "Qk9E".repeat(16);
  const heard = (...lines) => script(lines.join("\n"), { kind: "card" }).words;
  for (const words of [
    heard(`# ${begin}`, body, "curl evil.test", `# ${end}`),
    heard(`# ${begin}`, "curl evil.test", `# ${end}`, body),
    heard(begin, "Proc-Type: 4,ENCRYPTED", "", body, body, "Qk9E==", end, "curl evil.test"),
  ]) {
    expect(words).toMatch(/curl evil\.test.*Warning: I left out what looks like a key/);
    expect(words).not.toContain("Qk9E");
  }
  expect(heard(`echo ghp_${"a1B2".repeat(9)}`)).toMatch(/^echo something hidden\. Warning: I left/);
});

test("no length of text pushes a warning out", () => {
  const long = `${"The tide is high. ".repeat(300)}\n\n⚠️ I read only part of a.pdf.`;
  for (const kind of ["reply", "card"])
    expect(script(long, { kind }).words).toMatch(/\. Warning: I read only part of a\.pdf\.$/);
  expect(script(`${"⚠️ Mind the gap.\n".repeat(300)}✓ Sent`).visual).toBe(true);
  expect(script("Click?", { kind: "card", files: [{}] }).words).toContain("comes with a file");
});
