/** `delegate`: what a task would be allowed, and the card that says so. */
import { z } from "zod";
import { siteOf } from "../../core/bounds.ts";
import { block, code } from "../../core/markdown.ts";
import type { Openers } from "../../core/openers.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { type Destination, defineTool, type Tool } from "../../core/tool.ts";
import { toolsNamed } from "../../core/tool-limits.ts";
import { count, shorten } from "../../core/words.ts";
import { permits } from "../gate/gate.ts";
import type { Choices } from "../models/choices.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { begun, type Commissions } from "./commissions.ts";
import { CHECKER } from "./delegation.ts";
import { isForWorkers, type Permit } from "./permit.ts";

const names = z.array(z.string().trim().min(1)).max(50).optional();
const reads = ({ effect }: Tool) => effect === "read" || effect === "fetch";

export function delegateTool(parts: {
  toolbox: Toolbox;
  open: Pick<Openers, "place">;
  commissions: Commissions;
  choices: Choices;
}): Tool {
  const { toolbox, open, commissions, choices } = parts;

  /** With none named, those that only read. */
  function toolsFor(context: RunContext, named: readonly string[] | undefined, checks: boolean) {
    const usable = toolbox.all().filter((tool) => permits(context, tool) && isForWorkers(tool));
    const { tools, unknown } = toolsNamed([...(named ?? []), ...(checks ? [CHECKER] : [])], usable);
    if (unknown[0] === undefined)
      return usable.filter((tool) => tools.includes(tool.name) || (!named && reads(tool)));
    const sets = [...new Set(usable.map(({ set }) => set))].join(", ");
    throw new Problem(`A task can't have ${code(shorten(unknown[0], 60))}. The sets are: ${sets}.`);
  }

  return defineTool({
    set: "tasks",
    needs: "jobs",
    name: "delegate",
    description: "Hand long work to a background worker, whose result comes back to you.",
    arguments: z.object({
      brief: z.string().trim().min(1).max(8000).describe("All that it needs to know"),
      tools: names.describe("Tools or sets. Default: reading only"),
      folders: names.describe("Keep it to these, besides the workspace"),
      sites: names.describe("Keep it to these"),
      until: z.string().trim().max(1000).optional().describe("A shell command that must succeed"),
      steps: z.int().min(2).optional(),
      model: z
        .string()
        .trim()
        .optional()
        .describe('A model\'s name or "deep", for a second opinion'),
    }),
    effect: "write",
    deeds: ["scheduled"],
    activity: "Delegating",
    async prepare({ brief, until, model, ...wishes }, call) {
      const context = commissions.caller(call);
      const tools = toolsFor(context, wishes.tools?.length ? wishes.tools : undefined, !!until);
      const { choice, caution } = model ? choices.wish(context, model) : {};
      const permit = commissions.permit(call, {
        tools: tools.map(({ name }) => name),
        folders: listed(wishes.folders, (folder) => open.place(folder, context)),
        sites: listed(wishes.sites, siteNamed),
        answers: wishes.steps,
        model: choice && { ...choice, only: true },
      });
      // Background work passes on its own grant, and can get no wider one for its workers.
      const grantable = !context.task && !tools.every(reads);
      const places = grantable ? placesOf(tools, permit, context) : [];
      const wanted = { brief, until: until || undefined, permit };
      const granted = grantable ? places.map(({ target }) => target) : undefined;
      return {
        target: "a task",
        effect: grantable || caution ? "send" : "write",
        card: cardFor(wanted, tools, places) + (caution ? `\n\n⚠️ ${caution}` : ""),
        state: JSON.stringify(places),
        commit: () => begun(commissions.begin(call, wanted, granted)),
      };
    },
  });
}

function listed(given: readonly string[] | undefined, read: (each: string) => string) {
  return given?.length ? given.map(read) : undefined;
}

function siteNamed(written: string): string {
  const site = siteOf(written);
  if (site) return site;
  throw new Problem("Name a site as example.com.");
}

/** Each tool's usual place, and those of the folders and sites that it can act in. */
export function placesOf(
  tools: readonly Tool[],
  { bounds }: Pick<Permit, "bounds">,
  context: RunContext,
): Destination[] {
  const all = ["", ...(bounds.folders ?? []), ...(bounds.sites ?? [])].flatMap((named) =>
    tools.flatMap((tool) => {
      try {
        return tool.destination?.(named, context) ?? [];
      } catch (error) {
        // A folder that can only be read is simply not granted.
        if (error instanceof Problem) return [];
        throw error;
      }
    }),
  );
  return [...new Map(all.map((place) => [place.target, place])).values()];
}

function cardFor(
  { brief, until, permit }: { brief: string; until?: string; permit: Permit },
  tools: readonly Tool[],
  places: readonly Destination[],
): string {
  const { folders, sites } = permit.bounds;
  const onlyReads = tools.every(reads);
  const terms = [
    `Tools: ${tools.map(({ name }) => code(name)).join(", ")}`,
    places.length > 0 && `May reach: ${places.map(({ name }) => code(name)).join(", ")}`,
    folders && `Beyond your workspace, only: ${folders.map(code).join(", ")}`,
    sites && `Only these sites: ${sites.map(code).join(", ")}`,
    permit.model && `Model: ${code(permit.model.name)}`,
    until && `It goes on until this succeeds: ${code(until)}`,
    `At most ${count(permit.allowance.answers, "step")}`,
  ];
  return [
    "**Do this in the background?**",
    block(brief),
    terms.flatMap((term) => (term ? `- ${term}` : [])).join("\n"),
    !onlyReads &&
      "It will use these without asking, so whatever it reads may reach those places. It asks for anything else.",
    ...places.map(({ caution }) => caution && `⚠️ ${caution}`),
  ]
    .filter(Boolean)
    .join("\n\n");
}
