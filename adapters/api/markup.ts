/**
 * Markdown for a client that draws it by itself, and fetches any image in it unasked. It is redrawn
 * only if it holds an address that is not vouched for, or anything that could hide one.
 */
import type { Body } from "../../core/channel.ts";
import { findLinks } from "../../core/links.ts";
import { block, code } from "../../core/markdown.ts";
import { type Dialect, PLAIN } from "../markdown/dialect.ts";
import { render } from "../markdown/render.ts";

/** A link or image, a tag, an entity, or an escape within an address. */
const HIDING = /\]\(|\]:|<[a-z]|&#?\w+;|\\[.:/@]/i;
/** Whatever can change how later lines are read. A table cuts code in two at a bar. */
const OPENING = /[`[<|]|~~~/;
/** Words that are drawn as they are written. */
const PROSE = /^\p{L}[\p{L}\p{M}\p{N} ,.;:?!'"’“”()%–—、。，！？-]*$/u;

const MARKDOWN: Dialect = {
  length: Number.MAX_SAFE_INTEGER,
  text: (text) => text.replace(/[\\`*_[\]<&~|]|!$/g, "\\$&"),
  code,
  block: (text, language) => block(text).replace("\n", `${language}\n`),
  bold: (inner) => `**${inner}**`,
  italic: (inner) => `*${inner}*`,
  strike: (inner) => `~~${inner}~~`,
  quote: PLAIN.quote,
  link: (inner, href) => `[${inner}](<${href.replace(/[<>\\]/g, encodeURIComponent)}>)`,
};

const isRisky = (text: string) => HIDING.test(text) || findLinks(text).length > 0;

/** The leading lines that stay as they are, whatever follows them. */
function settled(markdown: string): string {
  const lines = markdown.split(/(?<=\n)/);
  const end = lines.findIndex(
    (line) => !line.endsWith("\n") || OPENING.test(line) || isRisky(line),
  );
  return lines.slice(0, end < 0 ? undefined : end).join("");
}

/** Of a draft that ends with a whole word: what is settled, and a last line of plain prose. */
function sendable(draft: string): string {
  const start = settled(draft);
  const rest = draft.slice(start.length);
  return PROSE.test(rest) && !isRisky(rest) ? draft : start;
}

function defused({ markdown, links }: Body): string {
  if (!links || !isRisky(markdown)) return markdown;
  const start = settled(markdown);
  const parts = render({ markdown: markdown.slice(start.length), links }, MARKDOWN);
  return start + parts.map(({ rich }) => rich).join("\n\n");
}

export const clientMarkup = { sendable, defused };
