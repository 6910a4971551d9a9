/** The `search` and `weather` sections of config.yaml. */
import { z } from "zod";
import { credential, refuser, section, text, url } from "./config-values.ts";

export const SEARCH_NAMES = {
  duckduckgo: "DuckDuckGo",
  searxng: "SearXNG",
  brave: "Brave Search",
  ollama: "Ollama",
};
const PROVIDERS = Object.keys(SEARCH_NAMES) as (keyof typeof SEARCH_NAMES)[];

export const search = section({
  provider: text
    .toLowerCase()
    .pipe(z.enum(PROVIDERS, "write duckduckgo, searxng, brave or ollama"))
    .optional(),
  url: url.optional(),
  key: credential.optional(),
}).superRefine(({ provider, url, key }, context) => {
  const refuse = refuser(context);
  const takesKey = provider === "brave" || provider === "ollama";
  if (!provider && (url || key)) refuse("provider", "add it: searxng, brave or ollama");
  else if (provider === "searxng" && !url) refuse("url", "add the address of your SearXNG");
  else if (takesKey && !key) refuse("key", "add it: this provider needs one");
  else if (!takesKey && key) refuse("key", "remove it: this provider takes none");
});

export const weather = section({
  units: z.enum(["metric", "imperial"], "write metric or imperial").default("metric"),
  /** Of an Open-Meteo of one's own, and of its geocoder. */
  url: url.optional(),
  placesUrl: url.optional(),
});

type SearchConfig = z.output<typeof search>;
export type WeatherConfig = z.output<typeof weather>;

/** As compose.yaml does, the environment can name a SearXNG. A provider in the config comes first. */
export function searchFor(configured: SearchConfig, env: NodeJS.ProcessEnv) {
  const { provider, url, key } = configured;
  const own = env.SEARXNG_URL?.trim().replace(/\/+$/, "");
  if (!provider && own) return { provider: "searxng", url: own } as const;
  return { provider: provider ?? "duckduckgo", url, key };
}
