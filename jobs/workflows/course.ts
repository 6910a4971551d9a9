/** The steps that only choose what comes next. They change the course, and nothing in the world. */
import { derive, type Label } from "../../core/label.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import { momentOf } from "../time/once.ts";
import { readWhen } from "../time/read.ts";
import type { Present } from "../time/schedule.ts";
import { labelOf, plainly, type Value } from "./filling.ts";
import type { Outing } from "./outings.ts";
import { namesWithin } from "./paths.ts";
import { holds, quote, type Step } from "./workflow.ts";

const MAX_ITEMS = 100;
const MAX_TEXT = 100_000;
/** A mark may be repeated, so each list within another could multiply a value. */
const MAX_FILLED = 300_000;
/** Each cycle is bounded, but one within another multiplies, and no other work gets a turn meanwhile. */
const MAX_MOVES = 5000;

type Choosing = Extract<Step, { kind: "branch" | "for_each" | "go_to" }>;

/** Moves on to the next step that does something. Throws a `Problem`, with the course at its cause. */
export function nextStep(outing: Outing): Exclude<Step, Choosing> | undefined {
  const { orders, course } = outing;
  for (let moves = 0; moves < MAX_MOVES; moves++) {
    const step = orders.workflow.steps[course.at];
    const filled = namesWithin(step).reduce(
      (sum, name) => sum + (course.values[name]?.text?.length ?? 0),
      0,
    );
    if (filled > MAX_FILLED)
      throw new Problem(
        `Its values come to over ${count(MAX_FILLED, "character")}, too many for one step.`,
      );
    if (step?.kind === "for_each") course.at = round(outing, step);
    else if (step?.kind === "branch") {
      course.at = holds(plainly(step.condition, course.values))
        ? step.next
        : (step.other ?? step.next);
    } else if (step?.kind === "go_to") {
      const turns = course.turns[course.at] ?? 0;
      if (turns === step.times)
        throw new Problem(`It has gone back ${count(turns, "time")}, which is all that it may.`);
      course.turns[course.at] = turns + 1;
      course.at = step.next;
    } else return step;
  }
  throw new Problem(`It went through ${count(MAX_MOVES, "step")} without doing anything.`);
}

function round(outing: Outing, step: Extract<Step, { kind: "for_each" }>): number {
  const { orders, course } = outing;
  const begun = course.loops[course.at];
  if (course.last && step.save) begun?.results.push(course.last);
  const loop = begun ?? { ...itemsOf(step.list, outing), results: [] };
  const gathered = loop.results.map(({ text }) => text).join("\n");
  // What is already too long to save fails now, and not after every other round has acted.
  const item = gathered.length > MAX_TEXT ? undefined : loop.items.shift();
  course.last = undefined;
  if (item === undefined) {
    const label = derive(orders.label.author, [
      loop.label,
      ...loop.results.map((each) => each.label),
    ]);
    keep(outing, step, { text: gathered, label });
    delete course.loops[course.at];
    return step.next;
  }
  course.loops[course.at] = loop;
  course.values[step.as] = { text: item, label: loop.label };
  for (const [at, { loop: around }] of orders.workflow.steps.entries())
    if (around === course.at) delete course.turns[at];
  return step.other ?? step.next;
}

function itemsOf(
  list: string | readonly string[],
  { orders, course }: Outing,
): { items: string[]; label: Label } {
  const filled = plainly(list, course.values);
  const items = typeof filled === "string" ? listIn(filled) : [...filled];
  if (items.length > MAX_ITEMS)
    throw new Problem(`The list has ${count(items.length, "item")}, and the most is ${MAX_ITEMS}.`);
  return { items, label: labelOf(list, course.values, orders.label) };
}

/** A JSON list, or else an item on each line, as a person or a model would write them. */
export function listIn(text: string): string[] {
  const lines = text.split(/\r\n?|\n/).filter((line) => line.trim() && !line.startsWith("```"));
  try {
    const list: unknown = JSON.parse(lines.join("\n"));
    if (Array.isArray(list))
      return list.map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  } catch {
    // Then it is a list of lines.
  }
  return lines.map((line) => line.trim().replace(/^(?:[-*•]|\d+[.)])\s+/, ""));
}

/** Makes it the step's result. */
export function keep({ course }: Outing, { save }: Step, value: Value): void {
  const fits = value.text.length <= MAX_TEXT;
  if (save && !fits)
    throw new Problem(`Its result is over ${count(MAX_TEXT, "character")}, too long to save.`);
  if (save) course.values[save] = value;
  course.last = fits ? value : { ...value, text: "[Too long to keep]" };
}

export function endOfWait(words: string, present: Present): number {
  const when = words.replace(/^(?:for|until)\s+/i, "");
  const readings = [readWhen(when, present), readWhen(`in ${when}`, present)];
  const [end] = readings.flatMap((reading) => momentOf(reading) ?? []);
  // A bare number would be read as an hour of the day.
  if (end !== undefined && !/^\d+$/.test(when)) return end;
  throw new Problem(
    `${quote(words)} isn't one clear time ahead. Write one such as \`10 minutes\` or \`tomorrow at 9am\`.`,
  );
}
