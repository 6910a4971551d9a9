/** Calls to Discord's REST API. Each is made once, has a deadline, and fails with a `ChannelError`. */

import { type InternalRequest, REST, type RESTOptions, type ResponseLike } from "discord.js";
import { z } from "zod";
import { ChannelError } from "../../core/channel.ts";
import { type Clock, MINUTE, SECOND } from "../../core/clock.ts";
import { within } from "../../core/deadline.ts";
import { parseJson } from "../../core/json.ts";
import { messageOf } from "../../core/problem.ts";
import { foreignAnswer, slowDown } from "../faults.ts";
import { type Answer, headersOf, type Transport } from "../transport.ts";
import { classify, NEW_TOKEN } from "./faults.ts";

const CALL_TIMEOUT = 15 * SECOND;
export const FILE_TIMEOUT = 2 * MINUTE;
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;

const rateLimitSchema = z.object({ retry_after: z.number(), global: z.boolean().optional() });

type Call = Pick<InternalRequest, "auth" | "body" | "files" | "query" | "signal">;

export class Api {
  readonly #rest: REST;
  #silentUntil = 0;

  constructor(
    apiUrl: string,
    private readonly readToken: () => string,
    private readonly transport: Transport,
    private readonly clock: Clock,
  ) {
    this.#rest = new REST({
      api: apiUrl.replace(/\/+$/, ""),
      retries: 0,
      offset: 0,
      timeout: 2 * FILE_TIMEOUT,
      // A spent bucket is for the caller to wait out. The global one refills within a second.
      rejectOnRateLimit: ({ global }) => !global,
      hashSweepInterval: 0,
      handlerSweepInterval: 0,
      makeRequest: (url, request) => this.#exchange(url, request),
    });
  }

  token(): string {
    let token: string;
    try {
      token = this.readToken()
        .trim()
        .replace(/^Bot\s+/i, "");
    } catch (error) {
      throw new ChannelError("unreachable", messageOf(error));
    }
    if (/^[\w.-]+$/.test(token)) return token;
    throw new ChannelError("unreachable", `That is not a Discord bot token. ${NEW_TOKEN}`);
  }

  async call(
    method: `${InternalRequest["method"]}`,
    fullRoute: InternalRequest["fullRoute"],
    call: Call = {},
  ): Promise<unknown> {
    if (call.auth !== false) {
      const wait = this.#silentUntil - this.clock.now();
      if (wait > 0) throw slowDown("Discord", wait);
      this.#rest.setToken(this.token());
    }
    const request = { ...call, fullRoute, method: method as InternalRequest["method"] };
    const timeout = call.files?.length ? FILE_TIMEOUT : CALL_TIMEOUT;
    try {
      return await within(this.clock, timeout, call.signal, (signal) =>
        this.#rest.request({ ...request, signal }),
      );
    } catch (error) {
      throw classify(error);
    } finally {
      // discord.js keeps a queue for each channel that it has ever called.
      this.#rest.handlers.sweep((handler) => handler.inactive);
    }
  }

  /** discord.js never sees a 429: it would round the delay up, and wait it out on its own clock. */
  async #exchange(
    url: string,
    { method, headers, body, signal }: Parameters<RESTOptions["makeRequest"]>[1],
  ): Promise<ResponseLike> {
    const encoded = new Request(url, { method, headers, body } as RequestInit);
    const request = {
      method,
      headers: Object.fromEntries(encoded.headers),
      body: body ? new Uint8Array(await encoded.arrayBuffer()) : undefined,
      signal: signal as AbortSignal,
    };
    const answer = await this.transport.exchange(new URL(url), request, MAX_ANSWER_BYTES);
    const json = jsonOf(answer);
    if (answer.status === 429) throw this.#rateLimit(answer, json);
    if (answer.status !== 204 && !json) throw foreignAnswer("Discord", answer.status);
    const init = { status: answer.status, headers: headersOf(answer) };
    return new Response(json ? answer.body : null, init) as ResponseLike;
  }

  #rateLimit({ headers }: Answer, json: unknown): ChannelError {
    const said = rateLimitSchema.safeParse(json).data;
    const delay = (said?.retry_after ?? (Number(headers["retry-after"]) || 1)) * SECOND;
    // A 429 without Discord's body is a ban on this address, which further calls would prolong.
    if (!said || said.global) this.#silentUntil = this.clock.now() + delay;
    return slowDown("Discord", delay);
  }
}

/** Reads a successful answer. */
export function expecting<Shape>(schema: z.ZodType<Shape>, answer: unknown): Shape {
  const parsed = schema.safeParse(answer);
  if (!parsed.success) throw foreignAnswer("Discord", 200);
  return parsed.data;
}

function jsonOf({ body }: Answer): object | undefined {
  const json = parseJson(`${body}`);
  return typeof json === "object" && json !== null ? json : undefined;
}
