/**
 * The HTTP under the chat services' SDKs. Their own cannot say whether a failed request ever left
 * this machine, which decides whether sending again is safe, and its errors may quote a token.
 */

import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { ChannelError } from "../core/channel.ts";
import { SECOND } from "../core/clock.ts";
import { codeOf } from "../core/problem.ts";
import { CHECK_NETWORK } from "./faults.ts";

/** Idle connections are retired before the service does it, which would look like a lost answer. */
const POOL = { keepAlive: true, timeout: 30 * SECOND };

export interface Request {
  readonly method?: string;
  readonly headers?: Record<string, string>;
  readonly body?: Uint8Array | string;
  readonly signal: AbortSignal;
}

export interface Answer {
  readonly status: number;
  readonly headers: IncomingMessage["headers"];
  /** Absent if it was longer than the caller allowed. */
  readonly body?: Buffer;
}

export class Transport {
  readonly #plain = new http.Agent(POOL);
  readonly #secure = new https.Agent(POOL);

  constructor(private readonly service: string) {}

  /** Follows no redirect. Fails with a `ChannelError` that names the host and nothing more. */
  async exchange(url: URL, { body, ...options }: Request, mostBytes: number): Promise<Answer> {
    if (options.signal.aborted) throw new ChannelError("unreachable", "Reeve is stopping.");
    const secure = url.protocol === "https:";
    const agent = secure ? this.#secure : this.#plain;
    let left = false;
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const request = (secure ? https : http).request(url, { ...options, agent }, resolve);
        request.on("error", reject).on("socket", (socket) => {
          left = request.reusedSocket;
          if (!left) socket.once(secure ? "secureConnect" : "connect", () => (left = true));
        });
        request.end(body);
      });
      const { statusCode: status = 0, headers } = response;
      return { status, headers, body: await readUpTo(response, mostBytes) };
    } catch (error) {
      const cause = options.signal.aborted ? "no answer in time" : (codeOf(error) ?? "cut off");
      const what = left ? "Lost the connection to" : `Can't reach ${this.service} at`;
      throw new ChannelError(
        left ? "unknown" : "unreachable",
        `${what} ${url.host} (${cause}). ${CHECK_NETWORK}`,
      );
    }
  }

  /** Makes the next request connect afresh. */
  closeIdle(): void {
    const idle = [this.#plain, this.#secure].flatMap((agent) => Object.values(agent.freeSockets));
    for (const socket of idle.flat()) socket?.destroy();
  }
}

/** For an SDK that wants a `Response`. */
export function headersOf({ headers }: Answer): [string, string][] {
  return Object.entries(headers).map(([name, value]) => [name, `${value}`]);
}

async function readUpTo(stream: AsyncIterable<Buffer>, most: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > most) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
