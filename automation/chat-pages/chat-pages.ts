/** The chat pages that serve as models. No tool is given one, and nothing loads until one is used. */
import type { ChatPages } from "../../core/chat-page.ts";
import type { PageProfile } from "../../core/config-web-model.ts";
import type { Site, SiteParts } from "./site.ts";

export function createChatPages(parts: SiteParts) {
  const sites = new Map<string, Site>();

  async function siteOf({ url }: PageProfile): Promise<Site> {
    const { Site } = await import("./site.ts");
    const { origin } = new URL(url);
    const site = sites.get(origin) ?? new Site(parts);
    sites.set(origin, site);
    return site;
  }

  const pages: ChatPages = {
    async use(profile, watch, work) {
      const [site, { Talk }] = await Promise.all([siteOf(profile), import("./talk.ts")]);
      return site.visit(profile, watch.signal, (tab) => work(new Talk(tab, profile, watch)));
    },
    tryOut: async (profile) =>
      (await import("./trial.ts")).tryProfile(await siteOf(profile), profile),
    handOver: async (profile) => (await siteOf(profile)).handOver(profile),
  };

  return {
    pages,
    /** The page that waits for an owner. */
    handed: () => [...sites.values()].map((site) => site.handed).find(Boolean),
    stop: () => Promise.all([...sites.values()].map((site) => site.stop())),
  };
}
