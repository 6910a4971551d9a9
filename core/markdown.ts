/** Ways to put other people's text into Markdown so that it stays text. */

import { INVISIBLE } from "./words.ts";

/** Spells out characters that would hide or reorder text, so that a card shows what is there. */
export function reveal(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** For short, harmless text such as a name. Use `code` for anything that may hold an address. */
export function literal(text: string): string {
  return reveal(text)
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>~|#&!]/g, "\\$&");
}

/** Plain sentences that may quote a path or another program. Only what is in backticks is code. */
export function prose(text: string): string {
  return text.replace(/`([^`]+)`|[^`]+|`/g, (piece, command?: string) =>
    command ? code(command) : literal(piece),
  );
}

export function code(text: string): string {
  const shown = reveal(text).replaceAll("\n", "\\n");
  const ticks = ticksAround(shown, 1);
  const space = /^[` ]|[` ]$|^$/.test(shown) ? " " : "";
  return `${ticks}${space}${shown}${space}${ticks}`;
}

export function block(text: string): string {
  const shown = reveal(text);
  const ticks = ticksAround(shown, 3);
  return `${ticks}\n${shown}\n${ticks}`;
}

export function ticksAround(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}

/** A line of Reeve's own Markdown as plain text, for a button's label or the terminal. */
export function unmarked(markdown: string): string {
  return markdown.replace(/(`+) ?(.*?) ?\1|\\(.)|\*\*/g, "$2$3");
}

/** Text, or what a condition leaves in its place. */
type Piece = string | false | 0 | null | undefined;

export function paragraphs(...pieces: Piece[]): string {
  return pieces.filter(Boolean).join("\n\n");
}

export function bullets(...items: Piece[]): string {
  return items.flatMap((item) => (item ? `- ${item}` : [])).join("\n");
}
