/** Fetches for grammy, and tells the Bot API's answers from those of anything else. */

import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { ChannelError } from "../../core/channel.ts";
import { parseJson } from "../../core/json.ts";
import { foreignAnswer } from "../faults.ts";
import type { Request, Transport } from "../transport.ts";

const MAX_ANSWER_BYTES = 32 * 1024 * 1024;

const answerSchema = z.union([
  z.looseObject({ ok: z.literal(true) }),
  z.looseObject({ ok: z.literal(false), error_code: z.number(), description: z.string() }),
]);

/** A stream is a form with a file in it. */
export type Call = Omit<Request, "body"> & { readonly body?: string | Readable };

export async function fetchAnswer(
  transport: Transport,
  url: URL,
  { method, headers, body, signal }: Call,
): Promise<{ json(): unknown }> {
  const whole = typeof body === "object" ? await buffer(body) : body;
  const request = { method, headers, body: whole, signal };
  const response = await transport.exchange(url, request, MAX_ANSWER_BYTES);
  const answer = answerSchema.safeParse(parseJson(String(response.body)));
  if (answer.success) return { json: () => answer.data };
  throw foreignAnswer("Telegram", response.status, url.host);
}

export async function fetchFile(
  transport: Transport,
  url: URL,
  most: number,
  signal: AbortSignal,
): Promise<Buffer> {
  const { status, body } = await transport.exchange(url, { signal }, most);
  if (status === 404) throw new ChannelError("refused", "Telegram no longer has that file.");
  if (status !== 200) throw foreignAnswer("Telegram", status, url.host);
  if (!body) throw new ChannelError("refused", "That file is too big to fetch from Telegram.");
  return body;
}
