/**
 * What the person changes in a mail before it goes: the blanks that only they can fill in, and
 * their edits. Their answers are replayed in order on the model's words, so nothing else is stored.
 */
import { block, code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Failure, failure, type Question } from "../../core/tool.ts";
import { oneLine, shorten } from "../../core/words.ts";
import { checkLetter, type Letter, readAddresses } from "./letter.ts";

const MARKED = /\[\[[^[\]]{0,200}\]\]/;
/** How models mark a blank when they forget how they were told to. */
const LIKELY =
  /\[(?:(?:your|my|their|recipient|sender|insert|add|enter|fill|specify|choose)\b[^[\]\n]{0,100}|[\w' ]{0,30}\b(?:name|date|time|number|address|amount|details|here|placeholder|todo|tbd))\](?!\()/i;
const BLANK = new RegExp(`${MARKED.source}|${LIKELY.source}`, "gi");
const HEADER = /^(to|cc|bcc|subject):(.*)\r?\n?/i;

const LEAVE_OUT = "Leave it out";
const KEEP = "Keep it as written";
const DROP = "Don't send the mail";
const REWRITE = "Have Reeve rewrite it";
const UNCHANGED = "Change nothing";

export const EDIT = {
  question:
    "Send the mail's new text. To change who gets it or its subject, begin with lines such as `To: …`, `Cc: …` or `Subject: …`. You'll see it again before it goes.",
  options: [REWRITE, UNCHANGED],
};

/** Each as it is written, brackets and all. */
export function blanksIn({ subject, text }: Letter): string[] {
  return [...new Set(`${subject}\n${text}`.match(BLANK))];
}

export function amend(first: Letter, given: readonly string[]): Letter | Question | Failure {
  const answers = [...given];
  const kept = new Set<string>();
  let letter = first;
  let complaint = "";
  for (;;) {
    const blank = blanksIn(letter).find((each) => !kept.has(each));
    const answer = answers.shift();
    if (answer === undefined) {
      if (complaint) return { ...EDIT, question: `${complaint}\n\n${EDIT.question}`, amends: true };
      return blank ? questionAbout(blank, letter) : letter;
    }
    complaint = "";
    if (answer === DROP) return failure("Not sent: the person chose not to. Do not try it again.");
    if (blank && answer === KEEP && !MARKED.test(blank)) kept.add(blank);
    else if (blank) letter = filled(letter, blank, answer === LEAVE_OUT ? "" : answer);
    else if (answer === REWRITE) return rewrite(answers[0], letter !== first && letter);
    else if (answer !== UNCHANGED) {
      try {
        letter = edited(letter, answer);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        complaint = `I couldn't use that. ${error.message.replace(/ If you know.*/, "")}`;
      }
    }
  }
}

function questionAbout(blank: string, { subject, text, to }: Letter): Question {
  const line = `${subject}\n${text}`.split("\n").find((each) => each.includes(blank)) ?? blank;
  const around = shorten(line.slice(Math.max(0, line.indexOf(blank) - 200)), 600);
  return {
    question: `The mail to ${to.map(code).join(", ")} can't go until you fill in ${code(blank)}:\n\n${block(around)}`,
    options: [LEAVE_OUT, ...(MARKED.test(blank) ? [] : [KEEP]), DROP],
    amends: true,
  };
}

function filled(letter: Letter, blank: string, words: string): Letter {
  const fill = (text: string) => text.split(blank).join(words);
  return { ...letter, subject: oneLine(fill(letter.subject)), text: fill(letter.text).trim() };
}

function edited(letter: Letter, words: string): Letter {
  let changed = letter;
  let rest = words;
  for (let line = HEADER.exec(rest); line; line = HEADER.exec(rest)) {
    const [whole, name = "", value = ""] = line;
    const key = name.toLowerCase();
    changed = { ...changed, [key]: key === "subject" ? oneLine(value) : readAddresses(value) };
    rest = rest.slice(whole.length);
  }
  changed = { ...changed, text: rest.trim() || letter.text };
  checkLetter(changed);
  return changed;
}

/** The model hasn't seen what they filled in or changed so far. */
function rewrite(wish: string | undefined, changed: Letter | false): Question | Failure {
  if (wish === undefined) return { question: "What should I change?", options: [], amends: true };
  const asked = `Not sent. The person wants it changed: ${wish}\nCall the tool again with the new text.`;
  if (!changed) return failure(asked);
  const content = `${asked} After their own changes, it reads:\n\n${changed.text}`;
  return failure({ source: { kind: "draft", name: "with their changes" }, content });
}
