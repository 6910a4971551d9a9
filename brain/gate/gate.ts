/** The one gate. Every tool call passes it, and passes it again when it resumes after a card. */
import { allowsSite } from "../../core/bounds.ts";
import type { RunContext } from "../../core/person.ts";
import { EFFECTS, type Effect, type Tool } from "../../core/tool.ts";
import { isAlwaysAllowed } from "../../core/tool-limits.ts";
import type { Grant } from "./grants.ts";
import type { Sighting } from "./origins.ts";

/** Addresses that an exposed run may take from what it has read, without asking. */
const LINKS_PER_RUN = 3;

export interface Passage {
  readonly context: RunContext;
  readonly tool: Pick<Tool, "name" | "needs">;
  readonly effect: Effect;
  /** Whether outside content was in the prompt that led to the call. */
  readonly exposed: boolean;
  /** What a grant would have to name. */
  readonly scope?: string;
  /** Where the target's address first stood, and how many the run has taken from its reading. */
  readonly link?: Sighting & { readonly followed: number };
  /** Those in force for this run: the requester's, and its own task's. */
  readonly grants: readonly Grant[];
  readonly halted?: boolean;
  /** The hosts of the pages that it opens or acts in. */
  readonly sites?: readonly string[];
  /** The call is one step of a browser or desktop task. */
  readonly errand?: boolean;
}

/** A reason is shown to the requester by `/why`, after the word "because". */
export type Verdict =
  | { readonly outcome: "allow" | "refuse"; readonly reason: string }
  | { readonly outcome: "ask"; readonly reason: string; readonly grantable: boolean };

export const FOLLOWS_LINK = "the address stood in what was read";
export const HALTED = "Reeve is halted";

export function gate(passage: Passage): Verdict {
  const { context, tool, effect, exposed, scope } = passage;
  if (!permits(context, tool)) return { outcome: "refuse", reason: "not permitted here" };
  if (!isInBounds(passage))
    return { outcome: "refuse", reason: "it is outside this work's limits" };
  if (passage.halted && isHaltable(passage)) return { outcome: "refuse", reason: HALTED };
  const forTool = passage.grants.filter((grant) => grant.tools.includes(tool.name));
  const approved = context.task && forTool.some((grant) => grant.task !== null);
  if (context.task?.tools && !approved && !isAlwaysAllowed(tool.name))
    return ask("the job was not approved for this tool", false);
  const grants = forTool.filter((grant) => scope !== undefined && grant.targets.includes(scope));
  const forTask = grants.some((grant) => grant.task !== null);
  switch (effect) {
    case "read":
      return allow("it only reads");
    case "self":
      return allow("it concerns only you");
    case "fetch":
      if (!exposed) return allow("no outside content was read");
      return forTask ? allow("a grant covers it") : fetchWhileExposed(passage);
    case "write":
      if (!exposed) return allow("no outside content was read");
      if (grants.length > 0 || (approved && scope === undefined)) return allow("a grant covers it");
      return ask("it changes something after outside content was read", scope !== undefined);
    case "send":
      if (forTask || (!exposed && grants.length > 0)) return allow("a grant covers it");
      return ask(
        "it reaches beyond your own things",
        !exposed && scope !== undefined && !passage.errand,
      );
    case "danger":
      if (forTask && passage.errand) return allow("the task was approved");
      return ask("it always needs a yes", false);
  }
}

function isInBounds({ context: { bounds }, tool, effect, sites = [] }: Passage): boolean {
  if (!bounds || isAlwaysAllowed(tool.name)) return true;
  return (
    (bounds.effects?.includes(effect) ?? true) && sites.every((site) => allowsSite(bounds, site))
  );
}

/** People can still put their own things in order by command, such as the job that caused the halt. */
function isHaltable({ context, effect }: Passage): boolean {
  return effect === "send" || effect === "danger" || (effect === "write" && !context.scripted);
}

function fetchWhileExposed({ link }: Passage): Verdict {
  if (link?.origin === "typed") return allow("you typed the address");
  if (link?.origin === "search") return allow("a search returned the address");
  if (link?.origin !== "read") return ask("a model may have written the address", false);
  if (link.followed < LINKS_PER_RUN) return allow(FOLLOWS_LINK);
  return ask(`${LINKS_PER_RUN} links were already followed`, false);
}

export function permits(context: RunContext, tool: Pick<Tool, "name" | "needs">): boolean {
  return context.abilities.includes(tool.needs) && (context.tools?.includes(tool.name) ?? true);
}

/** An action can make its tool's effect graver, never milder. */
export function effectOf(declared: Effect | undefined, claimed?: Effect): Effect {
  const least = declared ?? "danger";
  return claimed && EFFECTS.indexOf(claimed) > EFFECTS.indexOf(least) ? claimed : least;
}

function allow(reason: string): Verdict {
  return { outcome: "allow", reason };
}

function ask(reason: string, grantable: boolean): Verdict {
  return { outcome: "ask", reason, grantable };
}
