import { Problem } from "../../../core/problem.ts";
import type { ProviderEntry } from "../provider.ts";

export const web: ProviderEntry = {
  ownerOnly: true,
  server({ profile }) {
    if (!profile) throw new Problem("A web model needs a `profile` in config.yaml.");
    return {
      url: profile.url,
      title: "The chat page",
      howToStart: "Check that it is running, and that the `url` in its profile is right.",
      howToGet: () => "Choose the model on the page itself.",
    };
  },
  load: async (config, _url, means) => (await import("./provider.ts")).createWeb(config, means),
};
