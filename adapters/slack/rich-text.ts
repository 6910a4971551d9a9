/**
 * Slack's rich text. Its mrkdwn has no way to escape a star or a backtick, and it links addresses
 * even in code. Rich text is a structure, so in it nothing is markup, a link or a mention unless it
 * is said to be. A part's `rich` is a list of styled runs, one line of JSON each.
 */

import type { types } from "@slack/bolt";
import type { Body, Part } from "../../core/channel.ts";
import type { Dialect } from "../markdown/dialect.ts";
import { render } from "../markdown/render.ts";
import { withFilesApart } from "../outgoing.ts";

/** `chat.update` counts it in UTF-8 bytes, and any part may have to replace a preview. */
export const MAX_MESSAGE_LENGTH = 4000;
/** Slack refuses blocks of about 13,000 characters in all. The rest is for a note and buttons. */
const MAX_BLOCK_BYTES = 9000;

type Frame = "rich_text_section" | "rich_text_quote" | "rich_text_preformatted";

export interface Run {
  readonly text: string;
  readonly url?: string;
  readonly style?: { bold?: true; italic?: true; strike?: true; code?: true };
  readonly frame?: Frame;
}

export function runsOf(rich: string): Run[] {
  const lines = rich.split("\n").filter((line) => line.startsWith("{"));
  return lines.map((line) => JSON.parse(line) as Run);
}

const write = (run: Run) => (run.text ? `${JSON.stringify(run)}\n` : "");

function change(inner: string, changes: (run: Run) => Partial<Run>): string {
  return runsOf(inner)
    .map((run) => write({ ...run, ...changes(run) }))
    .join("");
}

const styled = (name: "bold" | "italic" | "strike") => (inner: string) =>
  change(inner, ({ style }) => ({ style: { ...style, [name]: true } }));

const SLACK: Dialect = {
  length: MAX_MESSAGE_LENGTH,
  fits: ({ rich, plain }) =>
    Buffer.byteLength(escapeText(plain)) <= MAX_MESSAGE_LENGTH &&
    Buffer.byteLength(JSON.stringify(richText(runsOf(rich)))) <= MAX_BLOCK_BYTES,
  text: (text) => write({ text }),
  code: (text) => write({ text, style: { code: true } }),
  block: (text) => write({ text, frame: "rich_text_preformatted" }),
  bold: styled("bold"),
  italic: styled("italic"),
  strike: styled("strike"),
  quote: (inner) => change(inner, () => ({ frame: "rich_text_quote" })),
  link: (inner, url) => change(inner, () => ({ url })),
};

/** Slack would read a file's comment as mrkdwn, so each file is a part of its own with no text. */
export function renderSlack(body: Body): Part[] {
  return withFilesApart(body, () => render(body, SLACK));
}

/** For a message's `text`, where this also disarms `<!channel>` and `<@U…>`. */
export function escapeText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function richText(runs: readonly Run[]): types.RichTextBlock {
  const frames: { type: Frame; elements: (types.RichTextText | types.RichTextLink)[] }[] = [];
  for (const { frame: type = "rich_text_section", url, ...shown } of runs) {
    const element = url
      ? { type: "link" as const, url, ...shown }
      : { type: "text" as const, ...shown };
    const last = frames.at(-1);
    if (last?.type === type) last.elements.push(element);
    else frames.push({ type, elements: [element] });
  }
  // A quote or a code block ends its own line, so the break that follows it would be a second one.
  for (const { type, elements } of frames.slice(1)) {
    const [first] = elements;
    if (type !== "rich_text_section" || !first?.text?.startsWith("\n")) continue;
    if (first.text.length > 1) first.text = first.text.slice(1);
    else if (elements.length > 1) elements.shift();
  }
  return { type: "rich_text", elements: frames };
}
