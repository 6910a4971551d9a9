import type { ProviderEntry } from "../provider.ts";

export const ANTHROPIC_URL = "https://api.anthropic.com";

export const anthropic: ProviderEntry = {
  server({ url = ANTHROPIC_URL }) {
    const root = url.replace(/(\/v1(\/messages)?)?\/*$/, "");
    const isOwn = root === ANTHROPIC_URL;
    return {
      url: root,
      title: isOwn ? "Anthropic" : "The model server",
      howToStart: isOwn
        ? "Check this machine's connection to the internet."
        : "Check that it is running, and that the model's `url` in config.yaml is right.",
      howToGet: () => "Check the `model` in config.yaml.",
    };
  },
  load: async (config, url) => (await import("./provider.ts")).createAnthropic(config, url),
};
