/** Discord's Markdown. Its limit counts the markup too. */

import { MessageFlags } from "discord.js";
import { type Body, MAX_NOTE_LENGTH, type Outgoing, type Part } from "../../core/channel.ts";
import { oneLine, shorten } from "../../core/words.ts";
import { type Dialect, PLAIN } from "../markdown/dialect.ts";
import { render } from "../markdown/render.ts";
import { withFilesApart } from "../outgoing.ts";

export const MAX_MESSAGE_LENGTH = 2000;

/** Goes with every message and every edit: no link previews, and nobody is notified by name. */
export const QUIET = {
  flags: MessageFlags.SuppressEmbeds,
  allowed_mentions: { parse: [], replied_user: false },
} as const;

const SMALL_PRINT = "\n-# ";
const ZERO_WIDTH = "\u200b";
/**
 * Marks that touch, as in `**a***b*`, run together. Each style is drawn between these two, which
 * cannot occur in text, so that a seam can be found and kept open.
 */
const OPENS = "\x02";
const CLOSES = "\x03";

/** Marks, then what starts a list, a link or an emoji, whose name may go on in the next text. */
const SPECIAL =
  /[\\*_~`|[\]<>#]|(?<=^\s*)[-+]|(?<=^\s*\d+)\.|:(?=\/\/|[\w+-]+:|[a-z]*(?![\s\S]))/gm;

function escapeText(text: string): string {
  return text.replace(SPECIAL, "\\$&");
}

function between(mark: string, inner: string): string {
  return `${OPENS}${mark}${inner}${mark}${CLOSES}`;
}

/** Code has no escapes, and three backticks always make a block, so a longer run is broken up. */
function code(text: string): string {
  if (!text.includes("`")) return between("`", text);
  const padded = text.replace(/`(?=`)/g, `\`${ZERO_WIDTH}`).replace(/^(?= *`)|(?<=` *)$/g, " ");
  return between("``", padded);
}

function block(text: string, language: string): string {
  // Discord drops empty lines at either end, and a block of nothing else would not close.
  const lines = text.replace(/(?<=``)(?=`)|^(?=\n)|(?<=\n)$/g, ZERO_WIDTH);
  return between("```", `${language}\n${lines}\n`);
}

function link(inner: string, href: string, bare: boolean): string {
  if (href.startsWith("mailto:")) {
    return bare ? inner : `${inner} (${escapeText(href.slice("mailto:".length))})`;
  }
  const written = joinSeams(inner).replace(/\\(.)|[*~\u200b]/g, "$1");
  if (bare && /^https?:\/\/[^\s<>\\]+$/.test(written)) return `<${written}>`;
  // A label shows its backslashes, and a bracket ends a destination.
  if (!/[\\\n]/.test(inner) && !/[()\\]/.test(href)) return `[${inner}](<${href}>)`;
  return bare ? inner : `${inner} (<${href}>)`;
}

const DISCORD: Dialect = {
  length: MAX_MESSAGE_LENGTH,
  // Each character of the note may need a backslash.
  fits: ({ rich }) =>
    joinSeams(rich).length + MAX_NOTE_LENGTH + SMALL_PRINT.length <= MAX_MESSAGE_LENGTH,
  mentions: /@(?:everyone|here)/g,
  text: escapeText,
  code,
  block,
  bold: (inner) => between("**", inner),
  italic: (inner) => between("*", inner),
  // The closing mark is found without regard to escapes.
  strike: (inner) => between("~~", inner.endsWith("~") ? inner + ZERO_WIDTH : inner),
  quote: PLAIN.quote,
  link,
};

function joinSeams(rich: string): string {
  return rich
    .replaceAll(CLOSES + OPENS, ZERO_WIDTH)
    .replaceAll(OPENS, "")
    .replaceAll(CLOSES, "");
}

/** Each file is a message of its own, so that no request can outgrow Discord's limit. */
export function renderDiscord(body: Body): Part[] {
  return withFilesApart(body, () =>
    render(body, DISCORD).map(({ rich, plain }) => ({ rich: joinSeams(rich), plain })),
  );
}

/** One line in which nothing is a style, a link or a mention. At most twice `length` long. */
export function inert(text: string, length: number): string {
  const line = shorten(oneLine(text), length);
  return line.replace(/[\\*_~`|[\]<>#@:+-]|\.(?=\S)|(?<=^\d+)\./g, "\\$&");
}

export function contentOf({ part, note = "" }: Outgoing): string {
  const line = inert(note, MAX_NOTE_LENGTH);
  return line ? `${part.rich}${SMALL_PRINT}${line}`.trimStart() : part.rich;
}
