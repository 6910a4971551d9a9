/** What a workflow's file may hold. Each message is the fix. */
import { z } from "zod";
import { MAX_VALUE } from "../../core/variables.ts";
import type { Instruction } from "./workflow.ts";

const scalar = z.union([z.string(), z.number(), z.boolean()], "write text").transform(String);
const text = scalar.pipe(z.string().trim().min(1, "write some text"));
const name = z
  .string("write a name")
  .regex(/^[a-z]\w{0,39}$/i, "write a short name of letters, digits and _");
const flag = z.boolean("write true or false").optional();
const upTo = (most: number) =>
  z.coerce.number(`write a number from 1 to ${most}`).int().min(1).max(most);
const several = (most: number) =>
  z
    .preprocess((given) => (Array.isArray(given) ? given : [given]), z.array(text).max(most))
    .default([]);
const steps = z.array(z.unknown(), 'list steps below it, each after "- "').min(1, "list a step");

/** Its message for an unknown key is the list of the known ones. */
const keys = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: ({ code }) =>
      `${code === "unrecognized_keys" ? "" : "write keys among "}${Object.keys(shape).join(", ")}`,
  });

const tests = {
  is: scalar.optional(),
  contains: text.optional(),
  above: text.optional(),
  below: text.optional(),
  empty: flag,
};
const condition = (value: z.ZodType<string | undefined>) =>
  keys({ value, ...tests, not: flag }).refine(
    (given) => Object.keys(tests).some((test) => test in given),
    `give one of ${Object.keys(tests).join(", ")}`,
  );

const named = { name: name.optional() };
const work = {
  ...named,
  save: name.optional(),
  check: condition(text.optional()).optional(),
  on_failure: steps.optional(),
};
const given = z
  .record(z.string(), z.unknown(), 'write "key: value" lines below it')
  .nullish()
  .transform((all) => all ?? {});

export const LISTS = ["then", "else", "steps", "on_failure"] as const;

export type Written = Instruction & { name?: string; save?: string } & {
  [List in (typeof LISTS)[number]]?: unknown[];
};

/** By the key that says what a step is. */
export const KINDS: Readonly<Record<string, z.ZodType<Written>>> = {
  prompt: keys({
    prompt: text,
    tools: several(50),
    tries: upTo(5).default(1),
    model: text.optional(),
    ...work,
  }).transform(({ prompt, ...rest }) => ({ kind: "prompt" as const, text: prompt, ...rest })),
  tool: keys({ tool: text, with: given, ...work }).transform(({ tool, ...rest }) => ({
    kind: "tool" as const,
    text: tool,
    ...rest,
  })),
  sequence: keys({ sequence: text, with: z.record(name, scalar).default({}), ...work }).transform(
    ({ sequence, ...rest }) => ({ kind: "sequence" as const, text: sequence, ...rest }),
  ),
  ask: keys({ ask: text.pipe(z.string().max(1000)), options: several(10), ...work }).transform(
    ({ ask, ...rest }) => ({ kind: "ask" as const, text: ask, ...rest }),
  ),
  wait: keys({ wait: text, ...named }).transform(({ wait, ...rest }) => ({
    kind: "wait" as const,
    text: wait,
    ...rest,
  })),
  branch: keys({
    branch: condition(text),
    // biome-ignore lint/suspicious/noThenProperty: it is the file's own word, and is never a function
    then: steps,
    else: steps.optional(),
    ...named,
  }).transform(({ branch, ...rest }) => ({ kind: "branch" as const, condition: branch, ...rest })),
  for_each: keys({
    for_each: z.union([z.array(text), text], 'write a list, or "{{variable}}"'),
    as: name.default("item"),
    steps,
    save: name.optional(),
    ...named,
  }).transform(({ for_each, ...rest }) => ({ kind: "for_each" as const, list: for_each, ...rest })),
  go_to: keys({ go_to: name, times: upTo(100).optional(), ...named }).transform(
    ({ go_to, ...rest }) => ({ kind: "go_to" as const, text: go_to, ...rest }),
  ),
  end: keys({ end: scalar.nullable(), ...named }).transform(({ end, ...rest }) => ({
    kind: "end" as const,
    text: end ?? "",
    ...rest,
  })),
};

export const heading = keys({
  /** The file's own name is the one that counts. */
  name: text.optional(),
  description: text.nullish(),
  phrase: text.pipe(z.string().max(100)).optional(),
  variables: z
    .record(
      name,
      scalar.pipe(z.string().max(MAX_VALUE)).nullable(),
      'write "name: value" lines below it, with names of letters, digits and _',
    )
    .nullish(),
  to: several(20),
  steps,
});
