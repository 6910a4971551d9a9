/** A registered command or an approved script as a tool. No shell ever reads its arguments. */
import { z } from "zod";
import { type Argument, PLACEHOLDER, type Registered } from "../../core/config-shell.ts";
import { PREFIX } from "../../core/custom-tools.ts";
import { defineTool, type Tool } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import { type Program, SCRIPT } from "./launching.ts";
import type { Runner } from "./runner.ts";
import type { Script } from "./scripts.ts";
import { running } from "./tools.ts";

export const SET = "custom";

const MAX_VALUE = 4000;

type Values = Readonly<Record<string, unknown>>;
export type Named = Pick<Registered, "name" | "description" | "arguments" | "network">;

export function registeredTool(command: Registered, runner: Runner): Tool {
  const { run, sandbox } = command;
  const isLeftOut = (word: string, values: Values) =>
    [...word.matchAll(PLACEHOLDER)].some(([, name = ""]) => values[name] === undefined);
  return toolFor(command, runner, !sandbox, (values) => {
    const argv = run
      .filter((word) => !isLeftOut(word, values))
      .map((word) => word.replace(PLACEHOLDER, (_, name: string) => String(values[name])));
    return { argv, words: argv };
  });
}

export function scriptTool(script: Script, runner: Runner): Tool {
  return toolFor(script, runner, false, (values) => {
    const given = script.arguments.map(({ name }) => String(values[name] ?? ""));
    return {
      argv: [...script.interpreter, SCRIPT, ...given],
      words: [script.name, ...given],
      script: { name: script.name + script.extension, source: script.source },
    };
  });
}

function toolFor(
  named: Named,
  runner: Runner,
  onHost: boolean,
  programFor: (values: Values) => Program & { words: string[] },
): Tool {
  const { name, description, network } = named;
  return defineTool({
    ...running(runner),
    name: PREFIX + name,
    set: SET,
    description,
    arguments: z.object(
      Object.fromEntries(named.arguments.map((each) => [each.name, schemaOf(each)])),
    ),
    effect: onHost || network ? "danger" : "write",
    needs: onHost ? "host" : "shell",
    prepare(values, call) {
      const { words, ...program } = programFor(values);
      const line = words.map(quoted).join(" ");
      return runner.prepare({ ...program, line, program: words[0] ?? name, network, onHost }, call);
    },
  });
}

function schemaOf({ type, choices, description, optional }: Argument): z.ZodType {
  const text = z
    .string()
    .max(MAX_VALUE, `at most ${count(MAX_VALUE, "character")}`)
    .refine(
      (value) => !value.startsWith("-"),
      "it can't begin with -, which would make it an option",
    );
  const typed = choices
    ? z.enum(choices)
    : { text, number: z.number(), boolean: z.boolean() }[type];
  const described = description ? typed.describe(description) : typed;
  return optional ? described.optional() : described;
}

/** For showing where each argument begins and ends. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./{}-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function signatureOf({ name, arguments: all }: Named): string {
  const each = all.map(({ name, type, choices, optional }) => {
    const pair = `${name}=${choices?.join("|") ?? type.toUpperCase()}`;
    return optional ? `[${pair}]` : pair;
  });
  return [name, ...each].join(" ");
}
