/**
 * The one way to keep a run to fewer tools. A limit is bound into its context at the start, or
 * saved with a step as `narrows`. Limits only intersect, so none can give back what another took.
 */
import { code } from "./markdown.ts";
import type { RunContext } from "./person.ts";
import type { Tool } from "./tool.ts";

export type Catalogue = readonly Pick<Tool, "name" | "set">[];

/** These touch nothing beyond the run itself, and a run can't do its work without them. */
const ALWAYS = [
  "ask",
  "open_tools",
  "read_more",
  "withdraw",
  "skill_read",
  "nothing_to_report",
  "agent_note",
  "agent_goal",
  "agent_finish",
  "agent_journal",
  "run_next",
  "task_result",
];

export function isAlwaysAllowed(tool: string): boolean {
  return ALWAYS.includes(tool);
}

/** `limit` holds names of tools. Without one, the context stays as it is. */
export function narrow<Limited extends Pick<RunContext, "tools">>(
  context: Limited,
  limit: readonly string[] | undefined,
): Limited {
  if (!limit) return context;
  const allowed = [...new Set([...limit, ...ALWAYS])];
  return { ...context, tools: context.tools?.filter((name) => allowed.includes(name)) ?? allowed };
}

/** The tools that a person means by names of tools and of sets, and the names that mean none. */
export function toolsNamed(
  names: readonly string[],
  catalogue: Catalogue,
): { tools: string[]; unknown: string[] } {
  const meant = (name: string) =>
    catalogue.filter((tool) => [tool.name, tool.set].includes(name.toLowerCase()));
  return {
    tools: [...new Set(names.flatMap(meant).map((tool) => tool.name))],
    unknown: names.filter((name) => meant(name).length === 0),
  };
}

/** As Markdown. */
export function describeLimit(limit: readonly string[] | undefined): string {
  if (!limit) return "all tools";
  return limit.length === 0 ? "no tools" : `only ${limit.map(code).join(", ")}`;
}
