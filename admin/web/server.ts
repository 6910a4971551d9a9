/**
 * The one HTTP server. Express and the routers cost more to load than the rest of a
 * start, so they wait for the first request that needs them. A health check needs neither.
 */
import { once } from "node:events";
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import type { ErrorRequestHandler, Router } from "express";
import type { Health } from "../../core/channel.ts";
import { type Cancel, type Clock, MINUTE, SECOND } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import { isLoopback } from "../../core/config-values.ts";
import type { Log } from "../../core/log.ts";
import { codeOf, Problem } from "../../core/problem.ts";
import { storageFaultOf, UNSTORED } from "../../core/storage-fault.ts";

/** For each way to say "every interface", the address by which this machine reaches it. */
const EVERYWHERE: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };
const RETRY = MINUTE;
const REQUEST_TIME_LIMIT = 30 * SECOND;
export const BROKE = "Something broke inside Reeve. It's in the log. Try again later.";

export interface Mount {
  readonly path: string;
  /** Imports its own module, so that nothing of it is loaded before a request comes. */
  load(): Promise<Router>;
}

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json", "cache-control": "no-store" });
  response.end(`${JSON.stringify(body)}\n`);
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
}

/** Nothing, as soon as it is over the limit. Express's own reader would first wait for all of it. */
export function bodyOf(request: IncomingMessage, limit: number): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    if (Number(request.headers["content-length"]) > limit) return resolve(undefined);
    const chunks: Buffer[] = [];
    let length = 0;
    request.on("data", (chunk: Buffer) => {
      length += chunk.length;
      if (length > limit) resolve(undefined);
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
    // The caller has hung up, and half a body must not count.
    request.on("error", () => resolve(undefined));
  });
}

export class WebServer {
  readonly #server = createServer(
    { requestTimeout: REQUEST_TIME_LIMIT, headersTimeout: REQUEST_TIME_LIMIT },
    (request, response) => this.#answer(request, response),
  );
  #mounts: readonly Mount[] = [];
  #app: Promise<RequestListener> | undefined;
  #problem: string | undefined;
  #cancelRetry: Cancel | undefined;

  constructor(
    private readonly parts: { settings: () => Config["admin"]; clock: Clock; log: Log },
  ) {}

  /** The one that it has, or else the one that it wants. */
  port(): number {
    return (this.#server.address() as AddressInfo | null)?.port ?? this.parts.settings().port;
  }

  url(): string {
    const { host } = this.parts.settings();
    const name = EVERYWHERE[host] ?? host;
    return `http://${isIPv6(name) ? `[${name}]` : name}:${this.port()}`;
  }

  /** Every way to it, which the network guard keeps the tools from. */
  whereabouts() {
    const { host, publicUrl } = this.parts.settings();
    const interfaces = isLoopback(host) ? [] : Object.values(networkInterfaces()).flat();
    const addresses = interfaces.flatMap((each) => each?.address ?? []);
    return { port: this.port(), addresses, publicUrl };
  }

  health(): Health {
    if (this.#server.listening) return { state: "up", detail: this.url() };
    return {
      state: "down",
      detail: this.#problem ?? "It is served only while `reeve start` runs.",
    };
  }

  /** Never fails: without its port Reeve goes on, says so, and keeps trying. */
  listen(mounts: readonly Mount[]): Promise<void> {
    this.#mounts = mounts;
    this.#server.on("listening", () => this.parts.log.info({ url: this.url() }, "serving HTTP"));
    this.#server.on("error", (error) => this.#failed(error));
    return this.move();
  }

  /** Listens where the settings say now. A request that is under way still gets its answer. */
  async move(): Promise<void> {
    const { host, port } = this.parts.settings();
    this.#cancelRetry?.();
    if (this.#server.listening) this.#server.close();
    await once(this.#server.listen(port, host), "listening").catch(() => {});
  }

  /** Throws a `Problem` unless it could move there, since a wrong address locks the owner out. */
  async checkPlace({ host, port }: Config["admin"]): Promise<void> {
    await refuseTaken(host, port === this.port() ? 0 : port, "Choose another.");
  }

  async close(): Promise<void> {
    this.#cancelRetry?.();
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  #failed(error: Error): void {
    const { settings, clock, log } = this.parts;
    const { host, port } = settings();
    if (this.#server.listening) {
      log.error({ err: error }, "a connection was not accepted");
      return;
    }
    const problem =
      `${whyNot(error, host, port)}, so webhooks and the admin page are off. Set \`admin.port\` or ` +
      "`admin.host` in config.yaml and restart, or free the port. Chat works without it.";
    if (problem !== this.#problem) log.error({ port, code: codeOf(error) }, problem);
    this.#problem = problem;
    this.#cancelRetry = clock.after(RETRY, () => void this.move());
  }

  readonly #answer: RequestListener = (request, response) => {
    if (request.url?.split("?")[0] === "/healthz") return sendJson(response, 200, { ok: true });
    this.#app ??= this.#build();
    this.#app.then(
      (app) => app(request, response),
      (err: unknown) => this.#broke(err, response),
    );
  };

  async #build(): Promise<RequestListener> {
    const { default: express } = await import("express");
    const app = express().disable("x-powered-by");
    for (const { path, load } of this.#mounts) app.use(path, await load());
    app.use((_request, response) => sendJson(response, 404, { error: "There is nothing here." }));
    const failed: ErrorRequestHandler = (err: unknown, _request, response, _next) => {
      if (err instanceof URIError) sendJson(response, 400, { error: "That path is malformed." });
      else this.#broke(err, response);
    };
    return app.use(failed);
  }

  #broke(err: unknown, response: ServerResponse): void {
    this.parts.log.error({ err }, "a request failed");
    if (response.headersSent) response.destroy();
    else if (storageFaultOf(err)) sendJson(response, 503, { error: UNSTORED });
    else sendJson(response, 500, { error: BROKE });
  }
}

export async function refuseTaken(host: string, port: number, fix: string): Promise<void> {
  const probe = createServer().listen(port, host);
  await once(probe, "listening").catch((error: unknown) => {
    throw new Problem(`${whyNot(error, host, port)}. ${fix}`);
  });
  await new Promise((resolve) => probe.close(resolve));
}

function whyNot(error: unknown, host: string, port: number): string {
  const code = codeOf(error);
  if (code === "EADDRINUSE") return `Port ${port} is taken by another program`;
  const isForeign = code === "EADDRNOTAVAIL" || code === "ENOTFOUND";
  return isForeign
    ? `This machine has no address ${host}`
    : `Port ${port} can't be opened (${code})`;
}
