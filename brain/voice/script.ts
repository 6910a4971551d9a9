/** What is said aloud for a message. Code writes it from the text, so it claims nothing new. */
import type { Button } from "../../core/channel.ts";
import { HIDDEN, maskCredentials } from "../../core/credentials.ts";
import { MAX_SPOKEN_LENGTH } from "../../core/speech.ts";
import { head } from "../../core/words.ts";
import type { Post } from "../outbox/letter.ts";
import { codesAmong } from "../trust/pairing.ts";
import { nameOf } from "./matching.ts";

/** Marks a transcript. */
export const HEARD = "🎤";

const SUMMARY_LENGTH = 600;
const BLOCK = /^ {0,3}(`{3,}|~{3,}).*\n[\s\S]*?(?:\n {0,3}\1[`~]*$|(?![\s\S]))/gm;
/** By mail, transcripts head the answer. */
const PREFACES = new RegExp(`^(?:${HEARD} .*\\n\\n)+`);
const RECEIPT = /^(✓|✗|⚠|\? Outcome unknown)/;
const WARNING = /^⚠\ufe0f? /;
const ENDING_LENGTH = 2500;
/** A private key's lines of base64, with the short one that ends it. */
const KEY_BODY = /(?:[A-Za-z0-9+/=]{40,}\s*)+(?:[A-Za-z0-9+/=]{1,39}\s+(?=-----END))?/g;
const HAS_FILE = "It comes with a file, which I can't read out.";
const HAS_KEY = "Warning: I left out what looks like a key, so read the card before you allow it.";
const ADDRESS = /\bhttps?:\/\/([^\s/?#)]*)[^\s)]*/gi;
const PICTURES = /\p{Extended_Pictographic}\ufe0f?|^[\s>•-]+(?<=\s)|^[✗?] /gmu;
/** Engines pass over these, or take them for markup, and in a command each changes what is done. */
const SIGNS: Record<string, string> = {
  ">": "greater-than sign",
  "<": "less-than sign",
  "|": "pipe",
  "`": "backtick",
  "~": "tilde",
  "*": "star",
  "[": "open bracket",
  "]": "close bracket",
};

export interface Script {
  readonly words: string;
  /** Some of the message was left for later. */
  readonly shortened: boolean;
  /** The message has something that is of use only to the eye, such as an address. */
  readonly visual: boolean;
}

/** `plain` takes the markup out. `card` is a card's number, if others wait beside it. */
export function scriptFor(
  post: Pick<Post, "kind" | "markdown" | "buttons" | "aloud" | "files">,
  plain: (markdown: string) => string,
  card?: number,
): Script {
  const isCard = post.kind === "card";
  const whole = isCard || post.aloud === "whole";
  const own = post.markdown.replace(PREFACES, "");
  const prose = whole ? own : own.replace(BLOCK, "Some of this is only in the text.");
  const written = plain(prose);
  const masked = maskCredentials(isCard ? withoutKeyBodies(written) : written);
  const safe = withoutSecrets(masked);
  // What a card asks about has to be heard as it is. Elsewhere an address may well sign someone in.
  const text = isCard
    ? safe.replace(/type(?= your answer\.$)/, "say")
    : safe.replace(ADDRESS, (_, host) => `a link to ${host.split("@").at(-1)}`);
  const lines = text.split("\n");
  const receipts = isCard ? [] : lines.filter((line) => RECEIPT.test(line));
  const others = lines.filter((line) => !receipts.includes(line));
  const body = sentences(others.map(isCard ? verbatim : tidied));
  const choices = choicesOf(post.buttons ?? [], isCard, card);
  const unread = isCard ? [post.files?.length && HAS_FILE, masked !== written && HAS_KEY] : [];
  const gaps = unread.filter(Boolean).join(" ");
  // A card's warnings come last, so a long argument would push them out.
  const isLong = isCard && body.length + choices.length + gaps.length + 102 > MAX_SPOKEN_LENGTH;
  const warnings = lines.filter((line) => isLong && WARNING.test(line)).slice(-3);
  const kept = [...receipts.map(tidied), ...warnings.map((line) => head(verbatim(line), 400))];
  const closing = `${sentences([...kept, gaps])} ${choices}`;
  const ending = head(closing, ENDING_LENGTH);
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
    visual:
      prose !== post.markdown || text !== written || ending !== closing || (whole && shortened),
  };
}

/** Masked whole, a private key would take along any words that were put between its markers. */
function withoutKeyBodies(text: string): string {
  return text.replace(/PRIVATE KEY.*/s, (rest) => rest.replace(KEY_BODY, `${HIDDEN}\n`));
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

function tidied(line: string): string {
  const words = line.replace(/^✓ /, "Done: ").replace(WARNING, "Warning: ").replace(PICTURES, "");
  return /[^\s─|:-]/.test(words) ? words : "";
}

/** Any line of a card may be a real argument, so nothing is left out. */
function verbatim(line: string): string {
  return line
    .replace(WARNING, "Warning: ")
    .replace(/[><|`~*[\]]/g, (sign) => ` ${SIGNS[sign]} `)
    .replace(/ +/g, " ");
}

function sentences(lines: readonly string[]): string {
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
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
