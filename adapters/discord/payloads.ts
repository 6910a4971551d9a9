/** The parts of Discord's payloads that Reeve reads. Discord adds fields often, so others are let be. */
import { z } from "zod";

/** Ids grow with time, so they also order messages. They go into paths, so they must be digits. */
export const snowflake = z.string().regex(/^\d{1,20}$/);

function listOf<Item extends z.ZodType>(item: Item) {
  return z.array(item).default([]);
}

const user = z.object({
  id: snowflake,
  username: z.string(),
  global_name: z.string().nullish(),
  bot: z.boolean().optional(),
});

const attachment = z.object({
  id: snowflake,
  filename: z.string(),
  content_type: z.string().nullish(),
  size: z.number(),
  url: z.string(),
});

const embed = z.object({
  title: z.string().nullish(),
  description: z.string().nullish(),
  fields: listOf(z.object({ name: z.string(), value: z.string() })),
});

const content = z.object({
  content: z.string().default(""),
  mentions: listOf(user),
  attachments: listOf(attachment),
  embeds: listOf(embed),
  sticker_items: listOf(z.unknown()),
  poll: z.unknown().optional(),
});

const posted = content.extend({
  id: snowflake,
  type: z.number().default(0),
  flags: z.number().default(0),
  author: user,
  webhook_id: z.string().nullish(),
  message_snapshots: listOf(z.object({ message: content })),
});

export const messageSchema = posted.extend({
  timestamp: z.iso.datetime({ offset: true }),
  referenced_message: posted.nullish(),
});

/** What is needed of even a malformed message, to move past it. */
export const envelopeSchema = z.looseObject({
  id: snowflake,
  channel_id: snowflake,
  guild_id: snowflake.nullish(),
});

export const idSchema = z.object({ id: snowflake });

export const channelSchema = idSchema.extend({
  type: z.number(),
  name: z.string().nullish(),
  guild_id: snowflake.nullish(),
  parent_id: snowflake.nullish(),
  last_message_id: snowflake.nullish(),
});

export const guildSchema = idSchema.extend({
  name: z.string(),
  joined_at: z.iso.datetime({ offset: true }).nullish(),
  roles: listOf(idSchema.extend({ tags: z.object({ bot_id: snowflake.optional() }).nullish() })),
  channels: listOf(channelSchema),
  threads: listOf(channelSchema),
});

export const interactionSchema = idSchema.extend({
  token: z.string(),
  type: z.number(),
  guild_id: snowflake.nullish(),
  channel: channelSchema,
  member: z.object({ user }).nullish(),
  user: user.nullish(),
  message: idSchema.nullish(),
  data: z.object({
    custom_id: z.string().optional(),
    name: z.string().optional(),
    options: listOf(z.object({ value: z.unknown().optional() })),
  }),
});

export const readySchema = z.object({ user, application: idSchema });

export const gatewaySchema = z.object({
  url: z.url({ protocol: /^wss?$/ }),
  shards: z.number(),
  session_start_limit: z.object({
    total: z.number(),
    remaining: z.number(),
    reset_after: z.number(),
    max_concurrency: z.number(),
  }),
});

export type User = z.output<typeof user>;
export type Content = z.output<typeof content>;
export type Posted = z.output<typeof posted>;
export type Message = z.output<typeof messageSchema>;
export type Envelope = z.output<typeof envelopeSchema>;
export type Channel = z.output<typeof channelSchema>;
export type Guild = z.output<typeof guildSchema>;
export type Interaction = z.output<typeof interactionSchema>;
export type Ready = z.output<typeof readySchema>;
export type Gateway = z.output<typeof gatewaySchema>;
