/** Checks a workflow's steps against the tools that there are, and says what its card would approve. */
import { dirname } from "node:path";
import { z } from "zod";
import { permits } from "../../brain/gate/gate.ts";
import type { Choices } from "../../brain/models/choices.ts";
import { findLinks } from "../../core/links.ts";
import { code, literal } from "../../core/markdown.ts";
import { nearest } from "../../core/nearest.ts";
import { abilitiesOf } from "../../core/person.ts";
import { Problem, unlessProblem } from "../../core/problem.ts";
import type { Call, Destination, Tool } from "../../core/tool.ts";
import { isAlwaysAllowed, toolsNamed } from "../../core/tool-limits.ts";
import { fill, namesIn } from "../../core/variables.ts";
import { addressesIn, distinct } from "../control/destinations.ts";
import { presentOf } from "../time/schedule.ts";
import type { Terms } from "./approved.ts";
import { endOfWait } from "./course.ts";
import { COMMON } from "./files.ts";
import { isAlone } from "./filling.ts";
import { namesWithin } from "./paths.ts";
import { callFor, SEQUENCE } from "./work.ts";
import { type Fault, modelTarget, quote, refuse, type Step, type Workflow } from "./workflow.ts";

const fetches = ({ effect }: Tool) => effect === "fetch";

/** Throws a `Problem` with the line of each step that this run could not take. It changes nothing. */
export async function termsOf(
  workflow: Workflow,
  all: readonly Tool[],
  call: Call,
  choices: Choices,
): Promise<Terms> {
  const { context } = call;
  const usable = all.filter(
    (tool) => permits(context, tool) && abilitiesOf(context.person).includes(tool.needs),
  );
  const tools = new Set<Tool>();
  const places: Destination[] = [];
  const faults: Fault[] = [];

  function take(name: string): Tool {
    const tool = usable.find((each) => each.name === name);
    if (tool?.set === COMMON.set) throw new Problem("A workflow can't start or change workflows.");
    if (!tool) {
      if (all.some((each) => each.name === name))
        throw new Problem(`${quote(name)} isn't permitted here.`);
      const names = usable.map((each) => each.name);
      const meant = nearest(name, names);
      throw new Problem(
        `There is no tool ${quote(name)}. ${meant ? `Did you mean ${code(meant)}?` : `There are: ${names.map(code).join(", ")}.`}`,
      );
    }
    tools.add(tool);
    places.push(...placesOf(tool, "", call));
    return tool;
  }

  async function check(step: Step): Promise<void> {
    if (step.kind === "wait" && namesIn(step.text).length === 0)
      endOfWait(step.text, presentOf(call));
    if (step.kind === "ask") take("ask");
    if (step.kind === "sequence") places.push(await sequenceOf(step, take(SEQUENCE), call));
    if (step.kind === "tool") {
      if (step.text === SEQUENCE || isAlwaysAllowed(step.text))
        throw new Problem(
          `${quote(step.text)} can't be a \`tool\` step. There are \`ask\` and \`sequence\` steps.`,
        );
      const tool = take(step.text);
      checkArguments(tool, step.with);
      if (fetches(tool)) places.push(...fixedAddressesIn(String(step.with.url)));
      places.push(...namedIn(step.with).flatMap((named) => placesOf(tool, named, call)));
    }
    if (step.kind === "prompt") {
      const { tools: named, unknown } = toolsNamed(step.tools, usable);
      if ([...unknown, ...named].map(take).some(fetches))
        places.push(...fixedAddressesIn(step.text));
      if (!step.model) return;
      // The file outlives this conversation, whose own model therefore counts for nothing.
      const { caution } = choices.wish({ ...context, model: undefined }, step.model);
      const name = `the model ${step.model}`;
      if (caution) places.push({ target: modelTarget(step.model), name, caution });
    }
  }

  for (const step of workflow.steps) {
    await check(step).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
      faults.push({ line: step.line, fix: error.message });
    });
  }
  refuse(faults);
  for (const { name, line } of workflow.to) {
    const found = [...tools].flatMap((tool) => placesOf(tool, name, call));
    if (found.length === 0)
      refuse([{ line, fix: `None of its tools can send to ${quote(name)}.` }]);
    places.push(...found);
  }
  return {
    tools: [...tools].map(({ name }) => name).filter((name) => !isAlwaysAllowed(name)),
    places: distinct(places),
  };
}

/** A name has to be exact, since it decides how a value is kept as data. One with a variable is checked when it runs. */
function checkArguments(tool: Tool, given: Readonly<Record<string, unknown>>): void {
  const shape = tool.arguments.shape as Record<string, z.ZodType>;
  const fits = (key: string, value: unknown) => z.safeParse(shape[key] ?? z.never(), value);
  const faults = [...new Set([...Object.keys(given), ...Object.keys(shape)])].flatMap((key) => {
    const value = given[key] ?? undefined;
    if (!Object.hasOwn(shape, key)) return `there is no ${quote(key)}`;
    if (key === "url" && typeof value === "string" && namesIn(value).length > 0 && !isAlone(value))
      return /^https?:\/\/[^/?#{}\\]+[/?#]/i.test(value)
        ? []
        : "write a whole address, with no variable in its host";
    const { error } = fits(key, value);
    if (!error || namesWithin(value).length > 0) return [];
    if (value === undefined) return `${code(key)} is missing`;
    const mended = typeof value === "object" ? [] : [String(value), [String(value)]];
    if (mended.some((each) => fits(key, each).success)) return [];
    return `${code(key)}: ${literal(error.issues[0]?.message ?? "")}`;
  });
  if (faults.length === 0) return;
  const keys = Object.keys(shape).map(
    (key) => code(key) + (fits(key, undefined).success ? " (optional)" : ""),
  );
  throw new Problem(
    `For ${code(tool.name)}, ${faults.join("; ")}. Its \`with\` takes: ${keys.join(", ") || "nothing"}.`,
  );
}

/** The recipients, folders and sites that the file itself names. One that a variable chooses is not among them. */
function namedIn(given: Readonly<Record<string, unknown>>): string[] {
  const { to, cc, bcc, path, url, folder, account, calendar } = given;
  const recipients = [to, cc, bcc].flat().filter(Boolean).join(", ");
  const above = typeof path === "string" && !isAlone(path) && `${dirname(path)}/`;
  const site = typeof url === "string" && URL.parse(url)?.origin;
  return [recipients, above, site, folder, account, calendar].filter(
    (each): each is string => typeof each === "string" && each !== "" && namesIn(each).length === 0,
  );
}

function fixedAddressesIn(text: string): Destination[] {
  const fixed = findLinks(text).filter(
    ({ start, end }) => !text.slice(start, end + 2).includes("{{"),
  );
  return addressesIn(text, fixed);
}

/** A place that the tool would refuse is simply not granted. */
function placesOf(tool: Tool, named: string, { context }: Call): Destination[] {
  const place = unlessProblem(() => tool.destination?.(named, context));
  return place ? [place] : [];
}

/** The version of the sequence that there is now. */
async function sequenceOf(step: Step & { kind: "tool" | "sequence" }, tool: Tool, call: Call) {
  const samples = Object.entries(step.with).map(([name, value]) => [
    name,
    fill(String(value), () => "1"),
  ]);
  const shortcut = callFor({ ...step, with: Object.fromEntries(samples) }, {});
  const action = await tool.prepare(shortcut.arguments, {
    ...call,
    carried: undefined,
    answers: [],
  });
  const [place] = ("errand" in action && action.errand?.destinations) || [];
  if (place) return place;
  throw new Problem(("shown" in action && action.shown) || "That sequence can't be replayed.");
}
