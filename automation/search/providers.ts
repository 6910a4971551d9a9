/** What each search service is asked, and how its answer reads. Being turned away is never "no results". */
import { DomUtils, parseDocument } from "htmlparser2";
import { z } from "zod";
import { Problem } from "../../core/problem.ts";
import { head } from "../../core/words.ts";
import { type Inquiry, parsed, type Reply, refuseFailure, unreadable } from "./service.ts";

export const RESULTS = 6;
const LONGEST_PAGE = 500_000;

export interface Hit {
  readonly title: string;
  readonly url: string;
  readonly snippet: string;
}

interface Provider {
  inquiry(query: string, url: string | undefined, key: string): Inquiry;
  read(name: string, reply: Reply): Hit[];
}

const words = z.string().catch("");
const results = z.array(z.object({ title: words, url: words, content: words }));

const duckduckgo: Provider = {
  inquiry: (query, url = "https://html.duckduckgo.com") => ({
    address: `${url}/html/`,
    query: { q: withoutBangs(query) },
  }),
  read(name, reply) {
    const page = parseDocument(head(reply.text, LONGEST_PAGE));
    const all = (kind: string, inside = page.children) =>
      DomUtils.findAll(({ attribs }) => !!attribs.class?.split(/\s+/).includes(kind), inside);
    // `textContent` and `getElementById` recurse, so deep markup would overflow the stack.
    const textIn = (nodes: typeof page.children) =>
      DomUtils.textContent(DomUtils.filter(DomUtils.isText, nodes));
    const isChallenge =
      DomUtils.findAll(({ attribs }) => attribs.id === "challenge-form", page).length > 0;
    if (isChallenge || [202, 403, 418, 429].includes(reply.status)) {
      throw new Problem(
        `${name} took Reeve for a robot and refused, so nothing was searched. Say so. ` +
          "The owner can choose SearXNG, Brave or Ollama under Settings, Search.",
      );
    }
    refuseFailure(name, reply);
    const adverts = all("result--ad");
    const hits = all("result").flatMap((result) => {
      const [link] = all("result__a", result.children);
      const href = URL.parse(link?.attribs.href ?? "", "https://duckduckgo.com");
      if (!link || !href || adverts.includes(result)) return [];
      const isWrapped = href.hostname === "duckduckgo.com";
      return {
        title: textIn([link]),
        url: isWrapped ? (href.searchParams.get("uddg") ?? "") : href.href,
        snippet: textIn(all("result__snippet", result.children)),
      };
    });
    if (hits.length === 0 && all("no-results").length === 0) throw unreadable(name);
    return hits;
  },
};

const searxng: Provider = {
  inquiry: (query, url) => ({
    address: `${url?.replace(/\/search$/, "")}/search`,
    query: { q: withoutBangs(query), format: "json" },
  }),
  read(name, reply) {
    if (reply.status === 403) {
      throw new Problem(
        `${name} refuses to answer in JSON. The owner should add json to search.formats in its settings.yml.`,
      );
    }
    const shape = z.object({ results, unresponsive_engines: z.array(z.unknown()).catch([]) });
    const answer = parsed(name, reply, shape);
    if (answer.results.length === 0 && answer.unresponsive_engines.length > 0) {
      throw new Problem(
        `${name} found nothing, but some of its engines were blocked or down. Try again later.`,
      );
    }
    return answer.results.map(({ content, ...hit }) => ({ ...hit, snippet: content }));
  },
};

const brave: Provider = {
  inquiry: (query, url = "https://api.search.brave.com", key) => ({
    address: `${url}/res/v1/web/search`,
    // It refuses more than 50 words.
    query: { q: query.split(" ").slice(0, 50).join(" "), count: String(RESULTS) },
    headers: { "x-subscription-token": key },
  }),
  read(name, reply) {
    refuseKey(name, reply);
    const hit = z.object({ title: words, url: words, description: words });
    const web = z.object({ results: z.array(hit) }).optional();
    const answer = parsed(name, reply, z.object({ type: z.literal("search"), web }));
    const plain = (markup: string) => DomUtils.textContent(parseDocument(head(markup, 5000)));
    return (answer.web?.results ?? []).map(({ title, url, description }) => ({
      title: plain(title),
      url,
      snippet: plain(description),
    }));
  },
};

const ollama: Provider = {
  inquiry: (query, url = "https://ollama.com", key) => ({
    address: `${url}/api/web_search`,
    headers: { authorization: `Bearer ${key}` },
    json: { query, max_results: RESULTS },
  }),
  read(name, reply) {
    refuseKey(name, reply);
    const answer = parsed(name, reply, z.object({ results: results.nullable() }));
    return (answer.results ?? []).map(({ content, ...hit }) => ({ ...hit, snippet: content }));
  },
};

export const PROVIDERS = { duckduckgo, searxng, brave, ollama };

/** "!w", "w!" and a leading backslash are orders to pass the query on to another site. */
function withoutBangs(query: string): string {
  return query.replace(/!|(?<!\S)\\+/g, " ").trim();
}

function refuseKey(name: string, { status, text }: Reply): void {
  const isInvalid = status === 422 && text.includes("SUBSCRIPTION_TOKEN_INVALID");
  if (status !== 401 && status !== 403 && !isInvalid) return;
  throw new Problem(`${name} refused the key. The owner can replace it under Settings, Search.`);
}
