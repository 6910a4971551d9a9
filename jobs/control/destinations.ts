/** The places that the grant of a job, an agent or a workflow names. */
import { findLinks, normalizeUrl } from "../../core/links.ts";
import { code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import type { Destination, Tool } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import type { Plan } from "../scheduler/job.ts";

/** Those that were named, each tool's own usual one, and the addresses in the text. */
export function destinationsOf(
  plan: Pick<Plan, "text" | "destinations">,
  tools: readonly Tool[],
  to: readonly string[] | undefined,
  context: RunContext,
): Destination[] {
  const meant = (name: string) => tools.flatMap((tool) => tool.destination?.(name, context) ?? []);
  const named = to?.flatMap((name) => {
    const found = meant(name);
    if (found.length > 0) return found;
    throw new Problem(
      `None of its tools can send to ${code(shorten(name, 60))}. Check the name, or add the tool.`,
    );
  });
  const addresses = tools.some(({ effect }) => effect === "fetch") ? addressesIn(plan.text) : [];
  // An address is its own name, and lasts only as long as the text holds it.
  const kept = plan.destinations.filter(({ target, name }) => target !== name);
  return distinct([...(named ?? kept), ...meant(""), ...addresses]);
}

export function addressesIn(text: string, links = findLinks(text)): Destination[] {
  return links
    .flatMap(({ start, end }) => normalizeUrl(text.slice(start, end)) ?? [])
    .map((target) => ({ target, name: target }));
}

export function distinct(places: readonly Destination[]): Destination[] {
  return [...new Map(places.map((place) => [place.target, place])).values()];
}

/** For a card: "you, `Ben`". */
export function reachOf(places: readonly Destination[], first = "you"): string {
  return [first, ...places.map(({ name }) => code(name))].join(", ");
}

export function cautionsOf(places: readonly Destination[]): string[] {
  return places.flatMap(({ caution }) => (caution ? `⚠️ ${caution}` : []));
}
