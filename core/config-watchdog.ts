/** The `watchdog` section of config.yaml: a phrase to look out for, and what to do about it. */
import { basename } from "node:path";
import { z } from "zod";
import { type ModelConfig, NEEDS, nameOf } from "./config-models.ts";
import type { Registered } from "./config-shell.ts";
import {
  list,
  refuseRepeatedNames,
  refuser,
  section,
  text,
  wholeNumber,
  word,
} from "./config-values.ts";
import { wordsOf } from "./phrases.ts";

export const VARIABLE = /\{(line|trigger)\}/;
const UNKNOWN_VARIABLE = /\{(?!(?:line|trigger)\})\s*\w+\s*\}|\{\{\w+\}\}/;
const INTERPRETER = /^((ba|da|z|k|fi)?sh|python[\d.]*|node|perl|ruby|php|su|osascript|pwsh)$/;
/** The word after one of these is a program, or a program's text. */
const RUNS_NEXT = /^(env|sudo|doas|nohup|nice|xargs|watch|npx|[gmn]?awk|sed)$/;
const CODE_FOLLOWS = /^-[a-z]*[cepr]$|^--?(eval|print|command)$/i;

/** The keys that each action may have, and whether it must. */
const KEYS: Record<string, Record<string, boolean>> = {
  prompt: { text: true },
  alert: { text: false },
  command: { command: true, arguments: false },
  diagnose: { text: false },
  switch: { model: true },
};

const phrase = word
  .pipe(text.max(200, "write at most 200 characters"))
  .refine((value) => wordsOf(value).trim() !== "", "write a phrase with at least one word in it");

const template = text
  .max(2000, "write at most 2,000 characters")
  .refine((value) => !UNKNOWN_VARIABLE.test(value), "the only variables are {line} and {trigger}");

const rule = section({
  name: text.regex(
    /^[\p{L}\p{M}\p{N} _-]{1,40}$/u,
    "write a short name in letters, digits, spaces, - and _",
  ),
  /** Any one of them will do. */
  when: z.preprocess(
    (given) => (Array.isArray(given) ? given : given === undefined ? [] : [given]),
    list(phrase).min(1, "add a phrase to look out for").max(20, "list at most 20 phrases"),
  ),
  in: z.enum(["answers", "failures", "both"], "write answers, failures or both").default("both"),
  do: z.enum(
    ["prompt", "alert", "command", "diagnose", "switch"],
    "write prompt, alert, command, diagnose or switch",
  ),
  text: template.optional(),
  command: text.optional(),
  arguments: z
    .record(
      z.string(),
      z.preprocess((given) => (typeof given === "object" ? given : String(given)), template),
      'write them as "name: value"',
    )
    .optional(),
  model: text.optional(),
  /** In minutes. */
  cooldown: wholeNumber(0, 43_200).optional(),
}).superRefine((given, context) => {
  const refuse = refuser(context);
  for (const key of ["text", "command", "arguments", "model"] as const) {
    const needed = KEYS[given.do]?.[key];
    if (needed && !given[key]) refuse(key, "add it, as this kind of rule needs it");
    if (needed === undefined && given[key])
      refuse(key, "remove it, as this kind of rule has no use for it");
  }
  if (given.cooldown === 0 && !steers(given))
    refuse("cooldown", "write at least 1, or a web page could set it off without end");
});

export const watchdog = list(rule)
  .max(100, "list at most 100 rules")
  .superRefine(refuseRepeatedNames("rule"));

export type Rule = z.output<typeof rule>;

/** It acts within the run that tripped it. The other actions reach the owner. */
export function steers(rule: { do: string }): boolean {
  return rule.do === "prompt" || rule.do === "switch";
}

interface Surroundings {
  watchdog: Rule[];
  models: ModelConfig[];
  shell: { commands: Registered[] };
}

/** Whatever a rule names has to be in the same config. */
export function checkRules(config: Surroundings, context: z.RefinementCtx): void {
  const models = [...config.models.map(nameOf), ...NEEDS];
  for (const [index, rule] of config.watchdog.entries()) {
    const refuse = refuser(context, "watchdog", index);
    const command = config.shell.commands.find(({ name }) => name === rule.command);
    if (rule.model && !models.some((name) => name.toLowerCase() === rule.model?.toLowerCase()))
      refuse("model", `write one of ${models.join(", ")}`);
    if (rule.command && !command)
      refuse("command", "name one that is registered under shell.commands");
    for (const fault of command ? faultsIn(rule.arguments ?? {}, command) : [])
      refuse("arguments", fault);
  }
}

function* faultsIn(given: Record<string, string>, command: Registered): Iterable<string> {
  const names = command.arguments.map(({ name }) => name);
  if (Object.keys(given).some((name) => !names.includes(name)))
    yield `give only those that the command takes (${names.join(", ") || "none"})`;
  for (const { name, type, choices, optional } of command.arguments) {
    const value = Object.hasOwn(given, name) ? given[name] : undefined;
    if (value === undefined) {
      if (!optional) yield `give ${name} a value`;
    } else if (choices) {
      if (!choices.includes(value)) yield `give ${name} one of ${choices.join(", ")}`;
    } else if (type !== "text") {
      const fits = type === "number" ? /^-?\d*\.?\d+$/ : /^(true|false)$/;
      if (!fits.test(value))
        yield `give ${name} ${type === "number" ? "a number" : "true or false"}`;
    } else if (value.startsWith("-")) {
      yield `begin ${name} with something other than -`;
    } else if (VARIABLE.test(value) && !staysData(name, command.run)) {
      yield `keep {line} and {trigger} out of ${name}, since the command could run it as code. In the command, make "{{${name}}}" a word of its own, which a script reads as "$1"`;
    }
  }
}

/** It is a whole word or an option's value, and not where a shell or an interpreter expects code. */
function staysData(argument: string, run: readonly string[]): boolean {
  const placeholder = `{{${argument}}}`;
  return run.every((word, at) => {
    if (!word.includes(placeholder)) return true;
    const [, option, value] = /^(?:([\w-]+)=)?(.*)$/s.exec(word) ?? [];
    const before = run.slice(0, at).map((each) => basename(each));
    const interpreter = before.findIndex((each) => INTERPRETER.test(each));
    // Options may stand between an interpreter and its code, as in `sh -c -- CODE`.
    const isFirstOperand = (of: number) => before.slice(of + 1).every((it) => it.startsWith("-"));
    const expectsCode =
      before.some((each, of) => RUNS_NEXT.test(each) && isFirstOperand(of)) ||
      (interpreter >= 0 &&
        (isFirstOperand(interpreter) || CODE_FOLLOWS.test(option ?? run[at - 1] ?? "")));
    // Whatever ssh is given, a shell reads at the other end.
    return value === placeholder && !expectsCode && !before.includes("ssh");
  });
}
