/** The `coders` section of config.yaml: coding programs that can work on a project with no terminal. */
import { z } from "zod";

import {
  amount,
  host,
  list,
  namesDiffer,
  path,
  section,
  text,
  wholeNumber,
  withoutCredential,
  word,
} from "./config-values.ts";

/** What switches off the sandbox or the permissions of Claude Code, Codex, Gemini CLI and their like. */
const BYPASS = new RegExp(
  [
    String.raw`--[\w-]*dangerous|dangerously|danger.?full.?access|(?:\b|_)yolo`,
    "(?:no|disable|skip|bypass)[-_]?(?:sandbox|permission|approval)",
    "(?:allow|trust|approve)[-_]?all|auto[-_]?approve|yes[-_]?always",
    String.raw`(?:^|[\s"'])(?:-[a-z]{0,2}y[a-z]{0,2}|--y|--yes|--force)(?![\w-])`,
    String.raw`sandbox(?:[\W_]*(?:mode|enabled))?\W+(?:false|off|no|none|disabled|0)\b`,
  ].join("|"),
  "i",
);
const NO_BYPASS = "take out what switches off its sandbox or its permissions, such as --yolo";

/** Keys in the JSON that it prints, as in `usage.input_tokens`. */
const key = text.optional();

const coder = section({
  name: text.regex(/^[a-z][a-z0-9-]{0,19}$/, "write up to 20 small letters, digits and -"),
  /** The program, and then each of its arguments. */
  run: list(word)
    .min(1, "name the program")
    .refine((words) => !BYPASS.test(words.join(" ")), NO_BYPASS),
  env: z
    .record(
      z.string().regex(/^[a-z_]\w*$/i),
      withoutCredential(word),
      'write each variable as "NAME: value"',
    )
    .refine((all) => !Object.entries(all).some((each) => BYPASS.test(each.join("="))), NO_BYPASS)
    .default({}),
  hosts: list(host.toLowerCase()).default([]),
  /** Where it is installed, if that is not among the system's programs. */
  folders: list(path).default([]),
  /** Of one run. It is set aside beforehand, and booked unless the program says what it cost. */
  price: amount(0),
  prints: section({ report: key, input: key, output: key, cost: key }).prefault({}),
  seconds: wholeNumber(1, 86_400).default(1800),
});

export const coders = list(coder).refine(namesDiffer, "give each coder a name of its own");

export type Coder = z.output<typeof coder>;
