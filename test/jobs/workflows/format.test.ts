import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { trusted } from "../../../core/label.ts";
import { unmarked } from "../../../core/markdown.ts";
import { valuesIn } from "../../../jobs/workflows/approved.ts";
import { endOfWait, listIn } from "../../../jobs/workflows/course.ts";
import { argumentsFrom } from "../../../jobs/workflows/filling.ts";
import { parseWorkflow } from "../../../jobs/workflows/format.ts";
import { holds } from "../../../jobs/workflows/workflow.ts";
import { seeded } from "../../drills/parsers/property.ts";

function faultIn(text) {
  try {
    return parseWorkflow(text) && "none";
  } catch (error) {
    return unmarked(error.message);
  }
}

test.each([
  ["", "Line 1: It is empty"],
  ["steps:\n  - end: a\n  - promt: b", "Line 3: There is no step promt. Did you mean prompt?"],
  ["steps:\n  - eval: 1 + 1", "Line 2: There is no step eval. There are: prompt, tool"],
  ["steps:\n  - prompt: a\n    sav: b", "Line 3: There is no key sav. Did you mean save?"],
  ["steps:\n  - prompt: a\n    tool: b", "Line 3: There is no key tool."],
  ["steps:\n  - end: a\n  -", "Line 3: There is no step"],
  ["steps:\n  - prompt: {{x}}", "Line 2: Put quotes around a value that starts with {{."],
  ["steps:\n\t- end: a", "Line 2: Indent with spaces"],
  ["steps: &all\n  - for_each: a\n    steps: *all", "Line 3: Write it out in full"],
  ["steps:\n  - prompt: Hi {{constructor}}", "Line 2: constructor may have no value here"],
  [
    "steps:\n  - branch: { value: a, is: a }\n    then:\n      - { ask: A, save: x }\n  - end: '{{x}}'",
    "Line 5: x may have no value here",
  ],
  [
    "steps:\n  - for_each: [a]\n    steps:\n      - { ask: A, save: x }\n  - end: '{{x}} {{item}}'",
    "Line 5: item may have no value",
  ],
  ["steps:\n  - go_to: b\n  - { ask: A, save: x }\n  - { end: '{{x}}', name: b }", "Line 4: x may"],
  ["steps:\n  - { ask: A, name: a }\n  - go_to: a", "Line 3: This could go round for ever"],
  ["steps:\n  - { go_to: a, name: a }", "Line 2: This could go round for ever"],
  ["steps:\n  - go_to: b", "Line 2: No step has the name b"],
  [
    "steps:\n  - { for_each: [a], name: a, steps: [{ go_to: a, times: 2 }] }",
    "Line 2: A go_to can't",
  ],
  ["steps:\n  - { ask: A, name: a }\n  - { ask: B, name: a }", "Line 3: Two steps are called a"],
  ["steps:\n  - branch: { value: a }\n    then: [end]", "Line 2: For branch, give one of is,"],
  ["variables: { a: }\nphrase: go\nsteps: [end]", "Line 2: Put {{a}} in the phrase"],
  [`steps:\n${"  - end\n".repeat(101)}`, "Line 102: A workflow has at most 100 steps"],
  [
    "steps:\n  - end: a\n  - prompt: Read {{item.title}}",
    "Line 3: {{item.title}} isn't a variable",
  ],
  ["steps:\n  - prompt: Explain \\{{a | b}} and {{.Name}}", "none"],
  [
    `steps: [{ tool: a, with: { b: ${"[".repeat(300)}${"]".repeat(300)} } }]`,
    "Line 1: It is nested",
  ],
  [`steps: ${"[".repeat(8000)}${"]".repeat(8000)}`, "Line 1: "],
  [
    "steps:\n  - branch: { value: a, is: a }\n    then: [{ ask: A, save: x }]\n    else: [end]\n  - end: '{{x}} \\{{y}}'",
    "none",
  ],
])("checks a file, case %#", (text, fault) => {
  expect(faultIn(text)).toContain(fault);
});

test("a file reads the same from another editor, and a code keeps its digits", () => {
  const clean = "variables:\n  pin: 007\n  phone: +351910000000\nsteps:\n  - end: '{{pin}}'\n";
  expect(parseWorkflow(clean).variables).toEqual({ pin: "007", phone: "+351910000000" });
  for (const [from, to] of [
    ["\n", "\r\n"],
    ["\n", "\r"],
    [" ", "\u00a0"],
  ])
    expect(parseWorkflow(clean.replaceAll(from, to))).toEqual(parseWorkflow(clean));
});

const known = (text) => ({ x: { text, label: trusted("ana") } });

test("a value is one word of a command, whatever it holds and however it is quoted", () => {
  const command = String.raw`printf '%s\0' {{x}} "a {{x}}" 'b {{x}}' \"{{x}} "$(printf %s. {{x}})"`;
  const pieces = fc.constantFrom(
    "'",
    '"',
    "$(echo no)",
    "`echo no`",
    " ",
    "\n",
    "\\",
    "*",
    ";",
    "{{x}}",
    "$&",
  );
  fc.assert(
    fc.property(fc.string({ unit: pieces }), (x) => {
      const line = argumentsFrom("shell_run", { command }, known(x)).command;
      const words = execFileSync("sh", ["-c", line], { encoding: "utf8" }).split("\0");
      expect(words).toEqual([x, `a ${x}`, `b ${x}`, `"${x}`, `${x}.`, ""]);
    }),
    seeded(25),
  );
  expect(() => argumentsFrom("shell_run", { command }, known("-rf"))).toThrow("an option");
});

test.each([
  "[[ {{x}} -gt 3 ]]",
  "echo $(( {{x}} + 1 ))",
  "cd a && eval echo {{x}}",
  "bash -lc 'echo {{x}}'",
  "echo {{x}} | sh",
])("a command that reads its words twice takes only a plain value: %s", (command) => {
  const filled = (x) => argumentsFrom("shell_run", { command }, known(x)).command;
  expect(() => filled("a[$(echo 1)]")).toThrow("as code");
  expect(filled("12")).toContain("_x='12'");
});

test("a value stays in its part of an address or a path", () => {
  const url = "https://shop.example/find/{{x}}?page=1";
  expect(argumentsFrom("web_fetch", { url }, known("a/b?c#d")).url).toBe(
    "https://shop.example/find/a%2Fb%3Fc%23d?page=1",
  );
  expect(() => argumentsFrom("web_fetch", { url }, known(".."))).toThrow("another address");
  for (const x of ["../a", "..", "~", "a/b", ""])
    expect(() => argumentsFrom("file_read", { path: "{{x}}/a" }, known(x))).toThrow("plain name");
});

test("conditions, lists, phrases and waits read as people mean them", () => {
  expect(holds({ value: " YES.\n", is: "yes" })).toBe(true);
  expect(holds({ value: "10", above: "9", below: "10.5" })).toBe(true);
  expect(holds({ value: " ", empty: true, not: true })).toBe(false);
  expect(() => holds({ value: "1,200", above: "9" })).toThrow("isn't a number");
  expect(listIn('```json\n["a, b", 2]\n```')).toEqual(["a, b", "2"]);
  expect(listIn("- a\r\n\r\n2. b\r\n-3")).toEqual(["a", "b", "-3"]);
  expect(valuesIn("Shop  for Pad Thai!", "shop for {{dish}}")).toEqual(["dish=Pad Thai"]);
  expect(valuesIn("Don't shop for tea", "shop for {{dish}}")).toBeUndefined();
  const present = { now: Date.parse("2026-03-02T09:00Z"), zone: "UTC" };
  const minutes = (words) => (endOfWait(words, present) - present.now) / 60_000;
  expect(["10 minutes", "for 2 hours", "30 seconds", "until tomorrow at 9am"].map(minutes)).toEqual(
    [10, 120, 0.5, 1440],
  );
  for (const words of ["every day", "10", "a bit"])
    expect(() => minutes(words)).toThrow("clear time");
});
