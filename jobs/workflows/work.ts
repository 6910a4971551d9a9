/** A step that does something is an ordinary run: what that run is given, and what came of it. */
import type { Workers } from "../../brain/delegation/workers.ts";
import { isSpent } from "../../brain/run/loop.ts";
import type { Report } from "../../brain/run/replies.ts";
import type { Run } from "../../brain/run/runs.ts";
import { isCall, type NewStep, planned, type Steps } from "../../brain/run/steps.ts";
import type { Shortcut } from "../../core/command.ts";
import { CODE, derive, trusted } from "../../core/label.ts";
import { block, paragraphs } from "../../core/markdown.ts";
import { type Catalogue, toolsNamed } from "../../core/tool-limits.ts";
import { shorten } from "../../core/words.ts";
import {
  argumentsFrom,
  forModel,
  forPerson,
  type Known,
  labelOf,
  plainly,
  type Value,
} from "./filling.ts";
import type { Course, Outing } from "./outings.ts";
import type { Work } from "./workflow.ts";

export const SEQUENCE = "sequence_run";
const ORDERS =
  "[This is one step of a workflow that the person set up. Do only this. Your answer is the step's result, so give that and nothing else.]";
/** The `ask` tool takes 2,000 characters. */
const ROOM_IN_A_QUESTION = 1900;
/** Characters of a result that the person is shown. */
export const SHOWN = 3000;

interface StepResult extends Value {
  /** `barred`: a person said no or nothing, or an action's outcome is unknown. No file overrules that. */
  readonly how: "done" | "failed" | "barred";
  readonly acted: boolean;
  readonly words?: Course["words"];
}

export function toolsOf(work: Work, catalogue: Catalogue): string[] {
  if (work.kind === "prompt") return toolsNamed(work.tools, catalogue).tools;
  return [work.kind === "tool" ? work.text : work.kind === "ask" ? "ask" : SEQUENCE];
}

export function briefFor(work: Work, { orders, course }: Outing): NewStep[] {
  const { values, turns, at } = course;
  if (work.kind !== "prompt") {
    const label = labelOf({ ...work, check: undefined }, values, orders.label);
    return planned(callFor(work, values), derive(CODE, [label]));
  }
  const missed = turns[at] && work.check && !work.check.value && JSON.stringify(work.check);
  const again = missed ? `\n\nAn earlier answer failed this check: ${missed}` : "";
  return [
    { kind: "note", text: ORDERS, label: trusted(CODE) },
    ...forModel(work.text + again, values, orders.label),
  ];
}

export function callFor(work: Exclude<Work, { kind: "prompt" }>, known: Known): Shortcut {
  if (work.kind === "ask") {
    const question = forPerson(work.text, known, ROOM_IN_A_QUESTION - work.text.length);
    return { tool: "ask", arguments: { question, options: plainly(work.options, known) } };
  }
  if (work.kind === "tool")
    return { tool: work.text, arguments: argumentsFrom(work.text, work.with, known) };
  const values = Object.entries(plainly(work.with, known)).map(
    ([name, value]) => `${name}=${value}`,
  );
  return { tool: SEQUENCE, arguments: { name: work.text, values } };
}

export function resultOf(
  work: Work,
  run: Run,
  report: Report,
  { steps, workers }: { steps: Steps; workers: Workers },
): StepResult {
  const own = steps.of(run.id);
  const calls = own.filter(isCall);
  const actions = steps.actionsIn([run.id]);
  const acted = actions.some(({ state }) => state !== "denied" && state !== "expired");
  const bar = [...calls, ...actions].find(({ state }) =>
    ["denied", "expired", "unknown"].includes(state),
  );
  if (bar)
    return {
      how: "barred",
      text: bar.text.replace(" Do not try it again.", ""),
      label: bar.label,
      acted,
    };
  const last = calls.at(-1);
  if (work.kind === "prompt" || !last) {
    const { text, remark, label, outcome, post } = report;
    const before = own.slice(0, -1);
    const wasCutShort = calls.length > 0 && (isSpent(run, before) || workers.isSpent(run, before));
    if (outcome !== "done" || !text || wasCutShort)
      return { how: "failed", text: remark || "The model didn't finish.", label, acted };
    // The remark may warn that it claims something which it did not do.
    const words = { text: paragraphs(text, remark), label, links: post.links };
    return { how: "done", text, label, acted, words };
  }
  const { label, state, fault, shown, acts } = last;
  const whole = steps.wholeText(last.id).trim();
  if (state !== "done" || fault) return { how: "failed", text: whole, label, acted };
  if (work.kind === "ask")
    return { how: "done", text: whole.replace(/^They \w+: /, ""), label, acted };
  // A command that prints nothing has only Reeve's own remark for its output.
  const text = last.deeds?.includes("ran") && !last.source ? "" : whole;
  const words = shown ?? (acts ? undefined : block(shorten(text, SHOWN)));
  return {
    how: "done",
    text,
    label,
    acted,
    words: words ? { text: words, label, links: [] } : undefined,
  };
}
