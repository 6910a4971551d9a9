/** What is read of Slack's payloads. Everything else in them is dropped here. */
import { z } from "zod";

const text = z.string().optional().catch(undefined);
const flag = z.boolean().optional().catch(undefined);

/** A message's time and id in one. All have the same width, so they compare as strings. */
const ts = z.string().regex(/^\d{10}\.\d{6}$/);

export function tsAt(time: number): string {
  return (time / 1000).toFixed(6).padStart(17, "0");
}

export function timeOf(stamp: string): number {
  return Math.round(Number(stamp) * 1000);
}

const file = z.object({
  id: z.string(),
  name: text,
  mimetype: text,
  size: z.number().optional().catch(undefined),
  mode: text,
  subtype: text,
  /** Who uploaded it. */
  user: text,
});

/** A shared message, or the preview of a link. */
const attachment = z.object({
  is_share: flag,
  is_msg_unfurl: flag,
  author_name: text,
  text,
  fallback: text,
  files: z.array(file).optional(),
});

/** The same in a `message` event, an `app_mention` event and the history. */
export const messageSchema = z.object({
  type: z.enum(["message", "app_mention"]),
  subtype: text,
  ts,
  thread_ts: ts.optional(),
  parent_user_id: text,
  latest_reply: ts.optional(),
  user: text,
  bot_id: text,
  username: text,
  text,
  blocks: z.unknown().optional(),
  files: z.array(file).optional(),
  attachments: z.array(attachment).optional(),
});

export const eventSchema = z.object({
  event: z.looseObject({ type: z.string(), channel: text }),
});

export const pressSchema = z.object({
  type: z.literal("block_actions"),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  message: z.object({ ts, thread_ts: ts.optional() }),
  actions: z.tuple([z.object({ value: z.string(), action_ts: z.string() })], z.unknown()),
});

export const commandSchema = z.object({
  text: z.string().default(""),
  user_id: z.string(),
  channel_id: z.string(),
  trigger_id: z.string(),
});

export type Message = z.output<typeof messageSchema>;
export type SlackFile = z.output<typeof file>;
export type Pressed = z.output<typeof pressSchema>;
export type SlashCommand = z.output<typeof commandSchema>;
