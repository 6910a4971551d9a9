/** All that a job may do, in words: on the card that approves it, and when it is looked at later. */
import { block, bullets, code, paragraphs } from "../../core/markdown.ts";
import { span } from "../../core/words.ts";
import type { Job, Plan } from "../scheduler/job.ts";
import { NOUNS, whenOf } from "../scheduler/wording.ts";
import type { Present } from "../time/schedule.ts";
import { cautionsOf, reachOf } from "./destinations.ts";

const IF_MISSED = { run: "it runs once, late", skip: "it is skipped", ask: "I ask you" };
/** What no grant covers. The cards of agents and workflows end the same way. */
export const ALWAYS_ASKED =
  "each time for paying, deleting for good, or a command with the internet or no sandbox";
const UNASKED = `It will use these without asking, so whatever it reads may reach those places. It asks for anything else, and ${ALWAYS_ASKED}.`;

export function cardFor(plan: Plan, present: Present, job?: Job): string {
  const noun = NOUNS[plan.kind];
  const heading = job ? `**Change ${noun} #${job.id} to this?**` : `**Set up this ${noun}?**`;
  const warning = plan.tools.length > 0 && UNASKED;
  const cautions = cautionsOf(plan.destinations);
  return paragraphs(heading, termsOf(plan, present), warning, ...cautions);
}

export function termsOf(plan: Plan, present: Present): string {
  const { kind, tools, destinations, leeway, urgent } = plan;
  const reach = reachOf(destinations, plan.audience === "group" ? "this group" : "you");
  const terms = [
    `When: ${whenOf(plan, present)}`,
    plan.call && "It runs with no model",
    kind === "task" && `Tools: ${tools.map(code).join(", ") || "none"}`,
    kind === "task" && `May reach: ${reach}`,
    kind === "task" && plan.schedule && `If I'm off at its time, ${IF_MISSED[plan.missed]}`,
    leeway &&
      `It may put its own next run between ${span(leeway.soonest)} and ${span(leeway.latest)} away`,
    urgent && "Quiet hours don't hold it back",
  ];
  return `${block(plan.text)}\n\n${bullets(...terms)}`;
}
