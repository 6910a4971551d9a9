import { Problem } from "../../../core/problem.ts";
import { DEFAULT_MODEL, SMALL_MODEL } from "../defaults.ts";
import type { ProviderEntry } from "../provider.ts";

const PORT = 11434;

export const HOW_TO_GET_A_MODEL = `run \`ollama pull ${DEFAULT_MODEL}\` (or \`${SMALL_MODEL}\` on a small machine)`;

/** Reads `OLLAMA_HOST` as Ollama does. It often holds the address that the server listens on. */
export function ollamaUrl(setting = ""): string {
  const given = setting.trim().replace(/^["']|["']$/g, "");
  const [, scheme, authority = "", path] = /^(\w+:\/\/)?([^/]*)(.*)$/s.exec(given) ?? [];
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(authority);
  const host = isBareIpv6 ? `[${authority}]` : authority.replace(/^(?=:|$)/, "127.0.0.1");
  const port = scheme || /:\d+$/.test(host) ? "" : `:${PORT}`;
  const written = `${scheme ?? "http://"}${host}${port}${path}`;
  if (!/^https?:/i.test(written) || !URL.parse(written)) {
    throw new Problem(`OLLAMA_HOST is not an address. Set it like 127.0.0.1:${PORT}, or unset it.`);
  }
  const url = new URL(written);
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  url.pathname = url.pathname.replace(/(\/v1|\/api)?\/*$/, "");
  return url.href.replace(/\/$/, "");
}

export const ollama = {
  server: ({ url, model }, env) => ({
    url: ollamaUrl(url ?? env.OLLAMA_HOST),
    title: "Ollama",
    howToStart: model
      ? "Start it with `ollama serve`."
      : `Start it with \`ollama serve\`. If you have no model yet, get Ollama from ollama.com and ${HOW_TO_GET_A_MODEL}.`,
    howToGet: (missing) => `Get it with \`ollama pull ${missing}\`.`,
  }),
  load: async (config, url) => (await import("./provider.ts")).createOllama(config, url),
} satisfies ProviderEntry;
