/** A server that has OpenAI's audio API, or whisper.cpp's own, which differs only in its path. */
import OpenAI, { APIConnectionError, APIError } from "openai";
import { z } from "zod";
import type { SpeakConfig, TranscribeConfig } from "../../core/config-voice.ts";
import { code } from "../../core/markdown.ts";
import { codeOf } from "../../core/problem.ts";
import { EngineTrouble } from "../../core/speech.ts";
import { shorten } from "../../core/words.ts";

const MOST_BYTES = 64 * 2 ** 20;
const LONGEST_TIMER = 2 ** 31 - 1;
const CHECK = "The owner can check it under Settings → Voice.";

const transcription = z.object({ text: z.string() });

export interface Server {
  readonly url: string;
  readonly key: string | undefined;
  readonly signal: AbortSignal;
}

export function transcribeAt(server: Server, settings: TranscribeConfig, wav: Buffer) {
  const { provider, model = "", language } = settings;
  const own = provider === "whisper.cpp";
  return ask(server, async ({ audio }) => {
    const file = new File([new Uint8Array(wav)], "voice.wav", { type: "audio/wav" });
    // Told nothing, whisper.cpp assumes English.
    const spoken = language ?? (own ? "auto" : undefined);
    const answer = await audio.transcriptions.create(
      { file, model, response_format: "json", ...(spoken && { language: spoken }) },
      own ? { path: "/inference" } : {},
    );
    return transcription.parse(answer).text;
  });
}

export function speakAt(server: Server, settings: SpeakConfig, input: string) {
  const { model = "", voice = "alloy" } = settings;
  return ask(server, async ({ audio }) => {
    const answer = await audio.speech.create({ model, voice, input, response_format: "wav" });
    return Buffer.from(await answer.arrayBuffer());
  });
}

async function ask<Answer>(server: Server, call: (client: OpenAI) => Promise<Answer>) {
  const { url, signal } = server;
  // The key is added by `fetch`; the SDK only insists on having one. Time is kept by the caller.
  const settings = { apiKey: "unused", maxRetries: 0, timeout: LONGEST_TIMER };
  try {
    return await call(
      new OpenAI({ ...settings, baseURL: url, fetch: fetchFor(server), logLevel: "off" }),
    );
  } catch (error) {
    signal.throwIfAborted();
    throw new EngineTrouble(`The speech server at ${code(new URL(url).host)} ${explain(error)}`);
  }
}

/** No header that the SDK found in the environment is sent, and no redirect takes the words elsewhere. */
function fetchFor({ key, signal }: Server): typeof fetch {
  return async (address, { method, body } = {}) => {
    const headers = {
      ...(typeof body === "string" && { "content-type": "application/json" }),
      ...(key && { authorization: `Bearer ${key}` }),
    };
    const response = await fetch(address, { method, body, headers, signal, redirect: "manual" });
    let size = 0;
    const capped = new TransformStream<Uint8Array>({
      transform(chunk, stream) {
        size += chunk.length;
        if (size > MOST_BYTES) stream.error(new Error("an endless answer"));
        else stream.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(capped), response);
  };
}

function explain(error: unknown): string {
  if (error instanceof APIConnectionError)
    return `isn't answering (${codeOf(error.cause) ?? "no connection"}). Check that it is running.`;
  if (!(error instanceof APIError)) return `gave an answer that I can't read. ${CHECK}`;
  // What it says of a key may quote a part of it.
  if (error.status === 401 || error.status === 403) return `refused the key. ${CHECK}`;
  return `answered ${code(shorten(error.message, 200))}. ${CHECK}`;
}
