/** A workflow as it is run: its steps in the order of the file, each naming those that may follow. */
import type { Kind } from "../../core/library.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";

export const WORKFLOWS: Kind = { noun: "workflow", extension: ".yaml", maxBytes: 16 * 1024 };
export const RUN = "workflow_run";
export const CONTROL = "workflow_control";

interface Condition {
  readonly value?: string;
  readonly is?: string;
  readonly contains?: string;
  readonly above?: string;
  readonly below?: string;
  readonly empty?: boolean;
  readonly not?: boolean;
}

/** What is done by a run. */
export type Work = { readonly check?: Condition } & (
  | {
      readonly kind: "prompt";
      readonly text: string;
      readonly tools: readonly string[];
      readonly tries: number;
      readonly model?: string;
    }
  | {
      readonly kind: "tool" | "sequence";
      readonly text: string;
      readonly with: Readonly<Record<string, unknown>>;
    }
  | { readonly kind: "ask"; readonly text: string; readonly options: readonly string[] }
);

export type Instruction =
  | Work
  | { readonly kind: "wait"; readonly text: string }
  | { readonly kind: "end"; readonly text: string }
  | { readonly kind: "branch"; readonly condition: Condition }
  | { readonly kind: "for_each"; readonly list: string | readonly string[]; readonly as: string }
  | { readonly kind: "go_to"; readonly text: string; readonly times?: number };

export type Step = Instruction & {
  readonly line: number;
  readonly name?: string;
  readonly save?: string;
  /** A place past the last step is the end. */
  next: number;
  /** Where a branch's `else`, a loop's round or a step's `on_failure` begins. */
  other?: number;
  /** The innermost `for_each` around it. */
  readonly loop?: number;
};

export interface Workflow {
  readonly description?: string | null;
  readonly phrase?: string;
  /** Each with its usual value, or null if every run has to give one. */
  readonly variables: Readonly<Record<string, string | null>>;
  /** More people, folders and sites that its grant names. */
  readonly to: readonly { readonly name: string; readonly line: number }[];
  readonly steps: readonly Step[];
}

export interface Fault {
  readonly line: number;
  /** Markdown, in whole sentences. */
  readonly fix: string;
}

const FAULTS_SHOWN = 4;

export function refuse(faults: readonly Fault[]): void {
  const lines = faults
    .toSorted((a, b) => a.line - b.line)
    .map(({ line, fix }) => `Line ${line}: ${fix}`);
  if (lines.length > 0) throw new Problem([...new Set(lines)].slice(0, FAULTS_SHOWN).join("\n"));
}

/** What a workflow's grant names, if its card said that this model is hosted. */
export function modelTarget(name: string): string {
  return `model ${name}`;
}

export function quote(word: string): string {
  return code(shorten(word, 60));
}

/** As Markdown, with the number by which a person can choose it. */
export function titleOf({ steps }: Workflow, at: number): string {
  const step = steps[at];
  const what = step?.name ?? (step?.kind === "tool" ? step.text : step?.kind);
  return what ? `step ${at + 1} of ${steps.length}, ${quote(what)}` : "its end";
}

/** A step that only chooses the next one has no one step after it. */
export function isSkippable(step: Step | undefined): step is Step {
  return step !== undefined && "text" in step && step.kind !== "go_to";
}

/** By its name or its number. */
export function stepCalled({ steps }: Workflow, called: string): number {
  const at = /^\d+$/.test(called)
    ? Number(called) - 1
    : steps.findIndex(({ name }) => name === called);
  if (!steps[at])
    throw new Problem(
      `It has no step ${quote(called)}. Give a step's name, or a number from 1 to ${steps.length}.`,
    );
  if (steps[at].loop === undefined) return at;
  throw new Problem("That step is inside a `for_each`. Choose the `for_each` itself.");
}

/** Throws a `Problem` if it compares something that is no number. */
export function holds({ value = "", is, contains, above, below, empty, not }: Condition): boolean {
  const plain = (text: string) => text.trim().toLowerCase();
  // A model that is asked for one word often ends it with a full stop.
  const word = (text: string) => plain(text).replace(/[.!]$/, "");
  const tests = [
    is === undefined || word(value) === word(is),
    contains === undefined || plain(value).includes(plain(contains)),
    above === undefined || numberIn(value) > numberIn(above),
    below === undefined || numberIn(value) < numberIn(below),
    empty === undefined || (plain(value) === "") === empty,
  ];
  return tests.every(Boolean) !== (not ?? false);
}

function numberIn(text: string): number {
  if (/^-?\d+(\.\d+)?$/.test(text.trim())) return Number(text);
  throw new Problem(`${quote(text)} isn't a number such as 12 or 3.5.`);
}
