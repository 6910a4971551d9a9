/**
 * The one way out to the network. Each hop is checked as written, looked up once, checked again by
 * its addresses, and then reached at those very addresses, so a name cannot change its answer.
 */
import { lookup } from "node:dns/promises";
import type { IncomingHttpHeaders } from "node:http";
import { type Clock, SECOND } from "../../core/clock.ts";
import { strictlyWithin } from "../../core/deadline.ts";
import { span } from "../../core/words.ts";
import {
  allowList,
  arePublic,
  DENIED_REFUSAL,
  isDenied,
  isOwn,
  literalAddress,
  OWN_REFUSAL,
  type Own,
  PRIVATE_REFUSAL,
  refusalOf,
} from "./addresses.ts";
import { type Asking, readBody, send } from "./exchange.ts";
import { explain, NetworkProblem } from "./network-problem.ts";

export const TIME_LIMIT = 30 * SECOND;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const STOPPED = "The fetch was stopped.";
const TOO_SLOW = `The site didn't finish answering in ${span(TIME_LIMIT)}. Try again later.`;
export const OTHER_ORIGIN = "The server points to another one, which I won't give your password.";

/** Everything here was chosen by a server. */
export interface Fetched {
  /** Where the redirects ended. */
  readonly url: URL;
  readonly status: number;
  readonly statusText: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Guard {
  /** Why the address is plainly refused, if it is. Makes no traffic, not even a lookup. */
  refusal(url: URL): string | undefined;
  /** Looks the name up, and throws unless all that it leads to may be reached. */
  addresses(url: URL): Promise<readonly string[]>;
  /**
   * Any status is an answer. Throws a `NetworkProblem` and nothing else. A request with credentials
   * or a body follows no redirect to another origin.
   */
  fetch(url: URL, signal: AbortSignal, asking?: Asking): Promise<Fetched>;
}

export interface GuardParts {
  /** Private hosts that may be reached, as "host" or "host:port". */
  readonly allowPrivate: () => readonly string[];
  /** Hosts that nothing opens. */
  readonly deny?: () => readonly string[];
  /** Reeve's own server, which no entry of `allowPrivate` opens. */
  readonly own?: () => Own;
  readonly clock: Clock;
  readonly resolve?: (name: string) => Promise<readonly string[]>;
}

export function createGuard(parts: GuardParts): Guard {
  const { allowPrivate, deny = () => [], own, clock, resolve = systemResolve } = parts;
  const isAllowed = (url: URL) => allowList(allowPrivate())(url);

  function plainRefusal(url: URL): string | undefined {
    if (isDenied(url, [], deny())) return DENIED_REFUSAL;
    const isReeve = isOwn(url, [literalAddress(url) ?? ""], own?.());
    return isReeve ? OWN_REFUSAL : refusalOf(url, isAllowed);
  }

  async function checkedAddresses(url: URL): Promise<readonly string[]> {
    const refusal = plainRefusal(url);
    if (refusal) throw new NetworkProblem(refusal);
    const literal = literalAddress(url);
    const addresses = literal ? [literal] : await resolve(url.hostname);
    if (addresses.length === 0) throw new NetworkProblem(explain({ code: "ENOTFOUND" }));
    if (isDenied(url, addresses, deny())) throw new NetworkProblem(DENIED_REFUSAL);
    if (isOwn(url, addresses, own?.())) throw new NetworkProblem(OWN_REFUSAL);
    if (!isAllowed(url) && !arePublic(addresses)) throw new NetworkProblem(PRIVATE_REFUSAL);
    return addresses;
  }

  /** The answer, or the address that it redirects to. */
  async function hop(url: URL, signal: AbortSignal, asking?: Asking): Promise<Fetched | URL> {
    const addresses = await checkedAddresses(url);
    signal.throwIfAborted();
    const response = await send(url, addresses, signal, asking);
    try {
      const { statusCode: status = 0, statusMessage: statusText = "", headers } = response;
      if (REDIRECTS.includes(status) && headers.location) return target(headers.location, url);
      return { url, status, statusText, headers, body: await readBody(response) };
    } finally {
      response.destroy();
    }
  }

  async function fetch(first: URL, outer: AbortSignal, asking?: Asking): Promise<Fetched> {
    const isPersonal = asking?.headers?.authorization || asking?.body;
    let url = first;
    let deadline: AbortSignal | undefined;
    async function follow(signal: AbortSignal): Promise<Fetched> {
      deadline = signal;
      for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        const outcome = await hop(url, signal, asking);
        if (!(outcome instanceof URL)) return outcome;
        signal.throwIfAborted();
        url = outcome;
        if (isPersonal && url.origin !== first.origin) throw new NetworkProblem(OTHER_ORIGIN);
      }
      throw new NetworkProblem(`The site redirected more than ${MAX_REDIRECTS} times.`);
    }
    // Strictly, since a lookup cannot be cancelled.
    return strictlyWithin(clock, TIME_LIMIT, outer, follow).catch((error: unknown) => {
      const why = outer.aborted ? STOPPED : deadline?.aborted ? TOO_SLOW : explain(error);
      throw new NetworkProblem(why, url === first ? undefined : url.href);
    });
  }

  return { refusal: plainRefusal, addresses: checkedAddresses, fetch };
}

function target(location: string, from: URL): URL {
  // Node reads headers as Latin-1, and servers put raw UTF-8 in this one.
  const written = Buffer.from(location, "latin1").toString();
  const next = URL.parse(written, from.href);
  if (next) return next;
  throw new NetworkProblem("The site redirected to something that isn't an address.");
}

async function systemResolve(name: string): Promise<string[]> {
  return (await lookup(name, { all: true })).map(({ address }) => address);
}
