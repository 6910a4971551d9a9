/** Signed requests to one CalDAV server, through the guard. The password goes to its origin alone. */
import { type DAVResponse, davRequest } from "tsdav";
import type { Connector } from "../../core/connector.ts";
import { Problem } from "../../core/problem.ts";
import type { Asking } from "../net/exchange.ts";
import { type Fetched, type Guard, OTHER_ORIGIN } from "../net/guard.ts";
import { NetworkProblem } from "../net/network-problem.ts";

const NAMESPACES = {
  "xmlns:d": "DAV:",
  "xmlns:c": "urn:ietf:params:xml:ns:caldav",
  "xmlns:cs": "http://calendarserver.org/ns/",
  "xmlns:ca": "http://apple.com/ns/ical/",
};

/** The server answered, and did not do it. */
export class Refusal extends Problem {
  constructor(readonly status: number) {
    super(
      `The calendar server refused that (${status}).${status >= 500 ? " Try again later." : ""}`,
    );
  }
}

export interface Resource {
  readonly url: string;
  readonly props: Readonly<Record<string, unknown>>;
}

export class Dav {
  constructor(
    private readonly connector: Connector<"caldav">,
    private readonly password: string,
    private readonly guard: Guard,
    private readonly signal: AbortSignal,
  ) {}

  async send(address: string, asking: Asking): Promise<Fetched> {
    const { url: own, user } = this.connector;
    const url = new URL(address);
    if (url.origin !== new URL(own).origin) throw new NetworkProblem(OTHER_ORIGIN, url.href);
    const authorization = `Basic ${Buffer.from(`${user}:${this.password}`).toString("base64")}`;
    const headers = { ...asking.headers, accept: "*/*", authorization };
    const answer = await this.guard.fetch(url, this.signal, { ...asking, headers });
    if (answer.status < 300) return answer;
    if (answer.status !== 401) throw new Refusal(answer.status);
    throw new Problem(
      /^digest(?!.*\bbasic )/i.test(answer.headers["www-authenticate"] ?? "")
        ? "The calendar server wants Digest sign-in. Switch it to Basic in its settings."
        : "The calendar server refused the user name or password. Many want an app password. Enter it under Accounts on the admin page (/admin).",
    );
  }

  find(url: string, depth: "0" | "1", ...names: string[]): Promise<Resource[]> {
    return this.ask("PROPFIND", url, depth, "d:propfind", { "d:prop": wanted(...names) });
  }

  /** The resources that the server has an answer for. */
  async ask(method: string, url: string, depth: string, root: string, content: object) {
    let base = url;
    const answers: DAVResponse[] = await davRequest({
      url,
      init: {
        method: method as "REPORT",
        body: { [root]: { _attributes: NAMESPACES, ...content } },
      },
      fetch: async (_url, init) => {
        const headers = { depth, "content-type": "application/xml; charset=utf-8" };
        const answer = await this.send(url, { method, headers, body: String(init?.body) });
        base = answer.url.href;
        if (answer.status !== 207) throw new Refusal(answer.status);
        return new Response(answer.body.toString(), { status: 207, headers });
      },
    });
    if (!answers[0]?.raw?.multistatus)
      throw new Problem("The calendar server's answer is damaged. Try again later.");
    return answers.flatMap(({ href, ok, props = {} }): Resource[] => {
      const own = ok && href ? URL.parse(textIn(href), base) : undefined;
      return own ? [{ url: own.href, props }] : [];
    });
  }
}

export function wanted(...names: string[]): object {
  return Object.fromEntries(names.map((name) => [name, {}]));
}

/** The library gives an element's text as a string, as a number or in a wrapper. */
export function textIn(element: unknown): string {
  if (typeof element !== "object") return String(element ?? "");
  return [...within(element, "_cdata"), ...within(element, "_text")].join("");
}

/** The elements at the end of a path, whether each step has one or several. */
export function within(element: unknown, ...path: string[]): unknown[] {
  return path.reduce<unknown[]>(
    (found, name) =>
      found.flatMap((each) => (each as Record<string, unknown> | null)?.[name] ?? []),
    [element],
  );
}
