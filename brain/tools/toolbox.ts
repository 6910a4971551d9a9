/** Knows every tool, and chooses the few that a prompt offers. */
import { z } from "zod";
import { nearest } from "../../core/nearest.ts";
import type { RunContext } from "../../core/person.ts";
import { defineTool, failure, type Tool } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import { permits } from "../gate/gate.ts";
import type { ToolCall, ToolSpec } from "../models/model.ts";
import { isCall, type Step } from "../run/steps.ts";
import { type Parameters, parametersOf, type Reading, readArguments } from "./arguments.ts";

const CORE = "core";
const OPEN_TOOLS = "open_tools";
/** Sets that code opens when they are of use, and that `open_tools` does not list. */
export const PAGING = "paging";
export const PENDING = "pending";
const isOpenedByCode = (set: unknown) => set === PAGING || set === PENDING;
/** OpenAI refuses a request with more tools, and some of its hosts a longer description. */
const MOST_TOOLS = 128;
const LONGEST_DESCRIPTION = 1024;

export class Toolbox {
  readonly #tools = new Map<string, Tool>();
  /** Made on first use, since most tools are never offered. */
  readonly #parameters = new WeakMap<Tool, Parameters>();

  constructor(tools: readonly Tool[]) {
    this.add([...tools, this.#opener()]);
  }

  add(tools: readonly Tool[]): void {
    for (const tool of tools) {
      if (this.#tools.has(tool.name)) throw new Error(`Two tools are called ${tool.name}.`);
      this.#tools.set(tool.name, tool);
    }
  }

  /** For tools that come and go while Reeve runs. A name that another set has is left to that one. */
  replace(set: string, tools: readonly Tool[]): void {
    for (const [name, tool] of this.#tools) if (tool.set === set) this.#tools.delete(name);
    this.add(tools.filter(({ name }) => !this.#tools.has(name)));
  }

  find(name: string): Tool | undefined {
    return this.#tools.get(name);
  }

  all(): Tool[] {
    return [...this.#tools.values()];
  }

  read(tool: Tool, given: ToolCall["arguments"]): Reading {
    return readArguments(tool, this.#parametersOf(tool), given);
  }

  /** What to tell a model that called a tool that does not exist. */
  adviceFor(name: string, context: RunContext): string {
    const names = this.#permitted(context).map((tool) => tool.name);
    const meant = nearest(name, names);
    return `There is no such tool. ${meant ? `Call ${meant}.` : `There are: ${names.join(", ")}.`}`;
  }

  /** The core tools come first and never change. A set is open once a call in sight has used it. */
  offer(context: RunContext, steps: readonly Step[], alsoOpen: readonly string[]): ToolSpec[] {
    const calls = steps.filter(isCall).sort((one, other) => one.id - other.id);
    const used = calls.map((call) => {
      const tool = this.find(call.tool);
      const set = call.tool === OPEN_TOOLS ? call.target : (tool?.opens ?? tool?.set);
      return isOpenedByCode(set) ? undefined : set;
    });
    const open = [...alsoOpen, ...used, ...alsoOpen.filter(isOpenedByCode)];
    const permitted = this.#permitted(context);
    const sets = setsOf(permitted);
    const core = permitted.filter(
      (tool) => tool.set === CORE && (tool.name !== OPEN_TOOLS || sets.length > 0),
    );
    const opened = permitted.filter((tool) => tool.set !== CORE && open.includes(tool.set));
    // The sets that have been out of use for longest give way. A call to one of their tools still works.
    const unoffered = opened
      .toSorted((one, other) => open.lastIndexOf(other.set) - open.lastIndexOf(one.set))
      .slice(MOST_TOOLS - core.length);
    return [...core, ...opened.filter((tool) => !unoffered.includes(tool))].map((tool) => ({
      name: tool.name,
      description: shorten(
        tool.description + (tool.name === OPEN_TOOLS ? ` Sets: ${sets.join(", ")}.` : ""),
        LONGEST_DESCRIPTION,
      ),
      parameters: this.#parametersOf(tool),
    }));
  }

  /** A job is approved for every reading tool by default, and offering them all would fill a small window. */
  setsToActWith(names: readonly string[]): string[] {
    return names
      .flatMap((name) => this.find(name) ?? [])
      .flatMap(({ effect, set }) => (effect === "read" ? [] : set));
  }

  #parametersOf(tool: Tool): Parameters {
    const parameters = this.#parameters.get(tool) ?? parametersOf(tool);
    this.#parameters.set(tool, parameters);
    return parameters;
  }

  #permitted(context: RunContext): Tool[] {
    return this.all().filter((tool) => permits(context, tool));
  }

  #opener(): Tool {
    return defineTool({
      name: OPEN_TOOLS,
      set: CORE,
      description: "Load more tools.",
      arguments: z.object({ set: z.string() }),
      effect: "read",
      needs: "talk",
      activity: "Getting tools",
      prepare: async ({ set }, { context }) => {
        const sets = setsOf(this.#permitted(context));
        const target = sets.includes(set) ? set : nearest(set, sets);
        if (!target)
          return failure(`There is no such set. There are: ${sets.join(", ") || "none"}.`);
        const names = this.#permitted(context).flatMap((tool) =>
          tool.set === target ? tool.name : [],
        );
        const output = `You can now call ${names.join(", ")}.`;
        return { target, card: "Load more tools", perform: async () => ({ ok: true, output }) };
      },
    });
  }
}

/** Those that `open_tools` lists. */
function setsOf(tools: readonly Tool[]): string[] {
  const sets = new Set(tools.map((tool) => tool.set));
  return [...sets].filter((set) => set !== CORE && !isOpenedByCode(set));
}
