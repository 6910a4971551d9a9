/** Where a chat page's browser may connect. */
import type { PageProfile } from "../../core/config-web-model.ts";
import { portOf } from "../net/addresses.ts";
import { createGuard, type Guard, type GuardParts } from "../net/guard.ts";
import { NetworkProblem } from "../net/network-problem.ts";

/** By host and port, since a tunnel doesn't tell its scheme. */
export function isAt(page: URL, url: URL): boolean {
  return url.hostname === page.hostname && portOf(url) === portOf(page);
}

/**
 * The page is a configured endpoint, so it may be private, and closed to tools. All else is judged as
 * for a tool. A page that is said to be local is held to it, and reaches nothing else.
 */
export function reachOf(profile: PageProfile, network: GuardParts): Pick<Guard, "addresses"> {
  const page = new URL(profile.url);
  const allowPrivate = () => [`${page.hostname}:${portOf(page)}`];
  const endpoint = createGuard({ ...network, allowPrivate, deny: () => [] });
  const elsewhere = createGuard(network);
  return {
    async addresses(url) {
      if (isAt(page, url)) return endpoint.addresses(url);
      if (profile.local) throw new NetworkProblem("A local chat page reaches no other host.");
      return elsewhere.addresses(url);
    },
  };
}
