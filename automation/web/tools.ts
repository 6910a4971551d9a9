import { basename } from "node:path";
import { z } from "zod";
import { type Clock, SECOND, systemClock } from "../../core/clock.ts";
import { fingerprint } from "../../core/disk.ts";
import type { ReadDocument } from "../../core/document.ts";
import type { Home } from "../../core/home.ts";
import type { Outside } from "../../core/label.ts";
import type { Log } from "../../core/log.ts";
import { code } from "../../core/markdown.ts";
import { moduleBeside } from "../../core/modules.ts";
import type { Look, Openers, Snapshot } from "../../core/openers.ts";
import { defineTool, failure, leaving, type Result, type Tool } from "../../core/tool.ts";
import { count, shorten } from "../../core/words.ts";
import { inWorker } from "../../core/worker.ts";
import { resultOf } from "../documents/result.ts";
import { cut } from "../files/cut.ts";
import { outgoingShelf } from "../files/shelf.ts";
import type { Guard } from "../net/guard.ts";
import { explain, NetworkProblem } from "../net/network-problem.ts";
import { contentOf } from "./content.ts";
import type { Page } from "./readable.ts";

export const PARSE_TIME_LIMIT = 20 * SECOND;
const PARSE_MEGABYTES = 512;
const MAX_ADDRESS = 4000;
const MAX_QUOTED = 300;
const RECEIPT_LENGTH = 60;

const UNREAD = {
  "too slow": "The page is too tangled to read in time. Try another page.",
  "too large": "The page is too large to turn into text. Try another page.",
  failed: "The page couldn't be turned into text. Try another page.",
  stopped: "The fetch was stopped.",
};

type Reader = NonNullable<Parameters<Openers["page"]>[2]>;

export interface WebParts {
  readonly guard: Guard;
  readonly document: ReadDocument;
  /** Where a picture is kept for the model. */
  readonly home?: Home;
  readonly clock?: Clock;
  readonly log?: Log;
}

export function webTools(open: Openers["page"]): Tool[] {
  const webFetch = defineTool({
    name: "web_fetch",
    set: "core",
    description: "Read a web page.",
    arguments: z.object({ url: z.string() }),
    effect: "fetch",
    needs: "web",
    activity: "Reading a page",
    async prepare({ url }, call) {
      const opening = open(url, call.signal, {
        timezone: call.context.person.timezone,
        forModel: true,
      });
      return "ok" in opening ? opening : { ...opening, ...leaving(call, opening.card) };
    },
  });
  return [webFetch];
}

export function pageOpener({
  guard,
  document,
  home,
  clock = systemClock,
  log,
}: WebParts): Openers["page"] {
  const worker = <Output>(name: string, atOnce: number) =>
    inWorker<Page, Output>({
      module: moduleBeside(import.meta.url, name),
      clock,
      timeLimit: PARSE_TIME_LIMIT,
      megabytes: PARSE_MEGABYTES,
      atOnce,
    });
  const outgoing = home && outgoingShelf({ home, clock });
  const readable = worker<string>("readable", 2);
  // Its own turn-taking, so that watchers never hold up someone who is waiting for a page.
  const snapshot = worker<Snapshot | string>("snapshot", 1);

  async function read(
    url: URL,
    signal: AbortSignal,
    { timezone, forModel }: Reader,
  ): Promise<Result> {
    const { url: reached, status, statusText, headers, body } = await guard.fetch(url, signal);
    const moved = reached.href === url.href ? "" : `${redirection(reached.href)}\n\n`;
    const refused = (reason: string) => failure(fromPage(url, moved + reason));
    if (status < 200 || status > 299) {
      return refused(`The site answered ${shorten(`${status} ${statusText}`.trim(), MAX_QUOTED)}.`);
    }
    const { kind, type, charset } = contentOf(headers["content-type"], body);
    if (kind !== "html" && (body.length > 0 || kind === "binary")) {
      const bytes = Buffer.from(body);
      // A page that is served as plain text is there for its source.
      const raw = type === "text/plain" && /\.html?$/i.test(reached.pathname);
      const file = { name: basename(reached.pathname), type: headers["content-type"], bytes };
      const reading = body.length > 0 ? await document(file, { timezone, signal, raw }) : undefined;
      if (!reading || reading.kind === "other") {
        const what = `${shorten(type, MAX_QUOTED) || "no type given"}, ${count(body.length, "byte")}`;
        return refused(`That isn't text (${what}), nor a document or picture that I can read.`);
      }
      const shelf = forModel ? outgoing : undefined;
      const result = resultOf(reading, { source: fromPage(url, "").source, bytes, shelf });
      if (!result.ok) return result;
      const { output } = result;
      const gaps = reading.kind === "text" && reading.gaps;
      const receipt = receiptFor(url) + (gaps ? ` in part. ${gaps}` : "");
      const content = typeof output === "string" ? output : output.content;
      return { ...result, output: fromPage(url, moved + content), receipt };
    }
    const text = await readable({ body, charset, url: reached.href }, signal);
    if (text.kind === "failed") log?.warn({ error: text.error }, "A page could not be parsed");
    if (text.kind !== "done") return failure(UNREAD[text.kind]);
    const content = text.output.trim() ? text.output : "The page has no text without its scripts.";
    return { ok: true, output: fromPage(url, cut(moved + content)), receipt: receiptFor(url) };
  }

  async function look(url: URL, signal: AbortSignal, known?: string | null): Promise<Look> {
    const { url: reached, status, headers, body } = await guard.fetch(url, signal);
    if (status < 200 || status > 299) return { problem: `The site answered ${status}.` };
    const digest = fingerprint(body);
    if (digest === known) return { digest };
    const { kind, charset } = contentOf(headers["content-type"], body);
    if (kind === "binary") return { problem: "That isn't text, so it can't be compared." };
    const page = { body, charset, url: reached.href, isPlain: kind === "text" };
    const taken = await snapshot(page, signal);
    if (taken.kind === "failed") log?.warn({ error: taken.error }, "A page could not be parsed");
    const output = taken.kind === "done" ? taken.output : UNREAD[taken.kind];
    return typeof output === "string" ? { problem: output } : { digest, snapshot: output };
  }

  // No traffic may start here: even the lookup of a name can carry a leak.
  return (address, signal, reader = { timezone: "UTC" }) => {
    const url = parseAddress(address);
    if (!url) return failure("That isn't a web address. Give one like https://example.com/page.");
    if (url.href.length > MAX_ADDRESS) {
      return failure(`An address can have at most ${count(MAX_ADDRESS, "character")}.`);
    }
    const refusal = guard.refusal(url);
    if (refusal) return failure(refusal);
    return {
      target: url.href,
      card: `Open ${code(url.href)}`,
      perform: () => read(url, signal, reader).catch((error) => unreached(url, error)),
      look: (known) => look(url, signal, known).catch((error) => ({ problem: explain(error) })),
    };
  };
}

function parseAddress(written: string): URL | undefined {
  const text = written.trim().replace(/^<(.*)>$/, "$1");
  if (/^(\.|\/(?!\/))/.test(text)) return undefined;
  // In "example.com:8080/a", what looks like a scheme is a host.
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(text);
  const url = URL.parse(hasScheme ? text : `https://${text}`);
  if (!url) return undefined;
  url.hash = "";
  return url;
}

function unreached(url: URL, error: unknown): Result {
  if (!(error instanceof NetworkProblem)) throw error;
  const { message, redirectedTo } = error;
  if (!redirectedTo) return failure(message);
  return failure(fromPage(url, `${redirection(redirectedTo)}\n\n${message}`));
}

function redirection(href: string): string {
  return `Redirected to ${shorten(href, MAX_QUOTED)}`;
}

function fromPage(url: URL, content: string): Outside {
  return { source: { kind: "page", name: url.href }, content };
}

/** The host is never shortened, since its end says whose site it is. */
function receiptFor({ host, pathname, search }: URL): string {
  const rest = (pathname === "/" && !search ? "" : pathname) + search;
  return `Read ${code(host + shorten(rest, Math.max(2, RECEIPT_LENGTH - host.length)))}`;
}
