/** What becomes of each gateway event. It outlives connections, and ends with its signal. */

import { Routes, SnowflakeUtil } from "discord.js";
import type { z } from "zod";
import { messageOf } from "../../core/problem.ts";
import type { Loop } from "../listening.ts";
import type { Api } from "./api.ts";
import { Backlog } from "./backlog.ts";
import { Cursors, compareIds, newest } from "./cursors.ts";
import { isFromPerson, translate } from "./incoming.ts";
import { answerWith, commandsOf, eventOf } from "./interactions.ts";
import {
  channelSchema,
  type Envelope,
  envelopeSchema,
  type Guild,
  guildSchema,
  type Interaction,
  interactionSchema,
  messageSchema,
  type Ready,
} from "./payloads.ts";
import { Rooms } from "./rooms.ts";

const NOT_STORED = "I couldn't store that, so nothing was done. Try again in a moment.";

interface Receiving extends Omit<Loop, "report"> {
  readonly api: Api;
}

export class Receiver {
  readonly cursors: Cursors;
  readonly backlog: Backlog;
  readonly #rooms: Rooms;
  #botId = "";
  /** The newest id that was stored before this session. Absent on a first start. */
  #lastSeen: string | undefined;

  constructor(private readonly parts: Receiving) {
    this.cursors = new Cursors(parts.inlet);
    this.#rooms = new Rooms(() => this.#botId, parts.api, parts.signal);
    this.backlog = new Backlog({
      ...parts,
      cursors: this.cursors,
      store: (message, from) => this.#store(message, from),
      recovered: () => parts.inlet.reachable(),
    });
  }

  identified({ user, application }: Ready): void {
    const { api, menu, signal } = this.parts;
    const known = this.cursors.all();
    this.#botId = user.id;
    this.#lastSeen = known[0]?.value;
    void this.backlog.catchUp(known.map(({ name }) => name));
    api
      .call("PUT", Routes.applicationCommands(application.id), { body: commandsOf(menu), signal })
      .catch((error) => this.#warn(error, "The slash commands were not registered"));
  }

  heard(type: string, data: unknown): void {
    const read = <Shape>(schema: z.ZodType<Shape>, use: (payload: Shape) => void) => {
      const payload = this.#parse(schema, data);
      if (payload) use(payload);
    };
    if (type === "MESSAGE_CREATE") read(envelopeSchema, (message) => this.backlog.add(message));
    if (type === "INTERACTION_CREATE") read(interactionSchema, (each) => this.#interact(each));
    if (/^GUILD_(CREATE|UPDATE)$/.test(type)) read(guildSchema, (guild) => this.#enter(guild));
    if (/^(CHANNEL|THREAD)_(CREATE|UPDATE)$/.test(type)) {
      read(channelSchema, (channel) => this.#rooms.learnChannel(channel));
    }
  }

  async #store(raw: Envelope, from: "gateway" | "history"): Promise<void> {
    const { menu, signal } = this.parts;
    const { id, channel_id: channel } = raw;
    const message = this.#parse(messageSchema, raw);
    const wanted = message && isFromPerson(message);
    // The history never says which server a message is in.
    const direct = from === "gateway" && !raw.guild_id;
    const room =
      wanted && (direct ? { place: { chat: channel } } : await this.#rooms.find(channel));
    if (signal.aborted) return;
    const event =
      message && room ? translate(message, room, { botId: this.#botId, menu }) : undefined;
    this.cursors.pass(channel, id, event);
  }

  /** A server lists its channels and open threads, among them those that Reeve has never heard. */
  #enter(guild: Guild): void {
    this.#rooms.learnGuild(guild);
    if (!this.#lastSeen || !guild.joined_at) return;
    const joined = SnowflakeUtil.generate({
      timestamp: Date.parse(guild.joined_at),
      increment: 0n,
    });
    const since = newest(this.#lastSeen, String(joined));
    const unread = [...guild.channels, ...guild.threads]
      .filter(
        ({ id, last_message_id: last }) =>
          last && compareIds(last, this.cursors.of(id) ?? since) > 0,
      )
      .map(({ id }) => id);
    for (const channel of unread) this.cursors.begin(channel, since);
    void this.backlog.catchUp(unread);
  }

  #interact(interaction: Interaction): void {
    const { api, signal } = this.parts;
    const { id, token, channel, guild_id } = interaction;
    const event = eventOf(interaction, this.#rooms.describe({ ...channel, guild_id }));
    if (!event) return;
    let words: string | undefined;
    try {
      words = this.cursors.beside(channel.id, id, event);
      // A slash command needs words in return. Its real answer comes through the outbox.
      if (event.kind === "message") words = `Got /${interaction.data.name}.`;
    } catch (error) {
      this.#warn(error, "An interaction was not stored");
      words = NOT_STORED;
    }
    const call = { body: answerWith(words), auth: false, signal };
    api
      .call("POST", Routes.interactionCallback(id, token), call)
      .catch((error) => this.#warn(error, "An interaction was not answered"));
  }

  #parse<Shape>(schema: z.ZodType<Shape>, data: unknown): Shape | undefined {
    const { data: payload, error } = schema.safeParse(data);
    const fields = error?.issues.map((issue) => issue.path.join("."));
    if (fields) this.parts.log.warn({ fields }, "Skipped a malformed event from Discord");
    return payload;
  }

  #warn(error: unknown, what: string): void {
    if (!this.parts.signal.aborted) this.parts.log.warn({ reason: messageOf(error) }, what);
  }
}
