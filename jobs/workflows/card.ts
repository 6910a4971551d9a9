/** The card that approves a workflow: its whole file, and what its grant would name. */
import { block, bullets, code, paragraphs } from "../../core/markdown.ts";
import { cautionsOf, reachOf } from "../control/destinations.ts";
import { ALWAYS_ASKED } from "../control/job-card.ts";
import type { Terms } from "./approved.ts";
import type { Workflow } from "./workflow.ts";

export function cardFor(
  heading: string,
  text: string,
  { phrase }: Workflow,
  { tools, places }: Terms,
): string {
  const terms = [
    phrase && `It starts whenever you write ${code(phrase)}`,
    `Tools: ${tools.map(code).join(", ") || "none"}`,
    `May reach: ${reachOf(places)}`,
  ];
  return paragraphs(
    heading,
    block(text.trim()),
    bullets(...terms),
    tools.length > 0 &&
      `Each time that it runs, until the file is edited, it will use these without asking, so whatever it reads may reach those places. It asks for anything else, and ${ALWAYS_ASKED}.`,
    ...cautionsOf(places),
  );
}
