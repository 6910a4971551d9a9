import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { specOf, withEveryTool } from "../../fixtures/every-tool.ts";
import { STAND_IN_MODEL } from "../../fixtures/model-server.ts";
import { entryFor, modelsFor, standIn } from "../../fixtures/model-server-client.ts";
import { bell, call, inTurn } from "../../fixtures/world.ts";
import { PROVIDERS } from "./provider-suite.ts";

// Gemini wants a letter or _ first. OpenAI and Anthropic take no dots, and 64 characters at most.
const NAME = z.string().regex(/^[a-z_][\w-]{0,63}$/i);
// Gemini refuses a keyword that it doesn't know, a list of types, an array with no items, an object
// with no properties, and an enum of anything but words. Ollama drops most other keywords unread.
const about = { description: z.string().optional() };
const SCHEMA = z.lazy(() =>
  z.discriminatedUnion("type", [
    z.strictObject({
      ...about,
      type: z.literal("string"),
      enum: z.array(z.string().min(1)).min(1).optional(),
    }),
    z.strictObject({ ...about, type: z.enum(["number", "integer", "boolean"]) }),
    z.strictObject({ ...about, type: z.literal("array"), items: SCHEMA }),
    OBJECT.refine(({ properties }) => Object.keys(properties).length > 0),
  ]),
);
const OBJECT = z
  .strictObject({
    ...about,
    type: z.literal("object"),
    properties: z.record(z.string().regex(/^[a-z_]\w{0,63}$/i), SCHEMA),
    required: z.array(z.string()).optional(),
  })
  .refine(({ properties, required = [] }) => required.every((name) => name in properties));
const TOOL = z.object({ name: NAME, description: z.string().min(1).max(1024), parameters: OBJECT });

const faultsIn = (spec) =>
  (TOOL.safeParse(spec).error?.issues ?? []).map(({ path }) => [spec.name, ...path].join("."));
const taking = (value, rest?) => ({
  name: "t",
  description: "A tool.",
  parameters: { type: "object", properties: { value }, ...rest },
});
/** As many as a large MCP server has. */
const CROWD = Array.from({ length: 60 }, (_, at) => ({ ...bell(), name: `n${at}`, set: "crowd" }));
const ROOMY = { models: [{ model: STAND_IN_MODEL, context: 32_768 }] };
const TEXT = { type: "string" };

/** Wherever the source defines a tool with its name written out. */
function namesInSource() {
  const root = join(import.meta.dirname, "../..");
  return ["automation", "memory", "brain", "jobs", "admin"].flatMap((layer) =>
    readdirSync(join(root, layer), { recursive: true })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => readFileSync(join(root, layer, name), "utf8"))
      .flatMap((text) => [...text.matchAll(/defineTool\(\{\s+(?:\.\.\..*\s+)*name: "(\w+)"/g)])
      .map(([, name]) => name),
  );
}

test("every built-in tool passes the strictest provider's rules, also when all are open", async () => {
  const { reeve, tools } = await withEveryTool({ tools: CROWD, config: ROOMY });
  const specs = tools.map(specOf);
  const names = specs.map(({ name }) => name);
  expect(specs.flatMap(faultsIn)).toEqual([]);
  expect(namesInSource().length).toBeGreaterThan(90);
  expect(names).toEqual(expect.arrayContaining([...namesInSource(), "desktop_click", "code_edit"]));

  const server = await standIn({ models: [{ name: "picky", needsArguments: true }] });
  for (const provider of PROVIDERS) {
    const entry = entryFor(provider, server, { model: "picky", context: 32_768 });
    await modelsFor([entry]).ask({ tools: specs });
  }
  expect(server.requests.map(({ tools }) => tools)).toEqual([names, names, names]);

  const ana = await reeve.pair("Ana");
  const sets = [...new Set(tools.map(({ set }) => set))].filter((set) => set !== "crowd");
  const calls = [...sets, "crowd"].flatMap((set) => call("open_tools", { set }).calls);
  const batches = Array.from({ length: Math.ceil(calls.length / 10) }, () => ({
    calls: calls.splice(0, 10),
  }));
  reeve.model.answer(inTurn(...batches, "Opened."));
  await ana.ask("Open them all", "Opened.");
  const offered = reeve.model.latest().raw.tools.map((tool) => tool.function);
  expect(offered.flatMap(faultsIn)).toEqual([]);
  expect(offered).toHaveLength(128);
  expect(offered.map(({ name }) => name)).toEqual(expect.arrayContaining(["ask", "n0", "n59"]));
});

test.each([
  ["a dot in its name", { ...taking(TEXT), name: "a.b" }],
  ["a digit first", { ...taking(TEXT), name: "2fa" }],
  ["a long name", { ...taking(TEXT), name: "a".repeat(65) }],
  ["a long description", { ...taking(TEXT), description: "a".repeat(1025) }],
  ["an argument's odd name", taking(TEXT, { properties: { $filter: TEXT } })],
  ["a required argument that it lacks", taking(TEXT, { required: ["other"] })],
  ["an unknown keyword", taking({ type: "number", exclusiveMinimum: 0 })],
  ["a list of types", taking({ type: ["string", "null"] })],
  ["a union", taking({ anyOf: [TEXT] })],
  ["an array of anything", taking({ type: "array" })],
  ["an object of anything", taking({ type: "object", properties: {} })],
  ["an enum of numbers", taking({ type: "integer", enum: [1] })],
  ["an empty choice", taking({ ...TEXT, enum: [""] })],
])("those rules refuse a tool with %s", (_, spec) => {
  expect(faultsIn(taking(TEXT))).toEqual([]);
  expect(faultsIn(spec)).not.toEqual([]);
});

test("what zod adds to a schema is left out or put in words", () => {
  const shape = {
    to: z.email(),
    count: z.int().positive().default(3),
    kind: z.literal("one"),
    tags: z.array(z.enum(["", "a"])).max(5),
  };
  const spec = specOf({ name: "t", description: "A tool.", arguments: z.object(shape) });
  expect(spec.parameters.properties).toEqual({
    to: TEXT,
    count: { type: "integer", description: "Default: 3" },
    kind: { ...TEXT, enum: ["one"] },
    tags: { type: "array", items: { ...TEXT, enum: ["a"] } },
  });
});
