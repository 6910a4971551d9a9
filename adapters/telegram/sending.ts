/**
 * Sends, edits and removes. Only after a refusal, when nothing was sent, is another form tried:
 * plain text for markup, a document for a photo, and a group's new id for its old one.
 */
import type { RawApi } from "grammy";
import {
  type Adapter,
  ChannelError,
  type Outgoing,
  type Place,
  type Upload,
} from "../../core/channel.ts";
import type { Log } from "../../core/log.ts";
import { messageOf } from "../../core/problem.ts";
import { type Bot, Moved, TRANSFER_TIMEOUT } from "./bot.ts";
import { messageId, messageNumber } from "./message-id.ts";
import { captionFields, type Fields, plainFields, richFields } from "./outgoing.ts";
import { inputFileOf, mayBePhoto } from "./uploads.ts";

const BAD_MARKUP = /entit(y|ies)|\burl\b/i;
const BAD_PHOTO = /photo|image|file|media|too (big|large)/i;

type Target = Pick<
  Parameters<RawApi["sendMessage"]>[0],
  "chat_id" | "message_thread_id" | "reply_parameters"
>;

export function createSending(
  currentBot: () => Bot,
  log: Log,
): Pick<Adapter, "send" | "edit" | "remove" | "typing"> {
  async function richOrPlain<Result>(
    message: Outgoing,
    attempt: (fields: Fields) => Promise<Result>,
  ): Promise<Result> {
    try {
      return await attempt(richFields(message));
    } catch (error) {
      if (!isRefusal(error, BAD_MARKUP)) throw error;
      log.warn({ reason: messageOf(error) }, "Sending plain text in place of refused markup");
      return attempt(plainFields(message));
    }
  }

  /** Returns the new message's number. */
  function post(bot: Bot, target: Target, message: Outgoing): Promise<number> {
    const [upload] = message.part.files ?? [];
    if (upload) return postFile(bot, target, message, upload);
    return richOrPlain(message, (fields) =>
      bot.call((api, abort) => numberOf(api.sendMessage({ ...target, ...fields }, abort))),
    );
  }

  async function postFile(bot: Bot, target: Target, message: Outgoing, upload: Upload) {
    const file = await inputFileOf(upload);
    const duration = Math.ceil(upload.voice?.seconds ?? 0);
    const sendAs = (kind: "photo" | "voice" | "document") =>
      richOrPlain(message, (fields) => {
        const shared = { ...target, ...captionFields(fields) };
        // Left to detect a document's type, Telegram turns some into stickers or videos.
        const document = { ...shared, document: file, disable_content_type_detection: true };
        return bot.call(
          (api, abort) => {
            if (kind === "photo") return numberOf(api.sendPhoto({ ...shared, photo: file }, abort));
            if (kind === "document") return numberOf(api.sendDocument(document, abort));
            return numberOf(api.sendVoice({ ...shared, voice: file, duration }, abort));
          },
          { timeout: TRANSFER_TIMEOUT },
        );
      });
    if (upload.voice) return sendAs("voice");
    if (!mayBePhoto(upload)) return sendAs("document");
    return sendAs("photo").catch((error) => {
      if (!isRefusal(error, BAD_PHOTO)) throw error;
      log.info({ reason: messageOf(error) }, "Sending a document in place of a refused photo");
      return sendAs("document");
    });
  }

  return {
    async send(place, message) {
      const bot = currentBot();
      const target = { ...targetOf(place), reply_parameters: replyOf(bot, place, message) };
      const sent = await post(bot, target, message).catch((error) => {
        // A preview would stay unfinished there: under the old id it cannot be edited.
        if (!(error instanceof Moved) || message.kind === "preview") throw error;
        return post(bot, targetOf({ chat: error.chat }), message);
      });
      return messageId(bot.id, sent);
    },

    async edit(place, id, message) {
      const { part, note } = message;
      if (part.files && !note) throw new ChannelError("refused", "An edit cannot add a file.");
      const bot = currentBot();
      const target = existing(bot, place, id);
      await richOrPlain(message, (fields) =>
        bot.call((api, abort) =>
          part.files
            ? api.editMessageCaption({ ...target, ...captionFields(fields) }, abort)
            : api.editMessageText({ ...target, ...fields }, abort),
        ),
      ).catch((error) => {
        if (!isRefusal(error, /message is not modified/)) throw error;
      });
    },

    async remove(place, id) {
      const bot = currentBot();
      const target = existing(bot, place, id);
      await bot
        .call((api, abort) => api.deleteMessage(target, abort))
        .catch((error) => {
          if (!isRefusal(error, /message to delete not found/)) throw error;
        });
    },

    async typing(place) {
      const action = { ...targetOf(place), action: "typing" } as const;
      try {
        await currentBot().call((api, abort) => api.sendChatAction(action, abort));
      } catch (error) {
        log.debug({ reason: messageOf(error) }, "Typing was not shown");
      }
    },
  };
}

async function numberOf(sending: Promise<{ message_id: number }>): Promise<number> {
  return (await sending).message_id;
}

function targetOf({ chat, thread }: Place) {
  return { chat_id: Number(chat), message_thread_id: thread ? Number(thread) : undefined };
}

function existing(bot: Bot, place: Place, id: string) {
  const number = messageNumber(bot.id, id);
  if (number === undefined) throw new ChannelError("refused", "Another bot sent that message.");
  return { chat_id: Number(place.chat), message_id: number };
}

/** Only a group, whose id is negative, needs to be shown what is being answered. */
function replyOf(bot: Bot, place: Place, { answers }: Outgoing) {
  const number = answers && place.chat.startsWith("-") && messageNumber(bot.id, answers);
  return number ? { message_id: number, allow_sending_without_reply: true } : undefined;
}

function isRefusal(error: unknown, reason: RegExp): boolean {
  return error instanceof ChannelError && error.fault === "refused" && reason.test(error.message);
}
