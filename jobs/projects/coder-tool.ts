/** One try at a task by a coding program, which is admitted and booked like a call to a model. */
import { z } from "zod";
import type { BudgetWaits } from "../../brain/budget/waiting.ts";
import type { Meter } from "../../brain/models/meter.ts";
import type { Run, Runs } from "../../brain/run/runs.ts";
import type { Coder } from "../../core/config-coders.ts";
import { block, code } from "../../core/markdown.ts";
import { payerOf } from "../../core/payer.ts";
import { Problem } from "../../core/problem.ts";
import { tokensIn } from "../../core/tokens.ts";
import { type Destination, defineTool, type Result, type Tool } from "../../core/tool.ts";
import { tail } from "../../core/words.ts";
import { type AssignmentParts, assignmentOf, orGitsWords, WORKER } from "./assignment.ts";
import { cutOff } from "./worker-tools.ts";

export const CODER = "code_coder";
const REPORT_KEPT = 8000;
/**
 * An object on one line, or one that is spread out with only its own braces at the margin.
 * Line ends are spelled out, since `.` and `$` also stop at U+2028, which JSON leaves as it is.
 */
const OBJECTS = /(?<![^\r\n])\{(?:[^\r\n]*|(?:[\r\n]+[^{}\r\n][^\r\n]*)*[\r\n]+)\}(?![^\r\n])/g;

export function destinationOf({ name, run, hosts }: Coder): Destination {
  return { target: `coder ${JSON.stringify([run, hosts])}`, name };
}

export function coderNamed(name: string, coders: readonly Coder[]): Coder {
  const coder = coders.find((each) => each.name === name.toLowerCase());
  if (coder) return coder;
  if (coders.length === 0) throw new Problem("No coder is set up in config.yaml. Name none.");
  const names = coders.map((each) => each.name).join(", ");
  throw new Problem(`There is no such coder in config.yaml. Name none, or one of these: ${names}.`);
}

/** Of all the JSON that it printed, the last value under each key. */
export function readPrinted(output: string, { prints }: Pick<Coder, "prints">) {
  const objects = (output.match(OBJECTS) ?? []).flatMap((text): unknown[] => {
    try {
      return [JSON.parse(text)];
    } catch {
      return [];
    }
  });
  const step = (value: unknown, name: string): unknown => Object(value)[name];
  const last = <Value>(key: string | undefined, schema: z.ZodType<Value>) =>
    objects
      .map((each) => schema.safeParse(key?.split(".").reduce(step, each)).data)
      .findLast((value) => value !== undefined);
  const tokens = z.int().min(0);
  return {
    report: tail(last(prints.report, z.string()) ?? output, REPORT_KEPT),
    used: {
      input: last(prints.input, tokens),
      output: last(prints.output, tokens),
      money: last(prints.cost, z.number().min(0)),
    },
  };
}

export function coderTool(
  parts: AssignmentParts & {
    meter: Meter;
    runs: Runs;
    budgetWaits: BudgetWaits;
    coders: () => readonly Coder[];
  },
): Tool {
  return defineTool({
    ...WORKER,
    name: CODER,
    description: "Reeve alone calls this, to start a coding program.",
    arguments: z.object({}),
    effect: "danger",
    deeds: ["ran"],
    activity: "A coding program is at work",
    async prepare(_none, call) {
      const { copy, work, ground } = assignmentOf(parts, call);
      const { carried: prompt, context, run, signal, label } = call;
      if (typeof prompt !== "string" || !work.coder) throw new Problem("Do the work yourself.");
      if (label.localOnly || (await parts.bench.holdsLocalOnly(ground)))
        throw new Problem("This is local only, so no coding program may have it.");
      const coder = coderNamed(work.coder, parts.coders());
      parts.bench.checkCoder(coder);
      const { name, price: money } = coder;
      const most = { input: Math.ceil(tokensIn(prompt)), output: 0, money };
      const order = { name, payer: payerOf(context, run), most };
      const attempt = async (): Promise<Result> => {
        const done = await parts.meter.program(order, signal, async () => {
          const ran = await copy.runCoder(coder, prompt);
          return { ...ran, ...readPrinted(ran.output, coder) };
        });
        if ("limit" in done) {
          // The run waits with the same call planned anew, so that a restart finds nothing in doubt.
          parts.budgetWaits.hold(parts.runs.get(run) as Run, done);
          const next = { tool: CODER, arguments: {}, carried: prompt };
          return {
            ok: true,
            output: "Put off.",
            receipt: "Waited for the budget",
            deeds: [],
            next,
          };
        }
        const { report, fault } = done;
        const output = { source: { kind: "coder", name }, content: report || "It said nothing." };
        const receipt = `Ran the coder ${name}${fault ? ` (${fault})` : ""}`;
        return fault ? { ok: false, output, receipt } : { ok: true, output, receipt };
      };
      const scope = destinationOf(coder);
      return {
        target: name,
        card: `Run ${code(coder.run.join(" "))} on ${work.project}?\n\n${block(prompt)}`,
        scope,
        // The task's card has approved this very program, with these hosts, for all of its tries.
        errand: { tools: [CODER], destinations: [scope], life: coder.seconds * 1000 },
        perform: () => orGitsWords(attempt()),
        lookUp: cutOff,
      };
    },
  });
}
