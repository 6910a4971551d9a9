/** What a sequence's file holds, and the words for one that is broken. */
import { z } from "zod";
import { code, literal } from "../../core/markdown.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { MAX_VALUE } from "../../core/variables.ts";
import { shorten } from "../../core/words.ts";
import { PROFILES } from "../browser/driver.ts";
import { check, step as onDesktop } from "../desktop/steps.ts";

export const MAX_STEPS = 100;
const FAULTS_SHOWN = 3;

const words = z.string().min(1).max(MAX_VALUE);
const flag = z.boolean().optional();
const control = z.strictObject({
  role: words,
  name: z.string().max(MAX_VALUE),
  nth: z.int().min(1).optional(),
});
const inPage = z.strictObject({
  path: z.string().max(MAX_VALUE).startsWith("/").optional(),
  text: words.optional(),
  control: control.optional(),
  not: flag,
});
const address = words.refine(
  (url) => /^https?:\/\/[^/?#{}\\]+([/?#]|$)/i.test(url) && URL.parse(url),
  "write a whole http or https address, with no variable in its host",
);

const says = (given: object) => Object.keys(given).some((key) => key !== "not");
const SAY = "say what to look for";

const pageExpectation = inPage.extend({ changes: flag }).refine(says, SAY).optional();
const doing = <Verb extends string, Shape extends z.ZodRawShape>(verb: Verb, shape: Shape) =>
  z.strictObject({ do: z.literal(verb), ...shape, expect: pageExpectation });

/** Apart from `control`, `secret` and `expect`, the keys are the arguments of the browser's tools. */
const pageStep = z.discriminatedUnion("do", [
  doing("open", { url: address, new_tab: flag }),
  doing("click", { control, final: flag }),
  doing("type", { control, text: z.string().max(10_000), enter: flag }),
  doing("select", { control, option: words }),
  doing("password", {
    control,
    secret: z
      .string()
      .regex(/^(secret|env):[\w.-]+$/, "write secret:NAME, and never the password itself")
      .optional(),
  }),
  doing("upload", { control, path: words }),
  doing("download", { control }),
  doing("tabs", { tab: z.int().min(1), close: flag }),
  doing("hand_over", {}),
]);

const windowExpectation = check.extend({ changes: flag }).refine(says, SAY).optional();
export type WindowStep = z.output<typeof onDesktop> & {
  expect?: z.output<typeof windowExpectation>;
};
const [first, ...others] = onDesktop.options.map((option) =>
  (option as z.ZodObject<{ do: z.ZodLiteral<string> }>).extend({ expect: windowExpectation }),
);
const windowStep = (first
  ? z.discriminatedUnion("do", [first, ...others])
  : z.never()) as z.ZodType<unknown> as z.ZodType<WindowStep>;

function script<Step, Sign extends object>(step: z.ZodType<Step>, sign: z.ZodType<Sign>) {
  const rule = z
    .strictObject({
      when: sign.refine(says, SAY),
      steps: z.array(step).min(1).max(20).optional(),
      stop: words.optional(),
    })
    .refine(({ steps, stop }) => !steps !== !stop, "give either steps or stop");
  return {
    /** Each with its usual value, or null if every run has to give one. */
    variables: z
      .record(z.string().regex(/^[a-z]\w*$/i), z.string().max(MAX_VALUE).nullable())
      .default({}),
    /** Seconds that a step's result may take. */
    wait: z.number().min(0).max(120).default(15),
    steps: z.array(step).min(1).max(MAX_STEPS),
    interruptions: z.array(rule).max(20).default([]),
  };
}

const sequence = z.discriminatedUnion("in", [
  z
    .strictObject({
      in: z.literal("browser"),
      profile: z.enum(PROFILES).default("fresh"),
      /** Where it may act, besides those that it opens. */
      sites: z.array(words).max(20).default([]),
      ...script(pageStep, inPage),
    })
    .refine(({ steps }) => (steps[0]?.do ?? "open") === "open", {
      message: "the first step has to open a page",
      path: ["steps", 0],
    }),
  z.strictObject({ in: z.literal("desktop"), ...script(windowStep, check) }),
]);

export type PageStep = z.output<typeof pageStep>;
export type PageSign = z.output<typeof inPage>;
export type Sequence = z.output<typeof sequence>;
export type Draft = { readonly steps: readonly object[] } & Readonly<Record<string, unknown>>;

export interface Script<Step, Sign> {
  readonly wait: number;
  readonly steps: readonly Step[];
  readonly interruptions: readonly { when: Sign; steps?: readonly Step[]; stop?: string }[];
}

/** Throws a `Problem`, in Markdown, that quotes the file. */
export function parseSequence(text: string): Sequence {
  if (!text.trim()) throw new Problem("It is empty.");
  const { data, error } = sequence.safeParse(jsonIn(text), {
    error: ({ code: kind, input }) =>
      kind === "invalid_type" && input === undefined ? "it is missing" : undefined,
  });
  if (data) return data;
  const faults = error.issues.slice(0, FAULTS_SHOWN).map(({ path, message }) => {
    const place = path.map((key) => (typeof key === "number" ? key + 1 : String(key))).join(" ");
    return `At ${place ? code(shorten(place, 80)) : "the top"}: ${literal(shorten(message, 200))}.`;
  });
  throw new Problem(faults.join(" "));
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const [, position] = /at position (\d+)/.exec(messageOf(error)) ?? [];
    const line = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    const why = messageOf(error).replace(/( in JSON)? at position.*/s, "");
    throw new Problem(`It isn't JSON${line}: ${code(shorten(why, 150))}.`);
  }
}

/** A step on each line, as a person would lay it out. */
export function writeSequence(draft: Draft): string {
  const entries = Object.entries(draft).map(([key, value]) =>
    key === "steps"
      ? `  "steps": [\n${draft.steps.map((step) => `    ${inOneLine(step)}`).join(",\n")}\n  ]`
      : `  "${key}": ${inOneLine(value)}`,
  );
  return `{\n${entries.join(",\n")}\n}\n`;
}

export function inOneLine(value: unknown): string {
  return JSON.stringify(value, undefined, 1).replace(/\n */g, " ");
}
