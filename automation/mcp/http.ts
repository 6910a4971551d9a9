/**
 * The `fetch` that the SDK is given. The server's own address is the owner's choice, and is reached
 * directly. Any other is the server's choice, such as where to sign in, and passes the guard.
 */
import type { IncomingMessage } from "node:http";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import { TOOL_AGENT } from "../../core/user-agent.ts";
import { size } from "../../core/words.ts";
import { answerTo, MAX_BODY_BYTES, pinnedTo } from "../net/exchange.ts";
import type { Guard } from "../net/guard.ts";
import { NetworkProblem } from "../net/network-problem.ts";

const BODILESS = [204, 205, 304];

/** `ended` aborts every request. `onBreak` hears of an answer that did not arrive whole. */
export function fetchFor(
  server: URL,
  guard: Guard,
  ended: AbortSignal,
  onBreak: (how: string) => void = () => {},
): FetchLike {
  async function* limited(response: IncomingMessage) {
    let bytes = 0;
    try {
      for await (const chunk of response) {
        bytes += chunk.length;
        if (bytes > MAX_BODY_BYTES) throw new Error("too large");
        yield chunk as Buffer;
      }
    } catch (error) {
      onBreak(
        bytes > MAX_BODY_BYTES ? `sent more than ${size(MAX_BODY_BYTES)} at once` : "hung up",
      );
      throw error;
    }
  }

  return async (address, init) => {
    const url = new URL(address);
    const asked = new Request(url, init);
    const headers = { ...Object.fromEntries(asked.headers), "user-agent": TOOL_AGENT };
    // The stream of notifications is optional, and the tools are listed before each call anyway.
    const listens = asked.headers.get("accept") === "text/event-stream";
    if (listens && !asked.headers.has("last-event-id")) return new Response(null, { status: 405 });
    if (url.protocol !== "https:" && url.protocol !== server.protocol) {
      throw new NetworkProblem("It named an address that is not encrypted.");
    }
    const route = url.origin === server.origin ? {} : pinnedTo(await guard.addresses(url));
    const body = Buffer.from(await asked.arrayBuffer());
    const { request } = await (url.protocol === "https:"
      ? import("node:https")
      : import("node:http"));
    const options = { method: asked.method, headers, agent: false, signal: ended, ...route };
    const response = await answerTo(request(url, options), body);
    const status = response.statusCode ?? 500;
    const answered = Object.entries(response.headers).map(([name, value]): [string, string] => [
      name,
      String(value),
    ]);
    if (BODILESS.includes(status)) response.resume();
    return new Response(BODILESS.includes(status) ? null : limited(response), {
      status,
      headers: answered,
    });
  };
}
