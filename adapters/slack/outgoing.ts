/** The Web API's fields for a message: its blocks, its buttons, and the text for a notification. */

import type { types } from "@slack/bolt";
import type { Button, Outgoing } from "../../core/channel.ts";
import { shorten } from "../../core/words.ts";
import { noteOf } from "../outgoing.ts";
import { escapeText, type Run, richText, runsOf } from "./rich-text.ts";

const MAX_LABEL_LENGTH = 75;
const MAX_BUTTONS_IN_BLOCK = 25;

/** `parse` has another default in an edit than in a post, so nothing is left to a default. */
const INERT = {
  parse: "none",
  mrkdwn: false,
  link_names: false,
  unfurl_links: false,
  unfurl_media: false,
} as const;

export type Fields = typeof INERT & { readonly text: string; readonly blocks: types.KnownBlock[] };

export function richFields(message: Outgoing): Fields {
  const { rich } = message.part;
  return rich ? fieldsOf(runsOf(rich), message) : plainFields(message);
}

export function plainFields(message: Outgoing): Fields {
  return fieldsOf([{ text: plainOf(message) }], message);
}

function fieldsOf(runs: readonly Run[], message: Outgoing): Fields {
  const note = noteOf(message);
  const under: Run[] = note ? [{ text: "\n\n" }, { text: note, style: { italic: true } }] : [];
  return {
    ...INERT,
    text: escapeText(plainOf(message)),
    blocks: [richText([...runs, ...under]), ...actionsOf(message.buttons ?? [])],
  };
}

function plainOf({ part }: Outgoing): string {
  return part.plain || (part.files ?? []).map((file) => file.name).join(", ");
}

function actionsOf(buttons: readonly Button[]): types.ActionsBlock[] {
  const blocks: types.ActionsBlock[] = [];
  for (const [index, { label, data }] of buttons.entries()) {
    if (index % MAX_BUTTONS_IN_BLOCK === 0) blocks.push({ type: "actions", elements: [] });
    blocks.at(-1)?.elements.push({
      type: "button",
      action_id: `button-${index}`,
      text: { type: "plain_text", text: shorten(label, MAX_LABEL_LENGTH), emoji: false },
      value: data,
    });
  }
  return blocks;
}
