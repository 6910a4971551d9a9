/**
 * Puts values into a step. A value keeps its label, and stays data: it can't add to a command, leave
 * its part of an address or a path, or speak to the model as the person.
 */

import type { NewStep } from "../../brain/run/steps.ts";
import { CODE, derive, isOutside, type Label, MODEL } from "../../core/label.ts";
import { block, code, literal } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { encoded, fill, namesIn, reworded } from "../../core/variables.ts";
import { shorten } from "../../core/words.ts";
import { namesWithin } from "./paths.ts";
import { quote } from "./workflow.ts";

export interface Value {
  readonly text: string;
  readonly label: Label;
}

export type Known = Readonly<Record<string, Value>>;

/** The arguments that a shell reads. */
const COMMANDS = [
  "shell_run command",
  "shell_write command",
  "delegate until",
  "project_work check",
];
const PATHS = ["path", "folder", "folders", "attach"];
/** These read a word a second time, as code or as a sum, in which Bash runs any `a[$(…)]`. */
const REREADS =
  /\(\(|\$\[|\[\[.*\s-(?:eq|ne|[lg][te]|v)\s|(?:^|[;&|({`]|\b(?:then|do|else)\s)\s*(?:eval|let|declare|ssh)\s|\b(?:ba|da|z)?sh\s+(?:-\w+\s+)*-\w*c\s|\|\s*(?:ba|da|z)?sh\b/m;
const PLAIN_WORD = /^[\p{L}\p{N}_.,:@/+%-]*$/u;
const LONGEST_IN_A_LINE = 100;

/** Of a part of a step, once its variables are filled in. */
export function labelOf(part: unknown, known: Known, own: Label): Label {
  const used = namesWithin(part).flatMap((name) => known[name]?.label ?? []);
  return derive(own.author, [own, ...used]);
}

export function plainly<Part>(part: Part, known: Known): Part {
  return reworded(part, (text) => fill(text, (name) => known[name]?.text ?? ""));
}

/** Throws a `Problem` for a value that could not stay in its place. */
export function argumentsFrom(
  tool: string,
  written: Readonly<Record<string, unknown>>,
  known: Known,
) {
  const textOf = (name: string) => known[name]?.text ?? "";
  return reworded(written, (text, key) => {
    if (COMMANDS.includes(`${tool} ${key}`)) return inCommand(text, textOf);
    const keep = key === "url" ? inAddress : PATHS.includes(key) ? inPath : undefined;
    // One that stands alone is the whole address or path, which the gate and the fence then judge.
    return fill(text, (name) => (keep && !isAlone(text) ? keep(textOf(name), name) : textOf(name)));
  });
}

export function isAlone(text: string): boolean {
  return /^\{\{\s*\w+\s*\}\}$/.test(text);
}

function inAddress(value: string, name: string): string {
  if (!/^\.\.?$/.test(value)) return encoded(value);
  throw new Problem(`${quote(name)} is only dots, which would lead to another address.`);
}

function inPath(value: string, name: string): string {
  if (!/[/\\]|^~|^\.{0,2}$/.test(value)) return value;
  throw new Problem(
    `${quote(name)} has to be one plain name in that path, but is ${quote(value)}.`,
  );
}

/** The shell gets each value as a variable of its own, and never reads what a variable holds as code. */
function inCommand(command: string, textOf: (name: string) => string): string {
  const settings = [...new Set(namesIn(command))].map((name) => {
    const value = textOf(name);
    if (value.startsWith("-"))
      throw new Problem(
        `${quote(name)} begins with -, which would make it an option of the command.`,
      );
    if (REREADS.test(command) && !PLAIN_WORD.test(value))
      throw new Problem(
        `This command would read ${quote(name)} as code, so it has to be one plain word or number, but is ${quote(value)}.`,
      );
    return `_${name}='${value.replaceAll("'", "'\\''")}'; `;
  });
  const words = fill(command, (name, at) => {
    const open = quoteOpenAfter(command.slice(0, at));
    return `${open}"\${_${name}}"${open}`;
  });
  return settings.join("") + words;
}

/** A `$(` begins afresh, even within double quotes. */
function quoteOpenAfter(start: string): string {
  const open: string[] = [];
  for (let at = 0; at < start.length; at++) {
    const [sign, inner] = [start.charAt(at), open.at(-1)];
    if (sign === inner) open.pop();
    else if (inner === "'") continue;
    else if (sign === "\\") at++;
    else if (sign === "(" && (inner !== '"' || start[at - 1] === "$")) open.push(")");
    else if (inner !== '"' && (sign === "'" || sign === '"')) open.push(sign);
  }
  return open.at(-1)?.replace(")", "") ?? "";
}

/** As Markdown, for the person. The values share `room` between them. */
export function forPerson(text: string, known: Known, room: number): string {
  const each = Math.floor(room / Math.max(1, namesIn(text).length));
  return fill(text, (name) => {
    const value = shorten(known[name]?.text ?? "", each);
    if (value.includes("\n") || value.length > LONGEST_IN_A_LINE) return `\n${block(value)}\n`;
    return known[name] && isOutside(known[name].label) ? code(value) : literal(value);
  });
}

/** Each outside value goes before the prompt, in a fence. */
export function forModel(text: string, known: Known, own: Label): NewStep[] {
  const quoted = new Map<string, Value>();
  const words = fill(text, (name) => {
    const value = known[name];
    if (!value || !isOutside(value.label)) return value?.text ?? "";
    quoted.set(name, value);
    return `[the variable ${name}, above]`;
  });
  const quotes = [...quoted].map(([name, value]) => ({
    kind: "quote" as const,
    text: value.text,
    source: { kind: "variable", name },
    // An earlier step's model may have put an address in it together, so none counts as merely read.
    label: derive(MODEL, [value.label]),
  }));
  const label = labelOf(text, known, own);
  return [
    ...quotes,
    { kind: "said", text: words, label: isOutside(label) ? { ...label, author: CODE } : label },
  ];
}
