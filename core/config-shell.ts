/** The `files` and `shell` sections of config.yaml. */

import { z } from "zod";
import {
  flag,
  list,
  namesDiffer,
  path,
  section,
  text,
  wholeNumber,
  word,
} from "./config-values.ts";

export const TOOL_NAME = /^[a-z][a-z0-9_]{0,39}$/;
export const PLACEHOLDER = /\{\{(\w+)\}\}/g;
export const ARGUMENT_TYPES = ["text", "number", "boolean"] as const;

const name = text.regex(TOOL_NAME, "write a short name in small letters, digits and _");

export const files = section({
  /** An owner has every grant, and a member those that list their id. */
  grants: list(
    section({ path, write: flag.default(false), people: list(text).default([]) }),
  ).default([]),
  deny: list(path).default([]),
});

const argument = section({
  name,
  type: z.enum(ARGUMENT_TYPES, "write text, number or boolean").default("text"),
  description: text.optional(),
  choices: list(word).min(1, "list at least one").optional(),
  optional: flag.default(false),
});

const command = section({
  name,
  description: text,
  /** The program, and then each of its arguments. */
  run: list(word).min(1, "name the program"),
  arguments: list(argument).default([]),
  network: flag.default(false),
  sandbox: flag.default(true),
}).superRefine((given, context) => {
  const refuse = (message: string) => context.addIssue({ code: "custom", path: ["run"], message });
  const declared = given.arguments.map((each) => each.name);
  const used = [...given.run.join(" ").matchAll(PLACEHOLDER)].map(([, each = ""]) => each);
  if (given.run[0]?.includes("{{")) refuse("name the program itself first, with no {{argument}}");
  for (const each of used.filter((one) => !declared.includes(one)))
    refuse(`list ${each} under arguments, or take it out`);
  for (const each of declared.filter((one) => !used.includes(one)))
    refuse(`write "{{${each}}}" where that argument goes`);
});

export const shell = section({
  sandbox: flag.default(true),
  seconds: wholeNumber(1, 86_400).default(120),
  /** In megabytes. */
  memory: wholeNumber(128, 1_000_000).default(2048),
  commands: list(command).refine(namesDiffer, "give each command a name of its own").default([]),
});

export type Argument = z.output<typeof argument>;
export type Registered = z.output<typeof command>;
