/**
 * The `fetch` that the SDKs are given. Node's own gives up after five minutes without headers,
 * which a cold model can outlast, and follows redirects, which could take a prompt off the machine.
 * Of an SDK's request only the address, method and body are used, so that no key or header which
 * it found in the environment is ever sent.
 */
import { request as httpRequest, type IncomingMessage } from "node:http";
import { SECOND } from "../../core/clock.ts";
import { codeOf } from "../../core/problem.ts";
import { Fault, refusal } from "./fault.ts";
import type { Access } from "./provider.ts";

const CONNECT_LIMIT = 5 * SECOND;
const BODY_LIMIT = 32 * 2 ** 20;
const ERROR_LIMIT = 16_000;

/** Sees each line of a body before the SDK does, and may throw to fail the stream. */
type Inspect = (line: string) => void;
/** Headers that a protocol asks for in every request. */
type Fixed = Readonly<Record<string, string>>;

export function fetchFor(access: Access, inspect?: Inspect, more: Fixed = {}): typeof fetch {
  return async (input, init) => {
    const response = await send(new URL(String(input)), init, access, more);
    const status = response.statusCode ?? 500;
    response.setEncoding("utf8");
    if (status >= 300) {
      throw refusal(status, await startOf(response), delayIn(response, access.clock.now()));
    }
    const headers = { "content-type": response.headers["content-type"] ?? "" };
    const limit = access.endless ? Number.POSITIVE_INFINITY : BODY_LIMIT;
    return new Response(bodyOf(response, limit, inspect), { headers });
  };
}

async function send(url: URL, init: RequestInit | undefined, access: Access, more: Fixed) {
  const { key, signal, clock } = access;
  const open = url.protocol === "https:" ? (await import("node:https")).request : httpRequest;
  signal.throwIfAborted();
  const headers = {
    accept: "application/json",
    "content-type": "application/json",
    "user-agent": "reeve",
    ...more,
    ...(key ? { authorization: `Bearer ${key}` } : {}),
  };
  return new Promise<IncomingMessage>((resolve, reject) => {
    const request = open(url, { method: init?.method ?? "GET", headers }, resolve);
    // An error given to `destroy` can surface on a socket that is already back in the pool.
    const end = (fault: Fault) => {
      reject(fault);
      request.destroy();
    };
    const abort = () => end(new Fault("cancelled"));
    const connected = clock.after(CONNECT_LIMIT, () => end(new Fault("offline")));
    signal.addEventListener("abort", abort);
    request.on("socket", (socket) => {
      if (socket.connecting) socket.once("connect", connected);
      else connected();
    });
    request.on("error", (error) => reject(unreachable(error)));
    request.on("close", () => {
      connected();
      signal.removeEventListener("abort", abort);
    });
    request.end(init?.body);
  });
}

function unreachable(error: Error): Fault {
  const plain = ["ECONNREFUSED", "ECONNRESET", "EPIPE"].includes(codeOf(error) ?? "");
  return new Fault("offline", plain ? {} : { said: error.message });
}

async function startOf(response: IncomingMessage): Promise<string> {
  let text = "";
  for await (const chunk of response) {
    text += chunk;
    if (text.length > ERROR_LIMIT) break;
  }
  return text;
}

function delayIn({ headers }: IncomingMessage, now: number): number | undefined {
  const given = headers["retry-after"];
  const delay = [
    Number(headers["retry-after-ms"]),
    Number(given) * SECOND,
    Date.parse(given ?? "") - now,
  ].find(Number.isFinite);
  return delay === undefined ? undefined : Math.max(0, Math.ceil(delay));
}

// Read eagerly, so that the connection is free for the next call though an SDK stops early.
function bodyOf(
  response: IncomingMessage,
  limit: number,
  inspect?: Inspect,
): ReadableStream<Uint8Array> {
  let size = 0;
  let unfinished = "";
  let open = true;
  const stop = () => {
    open = false;
    response.destroy();
  };
  return new ReadableStream({
    cancel: stop,
    start(controller) {
      const guarded = (step: () => void) => {
        try {
          if (open) step();
        } catch (error) {
          controller.error(error);
          stop();
        }
      };
      response.on("data", (chunk: string) =>
        guarded(() => {
          size += chunk.length;
          if (size > limit) throw new Fault("server", { said: "an endless answer" });
          if (inspect) {
            const lines = chunk.split("\n");
            lines[0] = unfinished + lines[0];
            unfinished = lines.pop() ?? "";
            for (const line of lines) inspect(line);
          }
          controller.enqueue(Buffer.from(chunk));
        }),
      );
      response.on("end", () =>
        guarded(() => {
          inspect?.(unfinished);
          controller.close();
        }),
      );
      response.on("error", () =>
        controller.error(new Fault("server", { said: "the connection was dropped" })),
      );
    },
  });
}
