/** What a person may choose when a workflow starts or resumes: the step, and values. */
import { z } from "zod";
import { block, code } from "../../core/markdown.ts";
import type { Call } from "../../core/tool.ts";
import { checkKnown, readValues, valueNeeded } from "../../core/variables.ts";
import type { Known } from "./filling.ts";
import { missingVariables } from "./paths.ts";
import { stepCalled, type Workflow } from "./workflow.ts";

export const choices = {
  name: z.string().trim(),
  values: z.array(z.string()).max(50).optional().describe("name=value"),
  from: z.string().trim().optional().describe("A step's name or number"),
};

export type Choices = z.output<z.ZodObject<typeof choices>>;

/** The end of a card's question. */
export function choicesIn({ from, values = [] }: Choices): string {
  const given = values.length > 0 ? `\n${block(values.join("\n"))}` : "";
  return `${from ? ` from step ${code(from)}` : ""}?${given}`;
}

/** Throws a `Problem` unless each variable that may be used from there on has a value. */
export function startOf(
  workflow: Workflow,
  chosen: Choices,
  had: Known,
  { label }: Call,
  usual = 0,
) {
  const given = readValues(chosen.values);
  const saved = workflow.steps.flatMap(({ save }) => save ?? []);
  checkKnown(given, [...new Set([...Object.keys(workflow.variables), ...saved])]);
  const values = {
    ...had,
    ...Object.fromEntries([...given].map(([name, text]) => [name, { text, label }])),
  };
  const at = chosen.from ? stepCalled(workflow, chosen.from) : usual;
  const [missing] = missingVariables(workflow, at, Object.keys(values));
  if (missing) throw valueNeeded(missing.name);
  return { at, values };
}
