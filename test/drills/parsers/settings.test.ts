/** Files that people edit by hand. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { parseSequence, writeSequence } from "../../../automation/sequences/format.ts";
import { filled, withVariables } from "../../../automation/sequences/variables.ts";
import { parseConfig } from "../../../core/config.ts";
import { Draft } from "../../../core/config-draft.ts";
import { frontMatterOf, parseFrontMatter } from "../../../core/front-matter.ts";
import { fill } from "../../../core/variables.ts";
import { BLANK } from "../../../jobs/agents/policy.ts";
import { readSetup } from "../../../jobs/agents/setup-file.ts";
import { parseWorkflow } from "../../../jobs/workflows/format.ts";
import { readSkill } from "../../../memory/skills/skill.ts";
import { always, outcomeOf } from "./property.ts";
import { anyText, damaged, misshapen, oneOf, soup, word, words } from "./texts.ts";

const config = fc.record({
  timezone: oneOf("Europe/Lisbon", "Asia/Tokyo"),
  admin: fc.record({ port: fc.integer({ min: 1024, max: 65_535 }) }),
  models: fc.tuple(
    fc.record({
      name: word,
      provider: oneOf("ollama"),
      model: words,
      url: oneOf("http://127.0.0.1:1"),
    }),
  ),
  channels: oneOf({ telegram: { token: "env:TOKEN" } }, { discord: { token: "secret:discord" } }),
  web: fc.record({ allowPrivate: fc.array(oneOf("nas.local", "10.0.0.2:8080"), { maxLength: 2 }) }),
});
const configIn = (text) => parseConfig(Buffer.from(text), "config.yaml");
/** Broken in its spelling, or sound YAML with a value of the wrong kind. */
const spoiled = (values) =>
  fc.oneof(
    damaged(values.map((each) => stringify(each))),
    misshapen(values).map((each) => stringify(each)),
  );

const saved = oneOf(
  (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => text.replaceAll(" ", "\u00a0"),
);

test(
  "a config reads as it was written, whichever editor saved it",
  always(40, config, saved, (values, save) => {
    expect(configIn(save(stringify(values))).config).toMatchObject(values);
  }),
);

test(
  "a spoiled config is read, or refused by a line that it has and without its secret",
  always(300, spoiled(config), async (text) => {
    const { problem } = await outcomeOf(() =>
      configIn(text.replace("env:TOKEN", "hunter2hunter2")),
    );
    for (const fault of problem?.split("\n") ?? []) {
      expect(Number(/^config\.yaml, line (\d+): /.exec(fault)?.[1])).toBeLessThanOrEqual(
        text.split(/\r|\n/).length,
      );
      expect(fault).not.toContain("hunter2");
    }
  }),
);

test(
  "a setting that is changed reads back, with the rest and the comments kept",
  always(60, config, soup(": ", " #", "\n- ", "null"), (values, noise) => {
    const model = `a${noise.replaceAll("\u00a0", " ")}z`;
    const { document, source } = configIn(`# Mine\n${stringify(values)}`);
    const draft = new Draft(document, source);
    draft.set(["models", 0, "model"], model);
    expect(configIn(draft.text()).config).toMatchObject({
      ...values,
      models: [{ ...values.models[0], model }],
    });
    expect(draft.text()).toMatch(/^# Mine\n/);
  }),
);

test("a setting of several lines reads back, though one of them looks like a key", () => {
  const { document, source } = configIn("models:\n  - model: small\n");
  const draft = new Draft(document, source);
  draft.set(["models", 0, "model"], "a:\n- z");
  expect(configIn(draft.text()).config.models[0].model).toBe("a:\n- z");
});

test(
  "front matter is parted from any body",
  always(fc.dictionary(word, words, { minKeys: 1 }), soup("\n---\n", "..."), (fields, body) => {
    const front = frontMatterOf(`---\n${stringify(fields)}---\n${body}`);
    expect(front.body).toBe(body);
    expect(parseFrontMatter(front).fields).toEqual(fields);
  }),
);

const skill = fc.record({ name: word, description: words, "allowed-tools": fc.uniqueArray(word) });
const skillIn = (yaml) => readSkill(`---\n${yaml}\n---\nDo it.`, "folder");

test(
  "a skill reads as it was written",
  always(skill, (fields) => {
    const { "allowed-tools": tools, ...rest } = fields;
    expect(skillIn(stringify(fields))).toMatchObject({ ...rest, tools });
    expect(skillIn(stringify({ ...rest, "allowed-tools": tools.join(", ") })).tools).toEqual(tools);
  }),
);

test(
  "a spoiled skill has a plain name, or is refused",
  always(300, spoiled(skill), async (yaml) => {
    const { value } = await outcomeOf(() => skillIn(yaml));
    if (value) expect(value.name).toMatch(/^[\p{L}\p{M}\p{N}-]{1,64}$/u);
  }),
);

const workflow = oneOf(
  parse(`
variables: { city: Porto }
steps:
  - { tool: web_search, with: { query: "{{city}}" }, save: found }
  - branch: { value: "{{found}}", is: rain }
    then: [{ ask: "Go?", save: answer }]
    else: [end]
  - end: "{{found}}"`),
);

test(
  "a spoiled workflow has steps, or is refused",
  always(300, spoiled(workflow), async (text) => {
    const { value } = await outcomeOf(() => parseWorkflow(text));
    if (value) expect(value.steps).not.toHaveLength(0);
  }),
);

test(
  "a spoiled setup of an agent grants no tool that it doesn't name, or is refused",
  always(
    200,
    spoiled(oneOf({ ...BLANK, objective: "Watch prices", tools: ["web_search"] })),
    async (text) => {
      const { value } = await outcomeOf(() => readSetup(text));
      for (const tool of value?.tools ?? []) if (/^\w+$/.test(tool)) expect(text).toContain(tool);
    },
  ),
);

const sequence = words.map((text) => ({
  in: "browser",
  steps: [
    { do: "open", url: "https://shop.example/" },
    { do: "type", control: { role: "textbox", name: "Search" }, text },
  ],
}));

test(
  "a recorded value becomes a variable, which takes any other value as it is",
  always(sequence, soup("{{item}}"), (draft, other) => {
    const marked = withVariables(draft, new Map([["item", draft.steps[1].text]]));
    const read = parseSequence(writeSequence(marked));
    expect(filled(read, new Map()).steps).toEqual(draft.steps);
    expect(filled(read, new Map([["item", other]])).steps[1].text).toBe(other);
  }),
);

test(
  "a spoiled sequence starts at a web address, or is refused",
  always(
    200,
    fc.oneof(
      damaged(sequence.map(writeSequence)),
      misshapen(sequence).map((each) => JSON.stringify(each)),
    ),
    async (text) => {
      const { value } = await outcomeOf(() => parseSequence(text));
      if (value) expect(new URL(value.steps[0].url).protocol).toMatch(/^https?:$/);
    },
  ),
);

test(
  "a template is filled once, so a value is never read as a template",
  always(words, fc.oneof(anyText, soup("{{a}}", "\\{{")), (text, value) => {
    expect(fill(`${text}{{ a }}\\{{a}}{{a}}`, () => value)).toBe(`${text}${value}{{a}}${value}`);
  }),
);
