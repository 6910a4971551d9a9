/** Sends, edits and removes. The outbox's key is the nonce, so Discord drops a second send. */

import {
  ButtonStyle,
  ComponentType,
  MessageFlags,
  type RawFile,
  RESTJSONErrorCodes,
  type RESTPatchAPIChannelMessageJSONBody,
  Routes,
} from "discord.js";
import {
  type Adapter,
  type Button,
  ChannelError,
  type Outgoing,
  type Place,
  type Upload,
} from "../../core/channel.ts";
import type { Log } from "../../core/log.ts";
import { messageOf } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import { readUpload } from "../outgoing.ts";
import { type Api, expecting } from "./api.ts";
import { isRefusal } from "./faults.ts";
import { contentOf, QUIET } from "./markup.ts";
import { idSchema, snowflake } from "./payloads.ts";
import { channelOf } from "./rooms.ts";

const { CannotReplyWithoutPermissionToReadMessageHistory: CANNOT_REPLY, UnknownMessage } =
  RESTJSONErrorCodes;

const ROW_LENGTH = 5;
const MAX_BUTTONS = 25;
const MAX_LABEL_LENGTH = 80;

export function createSending(
  api: Api,
  log: Log,
  sent: (channel: string, id: string) => void,
): Pick<Adapter, "send" | "edit" | "remove" | "typing"> {
  return {
    async send(place, message) {
      const channel = channelOf(place);
      const files = await Promise.all((message.part.files ?? []).map(read));
      const body = {
        ...(voiceFieldsOf(message) ?? fieldsOf(message)),
        nonce: message.key,
        enforce_nonce: true,
      };
      const post = (more?: object) =>
        api.call("POST", Routes.channelMessages(channel), { body: { ...body, ...more }, files });
      const answer = await post(replyOf(place, message)).catch((error: unknown) => {
        // Nothing was sent, and the words matter more than what they point at.
        if (isRefusal(error, CANNOT_REPLY)) return post();
        throw error;
      });
      const { id } = expecting(idSchema, answer);
      sent(channel, id);
      return id;
    },

    async edit(place, id, message) {
      await api.call("PATCH", routeTo(place, id), { body: fieldsOf(message) });
    },

    async remove(place, id) {
      await api.call("DELETE", routeTo(place, id)).catch((error: unknown) => {
        if (!isRefusal(error, UnknownMessage)) throw error;
      });
    },

    async typing(place) {
      try {
        await api.call("POST", Routes.channelTyping(channelOf(place)));
      } catch (error) {
        log.debug({ reason: messageOf(error) }, "Discord did not show typing");
      }
    },
  };
}

function fieldsOf(message: Outgoing): object {
  return { ...QUIET, content: contentOf(message), components: rowsOf(message.buttons ?? []) };
}

/** A voice message may hold nothing else, not even a note. */
function voiceFieldsOf({ part }: Outgoing): object | undefined {
  const [file] = part.files ?? [];
  if (!file?.voice) return undefined;
  const { seconds: duration_secs, waveform } = file.voice;
  const attachments = [{ id: 0, filename: file.name, duration_secs, waveform }];
  return { ...QUIET, flags: MessageFlags.IsVoiceMessage, attachments };
}

function rowsOf(buttons: readonly Button[]): RESTPatchAPIChannelMessageJSONBody["components"] {
  if (buttons.length > MAX_BUTTONS) {
    throw new ChannelError("refused", `A message on Discord holds at most ${MAX_BUTTONS} buttons.`);
  }
  return Array.from({ length: Math.ceil(buttons.length / ROW_LENGTH) }, (_, row) => ({
    type: ComponentType.ActionRow,
    components: buttons.slice(row * ROW_LENGTH, (row + 1) * ROW_LENGTH).map(({ label, data }) => ({
      type: ComponentType.Button,
      style: ButtonStyle.Secondary,
      label: shorten(label.trim() || "…", MAX_LABEL_LENGTH),
      custom_id: data,
    })),
  }));
}

/** Only a server's channel needs to be shown what is being answered. A slash command is no message. */
function replyOf({ envelope }: Place, { answers }: Outgoing): object | undefined {
  if (!envelope || !snowflake.safeParse(answers).success) return undefined;
  return { message_reference: { message_id: answers, fail_if_not_exists: false } };
}

function routeTo(place: Place, id: string): `/${string}` {
  if (snowflake.safeParse(id).success) return Routes.channelMessage(channelOf(place), id);
  throw new ChannelError("refused", "That is not a message on Discord.");
}

async function read(file: Upload): Promise<RawFile> {
  return { name: file.name, contentType: file.type, data: await readUpload(file) };
}
