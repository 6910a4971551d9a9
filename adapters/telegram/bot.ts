/** Calls to the Bot API. Each has a deadline, and fails with a `ChannelError` free of the token. */

import { Api, GrammyError, HttpError, type RawApi } from "grammy";
import { ChannelError } from "../../core/channel.ts";
import { type Clock, MINUTE, SECOND } from "../../core/clock.ts";
import { within } from "../../core/deadline.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { delayOf, slowDown, trouble } from "../faults.ts";
import type { Transport } from "../transport.ts";
import { type Call, fetchAnswer, fetchFile } from "./answers.ts";

const CALL_TIMEOUT = 30 * SECOND;
/** Enough for the largest file on a line of one megabit a second. */
export const TRANSFER_TIMEOUT = 5 * MINUTE;
const NEW_TOKEN =
  "Get the token from @BotFather, and give it to Reeve in TELEGRAM_BOT_TOKEN or with `reeve secret set`.";

/** grammy declares the signal of a polyfill, and works with the real one. */
type Signal = Parameters<RawApi["getMe"]>[0];

interface Limits {
  readonly timeout?: number;
  readonly signal?: AbortSignal;
}

export interface Bot {
  readonly id: string;
  call<Result>(
    request: (api: RawApi, signal: Signal) => Promise<Result>,
    limits?: Limits,
  ): Promise<Result>;
  /** `path` comes from `getFile`. A file of more than `most` bytes is refused. */
  fetchFile(path: string, most: number, limits: Limits): Promise<Buffer>;
}

/** Another poller or a webhook takes this bot's updates. */
export class Conflict extends ChannelError {}

/** The group became a supergroup, which has another id and numbers its messages afresh. */
export class Moved extends ChannelError {
  constructor(readonly chat: string) {
    super("refused", "That group has become a supergroup, which Telegram counts as a new chat.");
  }
}

/** Returns a function that gives the bot of the moment: the same one until the token changes. */
export function currentBot(
  readToken: () => string,
  apiUrl: string,
  transport: Transport,
  clock: Clock,
): () => Bot {
  let known: { token: string; bot: Bot } | undefined;
  return () => {
    const token = checkedToken(readToken);
    if (known?.token !== token) known = { token, bot: createBot(token, apiUrl, transport, clock) };
    return known.bot;
  };
}

function checkedToken(readToken: () => string): string {
  try {
    const token = readToken().trim();
    if (/^[\w:-]+$/.test(token)) return token;
    throw new Problem(`The Telegram bot token should look like 123456:ABC-def. ${NEW_TOKEN}`);
  } catch (error) {
    throw new ChannelError("unreachable", messageOf(error));
  }
}

function createBot(token: string, apiUrl: string, transport: Transport, clock: Clock): Bot {
  const apiRoot = apiUrl.replace(/\/+$/, "");
  const fetch = (url: string, call: Call) => fetchAnswer(transport, new URL(url), call);
  const api = new Api(token, { apiRoot, fetch });

  function limited<Result>(
    { timeout = CALL_TIMEOUT, signal }: Limits,
    request: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    return within(clock, timeout, signal, request).catch((error: unknown) => {
      throw classify(error, token);
    });
  }

  return {
    id: /^(\d+):/.exec(token)?.[1] ?? "0",
    call: (request, limits = {}) => limited(limits, (signal) => request(api.raw, signal as Signal)),
    fetchFile: (path, most, limits) =>
      limited(limits, (signal) =>
        fetchFile(
          transport,
          new URL(`${apiRoot}/file/bot${token}/${encodeURI(path)}`),
          most,
          signal,
        ),
      ),
  };
}

function classify(error: unknown, token: string): ChannelError {
  if (error instanceof ChannelError) return error;
  if (error instanceof HttpError && error.error instanceof ChannelError) return error.error;
  const reason = error instanceof GrammyError ? error.description : messageOf(error);
  const said = reason.replaceAll(token, "[token]");
  if (!(error instanceof GrammyError)) return new ChannelError("unknown", said);

  const moved = error.parameters.migrate_to_chat_id;
  if (moved) return new Moved(String(moved));
  const status = error.error_code;
  if (status === 429) return slowDown("Telegram", delayOf(error.parameters.retry_after));
  // Telegram answers 404 to a token that has the wrong shape.
  if (status === 401 || status === 404) {
    return new ChannelError("unreachable", `Telegram does not accept the bot token. ${NEW_TOKEN}`);
  }
  if (status === 409) {
    return new Conflict(
      "unreachable",
      /webhook/i.test(said)
        ? "This bot's messages go to a webhook. Remove it with Telegram's deleteWebhook, or make Reeve a bot of its own with @BotFather."
        : "Another program is reading this bot's messages. Stop it, or make Reeve a bot of its own with @BotFather.",
    );
  }
  if (status >= 500) return trouble("Telegram", said);
  return new ChannelError("refused", `Telegram refused it (${said}).`);
}
