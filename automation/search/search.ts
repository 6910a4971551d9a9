/** `web_search` and `weather`. Both only read, but the words that they are given leave the machine. */
import { z } from "zod";
import type { Config } from "../../core/config-schema.ts";
import { SEARCH_NAMES, searchFor } from "../../core/config-search.ts";
import type { Feature, Services } from "../../core/feature.ts";
import { code } from "../../core/markdown.ts";
import { defineTool, leaving, type Result } from "../../core/tool.ts";
import { head, oneLine, shorten } from "../../core/words.ts";
import type { Guard } from "../net/guard.ts";
import type { Hit } from "./providers.ts";
import { createAsk } from "./service.ts";

const LONGEST_ADDRESS = 500;
const LONGEST_SNIPPET = 300;

export interface SearchParts {
  readonly guard: Guard;
  readonly env: NodeJS.ProcessEnv;
  config(): Pick<Config, "search" | "weather">;
  resolve(reference: string): string;
}

export function createSearch(
  { clock }: Pick<Services, "clock">,
  { guard, env, config, resolve }: SearchParts,
): Feature {
  const ask = createAsk(guard, clock);

  const webSearch = defineTool({
    name: "web_search",
    set: "core",
    description: "Search the web.",
    arguments: z.object({ query: z.string().trim().min(1).max(400) }),
    effect: "read",
    needs: "search",
    activity: "Searching the web",
    async prepare(given, call) {
      const query = oneLine(given.query);
      const { provider, url, key } = searchFor(config().search, env);
      const name = SEARCH_NAMES[provider];
      const secret = key ? resolve(key) : "";
      async function perform(): Promise<Result> {
        const { PROVIDERS, RESULTS } = await import("./providers.ts");
        const { inquiry, read } = PROVIDERS[provider];
        const service = { name, configured: !!(url ?? key) };
        const reply = await ask(service, inquiry(query, url, secret), call.signal);
        const hits = usable(read(name, reply)).slice(0, RESULTS);
        const receipt = `Searched ${name} for ${code(shorten(query, 60))}`;
        if (hits.length === 0) return { ok: true, output: "Nothing was found.", receipt };
        const content = hits.map(describe).join("\n\n");
        const output = { source: { kind: "search results", name }, content };
        return { ok: true, output, receipt, found: hits.map((hit) => hit.url) };
      }
      return { target: name, ...leaving(call, `Search ${name} for ${code(query)}`), perform };
    },
  });

  const weather = defineTool({
    name: "weather",
    set: "weather",
    description: "Get the weather now and a forecast of up to 16 days.",
    arguments: z.object({
      place: z.string().trim().min(2).max(100).describe('Such as "Portland, Maine"'),
      days: z.int().min(1).max(16).optional(),
    }),
    effect: "read",
    needs: "search",
    activity: "Looking up the weather",
    prepare: async ({ place, days = 3 }, call) => ({
      target: "Open-Meteo",
      ...leaving(call, `Ask Open-Meteo for the weather in ${code(place)}`),
      async perform() {
        const { forecast } = await import("./forecast.ts");
        const content = await forecast(ask, config().weather, { place, days }, call.signal);
        const output = { source: { kind: "forecast", name: "Open-Meteo" }, content };
        return { ok: true, output, receipt: `Got the weather for ${code(place)} from Open-Meteo` };
      },
    }),
  });

  return { tools: [webSearch, weather] };
}

function usable(hits: readonly Hit[]): Hit[] {
  const byAddress = new Map<string, Hit>();
  for (const hit of hits) {
    const url = URL.parse(hit.url)?.href ?? "";
    const fits = /^https?:/.test(url) && url.length <= LONGEST_ADDRESS;
    if (fits && !byAddress.has(url)) byAddress.set(url, { ...hit, url });
  }
  return [...byAddress.values()];
}

function describe({ title, url, snippet }: Hit, index: number): string {
  const short = (text: string, length: number) => shorten(oneLine(head(text, 10 * length)), length);
  return `${index + 1}. ${short(title, 120)}\n${url}\n${short(snippet, LONGEST_SNIPPET)}`.trim();
}
