import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { parametersOf, readArguments } from "../../../brain/tools/arguments.ts";
import { seeded } from "../../drills/parsers/property.ts";

const tool = (name, effect, shape) => ({ name, effect, arguments: z.object(shape) });
const TOOLS = {
  open: tool("open", "fetch", { url: z.string() }),
  save: tool("save", "write", {
    path: z.string(),
    content: z.string(),
    append: z.boolean().optional(),
  }),
  pick: tool("pick", "read", { id: z.int().min(1), tags: z.array(z.string()).optional() }),
  list: tool("list", "read", { path: z.string().optional() }),
};

const read = (name, given) => readArguments(TOOLS[name], parametersOf(TOOLS[name]), given);
const FILE = { path: "a", content: "b" };

test.each([
  ["a bare value", "open", "example.com", { url: "example.com" }],
  ["nothing at all", "list", " ", {}],
  ["a wrapper", "save", { arguments: FILE }, FILE],
  ["a wrapper around JSON text", "open", { arguments: '{"url":"a"}' }, { url: "a" }],
  ["a wrapper around a bare value", "open", { input: "a" }, { url: "a" }],
  ["longer names", "save", { filePath: "a", file_content: "b" }, FILE],
  ["misspelt names", "save", { Path: "a", contnet: "b" }, FILE],
  ["another word for the one that is missing", "save", { path: "a", text: "b" }, FILE],
  ["null for what is optional", "save", { ...FILE, append: null }, FILE],
  ["an empty extra", "save", { ...FILE, mode: "", backup: false, tags: [] }, FILE],
  ["an extra on a call that changes nothing", "open", { url: "a", depth: 2 }, { url: "a" }],
  ["a boolean in quotes", "save", { ...FILE, append: "True" }, { ...FILE, append: true }],
  ["a number for text", "save", { path: 2026, content: "" }, { path: "2026", content: "" }],
  ["a number in quotes", "pick", { id: "#12" }, { id: 12 }],
  ["a list as JSON text", "pick", { id: 1, tags: '["a", 2]' }, { id: 1, tags: ["a", "2"] }],
  ["one item for a list", "pick", { id: 1, tags: "a, b" }, { id: 1, tags: ["a, b"] }],
])("mends %s", (_, name, given, values) => {
  expect(read(name, given)).toEqual({ values });
});

test.each([
  ["JSON that was cut off", "open", '{"url": "exam', "not a complete JSON object"],
  ["a bare value for two arguments", "save", "hello", "not a complete JSON object"],
  ["a flag as the content", "save", { path: "a", overwrite: true }, "content is missing"],
  ["a type as the content", "save", { path: "a", content_type: "x", text: "b" }, "is missing"],
  ["an extra that an action would ignore", "save", { ...FILE, mode: "a" }, "there is no mode"],
  ["the wrong type", "save", { ...FILE, append: "later" }, "append: "],
  ["a value out of range", "pick", { id: 0 }, "id: "],
])("does not guess at %s", (_, name, given, fault) => {
  const { advice } = read(name, given);
  expect(advice).toContain(fault);
  expect(advice).toContain(`Call ${name} with {"`);
});

test("whatever a model gives ends in valid arguments or in advice", () => {
  const key = fc.constantFrom("url", "path", "content", "id", "tags", "args", "text", "__proto__");
  const given = fc.oneof(fc.string(), fc.json(), fc.dictionary(key, fc.jsonValue()));
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(TOOLS)), given, (name, each) => {
      const { values, advice } = read(name, each);
      if (values) expect(TOOLS[name].arguments.parse(values)).toEqual(values);
      else expect(advice).toMatch(/^(?!undefined)\w.*\. Call/s);
    }),
    seeded(500),
  );
});

test("a schema holds only what every provider accepts", () => {
  expect(parametersOf(TOOLS.pick)).toEqual({
    type: "object",
    properties: { id: { type: "integer" }, tags: { type: "array", items: { type: "string" } } },
    required: ["id"],
  });
});
