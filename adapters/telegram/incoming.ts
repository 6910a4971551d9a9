/** Turns an update into an event. Only what the sender wrote may end up in `text`. */
import type { Incoming, IncomingMessage, Place, Press } from "../../core/channel.ts";
import { SECOND } from "../../core/clock.ts";
import type { Outside } from "../../core/label.ts";
import { attachmentOf } from "./attachments.ts";
import { messageId } from "./message-id.ts";
import type { Content, Identity, Message, Origin, Query, Update, User } from "./update.ts";
import { ownWords, wholeText } from "./written.ts";

const GENERAL_TOPIC = 1;

/** The first match counts: a venue also has a `location`. */
const UNREADABLE = Object.entries({
  animation: "animation",
  checklist: "checklist",
  contact: "contact",
  dice: "dice roll",
  game: "game",
  giveaway: "giveaway",
  invoice: "invoice",
  paid_media: "paid media",
  poll: "poll",
  rich_message: "formatted article",
  sticker: "sticker",
  story: "story",
  venue: "place",
  location: "location",
});

/** Undefined for an update that is of no use, such as an edit, a bot's message or a new member. */
export function translate(update: Update, me: Identity, botId: string): Incoming | undefined {
  if (update.callback_query) return pressOf(update.callback_query, botId);
  return update.message && messageOf(update.message, me, botId);
}

function pressOf({ id, from, message, data }: Query, botId: string): Press | undefined {
  if (!message || data === undefined) return undefined;
  return {
    kind: "press",
    id: `press:${id}`,
    place: placeOf(message),
    sender: { id: String(from.id), name: nameOf(from) },
    group: groupOf(message, true),
    data,
    messageId: messageId(botId, message.message_id),
  };
}

function messageOf(message: Message, me: Identity, botId: string): IncomingMessage | undefined {
  const { from } = message;
  // A post in the name of a channel or group carries a placeholder sender that many people share.
  if (!from || from.is_bot || message.sender_chat) return undefined;
  const unreadable = UNREADABLE.find(([field]) => message[field] !== undefined)?.[1];
  const attached = attachmentOf(message);
  if (!message.text && !message.caption && !attached && !unreadable) return undefined;

  const borrowed = borrowedFrom(message);
  const own = borrowed ? undefined : ownWords(message, me);
  if (own?.calls === "other") return undefined;

  // In a topic, a message that replies to nothing points at the topic's opening.
  const opening = message.reply_to_message?.forum_topic_created;
  const replied = opening ? undefined : message.reply_to_message;
  const repliedAuthor = replied && !borrowedFrom(replied) ? replied.from?.id : undefined;
  const isOurs = replied && (repliedAuthor === me.id || repliedAuthor === from.id);
  const repliedText = message.quote?.text ?? (replied && !isOurs ? wholeText(replied) : "");
  const repliedName = replied ? authorOf(replied) : originName(message.external_reply?.origin);

  // "What is this?" in reply to a person's photo is about that photo.
  const repliedFile = replied && replied.from?.id !== me.id ? attachmentOf(replied) : undefined;
  const recorded =
    attached && message.voice && !borrowed && ({ ...attached, voice: "own" } as const);
  const attachments = [recorded || attached, repliedFile].filter((file) => file !== undefined);

  const quoted: Outside[] = [
    { source: { kind: "quoted message", name: repliedName }, content: repliedText },
    ...(borrowed ? [{ source: borrowed, content: wholeText(message) }] : []),
    ...(own?.quotes ?? []).map((content) => ({
      source: { kind: "quotation", name: `quoted by ${nameOf(from)}` },
      content,
    })),
  ].filter(({ content }) => content !== "");

  return {
    kind: "message",
    id: messageId(botId, message.message_id),
    place: placeOf(message),
    sender: { id: String(from.id), name: nameOf(from) },
    group: groupOf(message, own?.calls === "me" || replied?.from?.id === me.id),
    at: message.date * SECOND,
    text: own?.text ?? "",
    quoted: quoted.length > 0 ? quoted : undefined,
    replyTo: isOurs ? messageId(botId, replied.message_id) : undefined,
    attachments: attachments.length > 0 ? attachments : undefined,
    album: message.media_group_id,
    unreadable,
  };
}

/** The source of a message whose sender only passed it on. */
function borrowedFrom({ forward_origin, via_bot }: Content): Outside["source"] | undefined {
  if (forward_origin) return { kind: "forwarded message", name: originName(forward_origin) };
  return via_bot && { kind: "message from a bot", name: nameOf(via_bot) };
}

function placeOf({ chat, is_topic_message, message_thread_id: thread }: Content): Place {
  // Outside a topic, the thread id only names a chain of replies, and cannot be sent to.
  const inTopic = is_topic_message && thread !== undefined && thread !== GENERAL_TOPIC;
  return inTopic ? { chat: String(chat.id), thread: String(thread) } : { chat: String(chat.id) };
}

function groupOf({ chat }: Content, addressed: boolean): Incoming["group"] {
  return chat.type === "private" ? undefined : { title: chat.title ?? "a group", addressed };
}

function authorOf(message: Content): string {
  return borrowedFrom(message)?.name ?? message.sender_chat?.title ?? nameOf(message.from);
}

function originName(origin: Origin | undefined): string {
  const chat = origin?.chat ?? origin?.sender_chat;
  return origin?.sender_user_name ?? chat?.title ?? nameOf(origin?.sender_user);
}

function nameOf(user: User | undefined): string {
  return `${user?.first_name ?? ""} ${user?.last_name ?? ""}`.trim() || "someone";
}
