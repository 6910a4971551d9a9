/** One request and its answer, to addresses that the guard has already checked. */
import type { ClientRequest, IncomingMessage } from "node:http";
import { isIP, type LookupFunction } from "node:net";
import { promisify } from "node:util";
import { brotliDecompress, inflateRaw, unzip } from "node:zlib";
import { codeOf } from "../../core/problem.ts";
import { TOOL_AGENT } from "../../core/user-agent.ts";
import { NetworkProblem } from "./network-problem.ts";

const MAX_BODY_MB = 10;
export const MAX_BODY_BYTES = MAX_BODY_MB * 1024 * 1024;

const HEADERS = {
  "user-agent": TOOL_AGENT,
  accept: "text/html, application/xhtml+xml, text/*;q=0.9, */*;q=0.8",
  "accept-encoding": "gzip, br",
};

/** Options for a connection that goes to these addresses, whatever the name answers by now. */
export function pinnedTo(addresses: readonly string[]) {
  const checked = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, answer) => setImmediate(answer, null, checked);
  return { autoSelectFamily: true, lookup };
}

/** What makes a request more than a plain GET. Names of headers are in lower case. */
export interface Asking {
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
}

export async function send(
  url: URL,
  addresses: readonly string[],
  signal: AbortSignal,
  { method, headers, body }: Asking = {},
): Promise<IncomingMessage> {
  const { request } = await (url.protocol === "https:"
    ? import("node:https")
    : import("node:http"));
  // An agent of its own shares no socket with another request and knows of no proxy.
  const options = { agent: false, ...pinnedTo(addresses), method, signal };
  return answerTo(request(url, { ...options, headers: { ...HEADERS, ...headers } }), body);
}

/** Sends it. Node closes one that is answered with a change of protocol, and gives no error. */
export function answerTo(request: ClientRequest, body?: string | Buffer): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    request
      .on("response", resolve)
      .on("error", reject)
      .on("close", () => reject(new NetworkProblem("The site didn't answer with a page.")))
      .end(body);
  });
}

export async function readBody(response: IncomingMessage): Promise<Buffer> {
  if (Number(response.headers["content-length"]) > MAX_BODY_BYTES) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  try {
    return await unpack(Buffer.concat(chunks), response.headers["content-encoding"] ?? "");
  } catch (error) {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge() : error;
  }
}

async function unpack(body: Buffer, encoding: string): Promise<Buffer> {
  if (body.length === 0) return body;
  const limit = { maxOutputLength: MAX_BODY_BYTES };
  switch (encoding.toLowerCase()) {
    case "br":
      return promisify(brotliDecompress)(body, limit);
    case "gzip":
    case "x-gzip":
      return promisify(unzip)(body, limit);
    case "deflate":
      // Servers send it both with and without the zlib header, whose low four bits are 8.
      return promisify(body.readUInt8() % 16 === 8 ? unzip : inflateRaw)(body, limit);
    default:
      return body;
  }
}

function tooLarge(): NetworkProblem {
  return new NetworkProblem(`That is over ${MAX_BODY_MB} MB, which is more than Reeve will fetch.`);
}
