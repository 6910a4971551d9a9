/**
 * Files that people send. A file's address is signed and expires, so a reference names its message,
 * which is fetched again for a fresh address. That address is called without the token.
 */
import { MessageFlags, Routes } from "discord.js";
import { type Attachment, ChannelError, MAX_FILE_BYTES, type Place } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import { within } from "../../core/deadline.ts";
import { size } from "../../core/words.ts";
import type { Transport } from "../transport.ts";
import { type Api, expecting, FILE_TIMEOUT } from "./api.ts";
import { type Content, messageSchema, type Posted } from "./payloads.ts";
import { channelOf } from "./rooms.ts";

const REFERENCE = /^(\d+)\/(\d+)\/(\d+)$/;
const CDN = ["https://cdn.discordapp.com", "https://media.discordapp.net"];
const GONE = "Discord no longer has that file.";
const TOO_LARGE = `That file is over ${size(MAX_FILE_BYTES)}, the most that Reeve fetches.`;

export function attachmentsOf(place: Place, message: Posted): Attachment[] {
  const recorded = message.flags & MessageFlags.IsVoiceMessage ? message.attachments : [];
  return filesIn(message).map((file) => ({
    name: file.filename,
    type: file.content_type?.split(";")[0]?.trim() || "application/octet-stream",
    size: file.size,
    reference: `${channelOf(place)}/${message.id}/${file.id}`,
    ...(recorded.includes(file) && { voice: "own" }),
  }));
}

export async function download(
  {
    api,
    apiUrl,
    transport,
    clock,
  }: { api: Api; apiUrl: string; transport: Transport; clock: Clock },
  reference: string,
  outer: AbortSignal,
): Promise<Buffer> {
  const [, channel, message, id] = REFERENCE.exec(reference) ?? [];
  if (!channel || !message) throw new ChannelError("refused", "That is not a file on Discord.");
  const answer = await api.call("GET", Routes.channelMessage(channel, message), { signal: outer });
  const file = filesIn(expecting(messageSchema, answer)).find((each) => each.id === id);
  if (!file) throw new ChannelError("refused", GONE);
  if (file.size > MAX_FILE_BYTES) throw new ChannelError("refused", TOO_LARGE);

  const url = URL.parse(file.url);
  if (!url || ![...CDN, new URL(apiUrl).origin].includes(url.origin)) {
    throw new ChannelError(
      "refused",
      "That file is not on Discord's servers, so it was left there.",
    );
  }
  const { status, body } = await within(clock, FILE_TIMEOUT, outer, (signal) =>
    transport.exchange(url, { signal }, MAX_FILE_BYTES),
  );
  if (status >= 500 || status === 429) {
    throw new ChannelError("failing", `Discord's file server is having trouble (HTTP ${status}).`);
  }
  if (status !== 200 || !body) throw new ChannelError("refused", body ? GONE : TOO_LARGE);
  return body;
}

function filesIn(posted: Posted): Content["attachments"] {
  const forwarded = posted.message_snapshots.flatMap(({ message }) => message.attachments);
  return [...posted.attachments, ...forwarded];
}
