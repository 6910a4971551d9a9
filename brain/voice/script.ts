/** What is said aloud for a message. Code writes it from the text, so it claims nothing new. */
import type { Button } from "../../core/channel.ts";
import { HIDDEN, maskCredentials } from "../../core/credentials.ts";
import { MAX_SPOKEN_LENGTH } from "../../core/speech.ts";
import { head } from "../../core/words.ts";
import type { Post } from "../outbox/outbox.ts";
import { codesAmong } from "../trust/pairing.ts";
import { nameOf } from "./matching.ts";

/** Marks a transcript. */
export const HEARD = "🎤";

const SUMMARY_LENGTH = 600;
const BLOCK = /^ {0,3}(`{3,}|~{3,}).*\n[\s\S]*?(?:\n {0,3}\1[`~]*$|(?![\s\S]))/gm;
const RECEIPT = /^(✓|✗|\? Outcome unknown)/;
const ADDRESS = /\bhttps?:\/\/([^\s/?#)]*)[^\s)]*/gi;
const PICTURES = /\p{Extended_Pictographic}\ufe0f?|^[\s>•-]+(?<=\s)|^[✗?] /gmu;

export interface Script {
  readonly words: string;
  /** Some of the message was left for later. */
  readonly shortened: boolean;
  /** The message has something that is of use only to the eye, such as an address. */
  readonly visual: boolean;
}

/** `plain` takes the markup out. `card` is a card's number, if others wait beside it. */
export function scriptFor(
  post: Pick<Post, "kind" | "markdown" | "buttons" | "aloud">,
  plain: (markdown: string) => string,
  card?: number,
): Script {
  const isCard = post.kind === "card";
  const whole = isCard || post.aloud === "whole";
  const own = post.markdown.replace(new RegExp(`^${HEARD}.*`, "gm"), "");
  const prose = whole ? own : own.replace(BLOCK, "Some of this is only in the text.");
  const written = plain(prose);
  const safe = withoutSecrets(written);
  // What a card asks about has to be heard as it is. Elsewhere an address may well sign someone in.
  const text = isCard
    ? safe.replace(/type(?= your answer\.$)/, "say")
    : safe.replace(ADDRESS, (_, host) => `a link to ${host.split("@").at(-1)}`);
  const lines = text.split("\n");
  const receipts = isCard ? [] : lines.filter((line) => RECEIPT.test(line));
  const body = sentences(lines.filter((line) => !receipts.includes(line)));
  const ending = head(
    `${sentences(receipts)} ${choicesOf(post.buttons ?? [], isCard, card)}`,
    2500,
  );
  const start = opening(body, whole ? MAX_SPOKEN_LENGTH - ending.length - 100 : SUMMARY_LENGTH);
  const shortened = start.length < body.length;
  const rest = whole
    ? "That wasn't all. The rest is in the text."
    : "For the rest, say: read it all.";
  return {
    words: [card && `Card ${card}.`, start, shortened && rest, ending.trim()]
      .filter(Boolean)
      .join(" "),
    shortened,
    visual: prose !== own || text !== written || (whole && shortened),
  };
}

function withoutSecrets(text: string): string {
  return codesAmong(text)
    .reduce(
      (rest, code) =>
        rest.replaceAll(`${code.slice(0, 4)}-${code.slice(4)}`, "the code in the text"),
      maskCredentials(text),
    )
    .replaceAll(HIDDEN, "something hidden");
}

function sentences(lines: readonly string[]): string {
  return lines
    .map((line) => line.replace(/^✓ /, "Done: ").replace(PICTURES, "").trim())
    .filter((line) => /[^\s─|:-]/.test(line))
    .map((line) => (/[.!?:;,…。！？]["”)]?$/.test(line) ? line : `${line}.`))
    .join(" ");
}

/** Up to the end of a sentence, or failing that of a word. */
function opening(text: string, most: number): string {
  if (text.length <= most) return text;
  const start = head(text, most);
  return /^.{40,}(?:[.!?](?= )|[。！？])/s.exec(start)?.[0] ?? start.replace(/ \S*$/, "…");
}

function choicesOf(buttons: readonly Button[], isCard: boolean, card?: number): string {
  if (buttons.length === 0) return "";
  const names = buttons.map(nameOf);
  const sayable =
    new Set(names).size === names.length &&
    names.every((name) => /[\p{L}\p{N}].{0,30}(?<!…)$/u.test(name) && name.length <= 40);
  const ways = buttons.map((button, index) =>
    sayable
      ? button.label.replace(/: (.*)/, ", which is for $1")
      : `${isCard ? "option" : "button"} ${index + 1} for ${button.label}`,
  );
  const how = card ? `Say card ${card}, and then` : isCard ? "Say" : "You can say";
  return `${how}: ${withoutSecrets(ways.join("; or "))}.`;
}
