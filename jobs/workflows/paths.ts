/** Follows every way through a workflow, to find the variables that one of them leaves without a value. */
import { namesIn, reworded } from "../../core/variables.ts";
import type { Step, Workflow } from "./workflow.ts";

export function missingVariables({ steps }: Workflow, from: number, given: readonly string[]) {
  /** At each step that can be reached, the variables that every way there has set. */
  const certain = new Map<number, readonly string[]>();
  const ways = [{ at: from, set: given }];
  for (const { at, set } of ways) {
    const [step, before] = [steps[at], certain.get(at)];
    const now = before?.filter((name) => set.includes(name)) ?? set;
    if (!step || now.length === before?.length) continue;
    certain.set(at, now);
    const saved = step.save ? [...now, step.save] : now;
    ways.push({ at: step.next, set: saved });
    if (step.other !== undefined)
      ways.push({ at: step.other, set: step.kind === "for_each" ? [...now, step.as] : saved });
  }
  return steps.flatMap((step, at) => {
    const set = certain.get(at);
    const missing = set ? usedBy(step).filter((name) => !set.includes(name)) : [];
    return missing.map((name) => ({ line: step.line, name }));
  });
}

function usedBy(step: Step): string[] {
  const inCheck = "check" in step ? namesWithin(step.check) : [];
  return [
    ...namesWithin({ ...step, check: undefined }),
    ...inCheck.filter((name) => name !== step.save),
  ];
}

/** One for each mark, so a name may come several times. */
export function namesWithin(value: unknown): string[] {
  return textsWithin(value).flatMap(namesIn);
}

export function textsWithin(value: unknown): string[] {
  const texts: string[] = [];
  reworded(value, (text) => {
    texts.push(text);
    return text;
  });
  return texts;
}
