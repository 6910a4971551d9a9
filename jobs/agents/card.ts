/** An agent's whole plan, in words. */
import { block, code } from "../../core/markdown.ts";
import { count, span } from "../../core/words.ts";
import { UNASKED } from "../control/job-card.ts";
import { LEEWAY } from "../control/planning.ts";
import { describe } from "../time/describe.ts";
import type { Present } from "../time/schedule.ts";
import type { Draft } from "./drafting.ts";
import { ANY_SITE, hashOf, type Setup } from "./policy.ts";

export function stampOf(setup: Setup): string {
  return `policy ${code(hashOf(setup).slice(0, 12))}`;
}

export function rhythmOf({ setup, schedule }: Omit<Draft, "places">, present: Present): string {
  if (!setup.autonomy) return "only when you wake it or talk to it";
  if (!setup.objective) return "only to follow up on what you have asked of it";
  return schedule ? describe(schedule, present) : "when it chooses, or else once a day";
}

export function cardFor(name: string, draft: Draft, present: Present, isNew: boolean): string {
  const { setup, places, schedule } = draft;
  const { instructions, objective, autonomy, quiet, sites } = setup;
  const list = (names: readonly string[]) => names.map(code).join(", ") || "none";
  const terms = [
    !objective && "It has no objective, and invents no work",
    `Autonomy: ${autonomy ? "**yes, it may act unasked**" : "no"}`,
    `Wakes ${rhythmOf(draft, present)}${autonomy && objective && !schedule ? ", starting now" : ""}`,
    autonomy &&
      `It may put its own next wake between ${span(LEEWAY.soonest)} and ${span(LEEWAY.latest)} away`,
    autonomy && `Quiet hours: ${quiet || "none of its own"}`,
    `Tools: ${list(setup.tools)}`,
    `Effects: ${list(setup.effects)}`,
    `Folders besides your workspace: ${list(setup.folders)}`,
    `Sites: ${sites.includes(ANY_SITE) ? "any" : list(sites)}`,
    `MCP servers: ${list(setup.servers)}`,
    `May reach: ${["you", ...places.map((place) => code(place.name))].join(", ")}`,
    `Budget: ${count(setup.steps, "step")} and ${count(setup.tokens, "token")} a wake${autonomy ? `, and ${count(setup.wakes, "unasked wake")} a day` : ""}`,
    `Delegation: ${setup.depth > 0 ? count(setup.depth, "level") : "none"}`,
  ];
  return [
    isNew ? `**Set up the agent ${code(name)}?**` : `**Change the agent ${code(name)} to this?**`,
    objective && `Its objective:\n\n${block(objective)}`,
    instructions && `Its instructions:\n\n${block(instructions)}`,
    terms.flatMap((term) => (term ? `- ${term}` : [])).join("\n"),
    setup.tools.length > 0 && UNASKED.replace("anything else", "any other place"),
    ...places.map(({ caution }) => caution && `⚠️ ${caution}`),
    `Your yes is for exactly this, ${stampOf(setup)}. Anything wider asks again.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
