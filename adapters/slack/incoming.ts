/** Turns a message into an event. Only what the sender wrote may end up in `text`. */
import type { Attachment, IncomingMessage, MenuEntry, Place } from "../../core/channel.ts";
import type { Outside } from "../../core/label.ts";
import { withSlash } from "../command-mark.ts";
import { type Directory, isDirect } from "./directory.ts";
import type { History } from "./history.ts";
import { type Message, type SlackFile, timeOf } from "./payloads.ts";
import { apartFromQuotes, asTyped, mentions, withoutCall } from "./written.ts";

/** Any other subtype is an edit, a deletion or a notice, such as that somebody has joined. */
const WRITTEN = [undefined, "file_share", "me_message", "thread_broadcast"];
const SLACKBOT = "USLACKBOT";
const CLIP = "slack_audio";

/** By a file's `mode`. */
const UNREADABLE = new Map([
  ["external", "file kept outside Slack"],
  ["canvas", "canvas"],
  ["quip", "canvas"],
  ["list", "list"],
  ["tombstone", "deleted file"],
  ["hidden_by_limit", "file that Slack has hidden"],
]);

export interface Reader {
  /** Reeve's own user id. */
  readonly me: string;
  readonly menu: readonly MenuEntry[];
  readonly directory: Directory;
  readonly history: History;
}

/** The first message of a thread names itself as the thread, and is not in it. */
export function placeOf(chat: string, { ts, thread_ts }: Pick<Message, "ts" | "thread_ts">): Place {
  return thread_ts && thread_ts !== ts ? { chat, thread: thread_ts } : { chat };
}

/** Undefined for a message that is of no use, such as an edit or a bot's. */
export async function translate(
  reader: Reader,
  chat: string,
  message: Message,
): Promise<IncomingMessage | undefined> {
  const { me, menu, directory } = reader;
  const { user, text = "", ts } = message;
  if (!user || user === me || user === SLACKBOT || message.bot_id) return undefined;
  if (!WRITTEN.includes(message.subtype)) return undefined;
  const shares = (message.attachments ?? []).filter((each) => each.is_share || each.is_msg_unfurl);
  const files = [message, ...shares].flatMap((each) => each.files ?? []);
  if (!text && shares.length === 0 && files.length === 0) return undefined;

  const place = placeOf(chat, message);
  const direct = isDirect(chat);
  const called = direct || message.type === "app_mention" || mentions(text, me);
  const opening = await openingOf(reader, place, message, called);
  const addressed = called || opening.author === me;

  const sender = await directory.sender(user);
  const { own, quotes } = apartFromQuotes(text);
  const borrowed: Outside[] = [
    ...opening.quoted,
    ...shares.map((share) => ({
      source: { kind: "forwarded message", name: share.author_name || "someone" },
      content: share.text || share.fallback || "",
    })),
    ...quotes.map((content) => ({
      source: { kind: "quotation", name: `quoted by ${sender.name}` },
      content,
    })),
  ].filter(({ content }) => content !== "");

  const words = withoutCall(own, me, direct);
  const everything = [words, ...borrowed.map(({ content }) => content)].join("\n");
  const glossary = await directory.glossary(everything, message.blocks);
  const typed = asTyped(words, glossary).trim();
  const quoted = borrowed.map((each) => ({ ...each, content: asTyped(each.content, glossary) }));
  // Someone else's clip can be shared into a message, and then keeps its own user.
  const isOwnClip = (file: SlackFile) =>
    file.subtype === CLIP && file.user === user && !!message.files?.includes(file);
  const attachments = files
    .filter((file) => !unreadable(file))
    .map((file) => attachmentOf(file, isOwnClip(file)));

  return {
    kind: "message",
    // One message can come several times, as an edit that adds a mention does. A copy that is only
    // overheard must not use up the id of one that is addressed.
    id: addressed ? ts : `overheard:${ts}`,
    place,
    sender,
    group: await directory.group(chat, addressed),
    at: timeOf(ts),
    text: addressed ? withSlash(typed, menu) : typed,
    quoted: quoted.length > 0 ? quoted : undefined,
    replyTo: opening.author === me || opening.author === user ? place.thread : undefined,
    attachments: attachments.length > 0 ? attachments : undefined,
    unreadable: files.map(unreadable).find(Boolean),
  };
}

/** A line in a thread replies to the thread's first message, which is fetched only if it matters. */
async function openingOf(
  { me, directory, history }: Reader,
  { chat, thread }: Place,
  { user, parent_user_id: named }: Message,
  called: boolean,
): Promise<{ author?: string; quoted: Outside[] }> {
  if (!thread) return { quoted: [] };
  const isOurs = (author?: string) => author === me || author === user;
  const opening =
    !named || (called && !isOurs(named)) ? await history.one(chat, thread) : undefined;
  const author = named ?? opening?.user;
  if (!opening || !called || isOurs(author)) return { author, quoted: [] };
  const name = author ? (await directory.sender(author)).name : (opening.username ?? "an app");
  const source = { kind: "quoted message", name };
  return { author, quoted: [{ source, content: opening.text ?? "" }] };
}

function unreadable({ mode = "" }: SlackFile): string | undefined {
  return UNREADABLE.get(mode);
}

/** A file from another workspace comes with nothing but its id. */
function attachmentOf({ id, name, mimetype, subtype, size }: SlackFile, own: boolean): Attachment {
  return {
    name: name || "file",
    // Slack calls some of its audio clips video.
    type:
      (subtype === CLIP ? mimetype?.replace(/^video/, "audio") : mimetype) ||
      "application/octet-stream",
    size,
    reference: id,
    ...(own && { voice: "own" }),
  };
}
