/** What a task's card names: a site, in one profile. A yes for one profile is none for another. */
import type { Destination } from "../../core/tool.ts";
import { PROFILES, type Profile } from "./driver.ts";

export const PROFILE_NAMES: Record<Profile, string> = {
  fresh: "a fresh browser",
  "signed-in": "the signed-in browser",
  chrome: "your own Chrome",
};

export function siteAt(address: string, profile: Profile): Destination | undefined {
  // The origin, because that of a blob: address is the site that made it.
  const origin = URL.parse(URL.parse(address)?.origin ?? "");
  if (!origin || !/^https?:$/.test(origin.protocol)) return undefined;
  const host = origin.host.replace(/^www\.(?=.+\.)/, "");
  const name = profile === "fresh" ? host : `${host} (${PROFILE_NAMES[profile]})`;
  return { target: `${profile}:${host}`, name, site: origin.hostname };
}

/** "shop.example", a whole address, or either after a profile and a colon. */
export function siteNamed(written: string, usual: Profile = "fresh"): Destination | undefined {
  const profile = PROFILES.find((each) => written.startsWith(`${each}:`));
  const site = written.slice(profile ? profile.length + 1 : 0).trim();
  if (/^https?:\/\//i.test(site)) return siteAt(site, profile ?? usual);
  const isHost = /^[\p{L}\p{N}-]+(\.[\p{L}\p{N}-]+)+(:\d+)?\/?$/u.test(site);
  return isHost ? siteAt(`https://${site}`, profile ?? usual) : undefined;
}
