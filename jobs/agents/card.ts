/** An agent's whole plan, in words. */
import { block, bullets, code, paragraphs } from "../../core/markdown.ts";
import { count, span } from "../../core/words.ts";
import { cautionsOf, reachOf } from "../control/destinations.ts";
import { ALWAYS_ASKED } from "../control/job-card.ts";
import { LEEWAY } from "../control/timing.ts";
import { describe } from "../time/describe.ts";
import type { Present } from "../time/schedule.ts";
import { RUN as WORKFLOW } from "../workflows/workflow.ts";
import type { Draft } from "./drafting.ts";
import { ANY_SITE, changesBetween, readsMemories, type Setup, shortHashOf } from "./policy.ts";

const UNASKED = `It will use these without asking, so whatever it reads may reach those places. Other tools, folders and sites are refused. It asks for any other recipient, and ${ALWAYS_ASKED}.`;

export function stampOf(setup: Setup): string {
  return `policy ${code(shortHashOf(setup))}`;
}

export function rhythmOf(
  { setup, schedule }: Pick<Draft, "setup" | "schedule">,
  present: Present,
): string {
  if (!setup.autonomy) return "only when you wake it or talk to it";
  if (!setup.objective) return "only to follow up on what you have asked of it";
  return schedule ? describe(schedule, present) : "when it chooses, or else once a day";
}

export function cardFor(name: string, draft: Draft, present: Present, before?: Setup): string {
  const { setup, places, schedule, barred } = draft;
  const { instructions, objective, autonomy, quiet, sites } = setup;
  const list = (names: readonly string[]) => names.map(code).join(", ") || "none";
  const changes = before ? changesBetween(before, setup).join(", ") : "";
  const terms = [
    !objective && "It has no objective, and invents no work",
    `Autonomy: ${autonomy ? "**yes, it may act unasked**" : "no"}`,
    `Wakes ${rhythmOf(draft, present)}${autonomy && objective && !schedule ? ", starting now" : ""}`,
    autonomy &&
      `It may put its own next wake between ${span(LEEWAY.soonest)} and ${span(LEEWAY.latest)} away`,
    autonomy && `Quiet hours: ${quiet || "none of its own"}`,
    `Tools: ${list(setup.tools)}`,
    `Your memories: ${readsMemories(setup) ? "it may read them" : "its wakes see none"}`,
    `Effects: ${list(setup.effects)}`,
    `Folders besides your workspace: ${list(setup.folders)}`,
    `Sites: ${sites.includes(ANY_SITE) ? "any" : list(sites)}`,
    `MCP servers: ${list(setup.servers)}`,
    `May reach: ${reachOf(places)}`,
    `Budget: ${count(setup.steps, "step")} and ${count(setup.tokens, "token")} a wake${autonomy ? `, and ${count(setup.wakes, "unasked wake")} a day` : ""}`,
    `Delegation: ${setup.depth > 0 ? count(setup.depth, "level") : "none"}`,
  ];
  return paragraphs(
    before ? `**Change the agent ${code(name)} to this?**` : `**Set up the agent ${code(name)}?**`,
    before &&
      (changes ? `What changes: ${changes}.` : "Nothing changes, and its grant is renewed."),
    objective && `Its objective:\n\n${block(objective)}`,
    instructions && `Its instructions:\n\n${block(instructions)}`,
    bullets(...terms),
    setup.tools.length > 0 && UNASKED,
    barred.length > 0 && `⚠️ With those effects it can't use ${list(barred)}.`,
    setup.tools.includes(WORKFLOW) &&
      "⚠️ A workflow that it starts has only these tools. One that is named above also reaches the places on its own card.",
    ...cautionsOf(places),
    `Your yes is for exactly this, ${stampOf(setup)}. Anything wider asks again.`,
  );
}
