/**
 * `{{variables}}`. They are filled into the parsed file, once, and only where a step holds words, so
 * no value can add a step, name a key or a program, or reach another site.
 */
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import {
  checkKnown,
  encoded,
  fill,
  reworded,
  type Values,
  valueNeeded,
} from "../../core/variables.ts";
import { shorten } from "../../core/words.ts";
import type { Draft, Sequence } from "./format.ts";

const HOLDS_WORDS = ["text", "option", "name", "url", "path", "window", "value", "args"];

/** Throws a `Problem` if the file uses a variable that it does not list. */
export function checkVariables(sequence: Sequence): void {
  filled(sequence, new Map(Object.keys(sequence.variables).map((name) => [name, ""])));
}

export function filled(sequence: Sequence, given: Values): Sequence {
  const values = new Map([...Object.entries(sequence.variables), ...given]);
  for (const [name, value] of values) if (value === null) throw valueNeeded(name);
  checkKnown(given, Object.keys(sequence.variables));
  const withValues = (text: string, key: string) =>
    fill(text, (name) => {
      const value = values.get(name);
      if (typeof value === "string") return key === "url" ? encoded(value) : value;
      const mark = code(shorten(`{{${name}}}`, 60));
      throw new Problem(`It uses ${mark}, which isn't among its variables.`);
    });
  const { steps, interruptions } = sequence;
  return { ...sequence, ...inWords({ steps, interruptions }, withValues) } as Sequence;
}

/** Makes a variable of each value, wherever it stands as whole words in what was done. */
export function withVariables(draft: Draft, values: Values): Draft {
  const unused = new Set(values.keys());
  const mark = (text: string, key: string) => {
    const spellings = [...values].flatMap(([name, value]) => {
      const forms =
        key === "url" ? [encoded(value), encoded(value).replaceAll("%20", "+")] : [value];
      return value ? forms.map((form) => [form, name] as const) : [];
    });
    const names = new Map(spellings.sort(([a], [b]) => b.length - a.length));
    const any = [...names.keys()].map((form) => form.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&"));
    const whole = `(?<![\\p{L}\\p{N}%])(?:${any.join("|") || "(?!)"})(?![\\p{L}\\p{N}])`;
    const [origin = ""] = (key === "url" && /^\w+:\/\/[^/]*/.exec(text)) || [];
    const rest = text
      .slice(origin.length)
      .replace(new RegExp(`${whole}|\\{\\{\\s*\\w+\\s*\\}\\}`, "gu"), (found) => {
        const name = names.get(found);
        if (name === undefined) return `\\${found}`;
        unused.delete(name);
        return `{{${name}}}`;
      });
    return origin + rest;
  };
  const steps = draft.steps.map((step) => {
    const marked = inWords(step, mark);
    const varies = (key: string) => JSON.stringify(Reflect.get(marked, key) ?? "").includes("{{");
    // Where such a step leads depends on the value.
    const leadsAnywhere = varies("control") || varies("url") || ("enter" in step && varies("text"));
    return leadsAnywhere ? { ...marked, expect: undefined } : marked;
  });
  const [missing] = unused;
  if (missing) {
    throw new Problem(`No step holds the value of ${code(missing)}. Give it just as it was used.`);
  }
  const { steps: _, ...heading } = draft;
  return { ...heading, variables: Object.fromEntries(values), steps, interruptions: [] };
}

function inWords<Value>(value: Value, change: (text: string, key: string) => string): Value {
  return reworded(value, (text, key) => (HOLDS_WORDS.includes(key) ? change(text, key) : text));
}
