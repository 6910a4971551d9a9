/** The Bot API's fields for a message: its text, in HTML and without, and its buttons. */

import type { InlineKeyboardMarkup, MessageEntity } from "grammy/types";
import type { Button, Outgoing } from "../../core/channel.ts";
import { findLinks } from "../../core/links.ts";
import { noteOf } from "../outgoing.ts";
import { escapeHtml } from "./html.ts";

/** About how many characters fit across a phone. Buttons share a row equally, and clip the rest. */
const ROW_WIDTH = 36;
const BUTTON_PADDING = 3;
/** Telegram ignores any further ones. */
const MAX_ENTITIES = 100;

export interface Fields {
  readonly text: string;
  readonly parse_mode?: "HTML";
  readonly entities?: MessageEntity[];
  readonly link_preview_options: { readonly is_disabled: true };
  readonly reply_markup?: InlineKeyboardMarkup;
}

export function richFields(message: Outgoing): Fields {
  const note = noteOf(message);
  const text = under(message.part.rich, note && `<i>${inertHtml(note)}</i>`);
  return { text, parse_mode: "HTML", ...sharedFields(message) };
}

/** Telegram links addresses in plain text too, so here each is marked as code. */
export function plainFields(message: Outgoing): Fields {
  const text = under(message.part.plain, noteOf(message));
  const spans = liveSpans(text);
  const entities: MessageEntity[] =
    spans.length > MAX_ENTITIES
      ? [{ type: "pre", offset: 0, length: text.length }]
      : spans.map(({ start, end }) => ({ type: "code", offset: start, length: end - start }));
  return { text, entities, ...sharedFields(message) };
}

/** The same text as a file's caption, which never has a link preview. */
export function captionFields({ text, parse_mode, entities, reply_markup }: Fields) {
  return { caption: text || undefined, parse_mode, caption_entities: entities, reply_markup };
}

function sharedFields({ buttons = [] }: Outgoing): Omit<Fields, "text"> {
  const inline_keyboard = rowsOf(buttons).map((row) =>
    row.map(({ label, data }) => ({ text: label, callback_data: data })),
  );
  return {
    link_preview_options: { is_disabled: true },
    reply_markup: buttons.length > 0 ? { inline_keyboard } : undefined,
  };
}

function rowsOf(buttons: readonly Button[]): Button[][] {
  const rows: Button[][] = [];
  for (const button of buttons) {
    const row = rows.at(-1);
    if (row && fits([...row, button])) row.push(button);
    else rows.push([button]);
  }
  return rows;
}

function fits(row: readonly Button[]): boolean {
  return row.every(({ label }) => (label.length + BUTTON_PADDING) * row.length <= ROW_WIDTH);
}

function under(text: string, note: string): string {
  return text && note ? `${text}\n\n${note}` : text || note;
}

function inertHtml(text: string): string {
  let html = "";
  let done = 0;
  for (const { start, end } of liveSpans(text)) {
    html += `${escapeHtml(text.slice(done, start))}<code>${escapeHtml(text.slice(start, end))}</code>`;
    done = end;
  }
  return html + escapeHtml(text.slice(done));
}

/** What Telegram would turn into a link or a mention, in order. */
function liveSpans(text: string): { start: number; end: number }[] {
  const links = findLinks(text);
  const mentions = [...text.matchAll(/(?<!\w)@\w+/g)]
    .map(({ 0: name, index }) => ({ start: index, end: index + name.length }))
    .filter(({ start, end }) => !links.some((link) => link.start < end && start < link.end));
  return [...links, ...mentions].sort((a, b) => a.start - b.start);
}
