import fc from "fast-check";
import { expect, test } from "vitest";
import { portableArguments, portableName } from "../../../automation/mcp/portable.ts";
import { parametersOf, readArguments } from "../../../brain/tools/arguments.ts";
import { configSchema } from "../../../core/config-schema.ts";
import { seeded } from "../../drills/parsers/property.ts";

function portable(inputSchema) {
  const { schema, restore } = portableArguments({ type: "object", ...inputSchema });
  const tool = { name: "tool", arguments: schema };
  const parameters = parametersOf(tool);
  function read(given) {
    const reading = readArguments(tool, parameters, given);
    return reading.advice ?? restore(reading.values);
  }
  return { parameters, read };
}

const string = { type: "string" };
const json = { type: "string", description: expect.stringContaining("Write it as JSON") };

test.each([
  [{ anyOf: [string, { type: "null" }] }, string, "a", "a"],
  [{ type: ["integer", "null"] }, { type: "integer" }, "4", 4],
  [{ oneOf: [{ const: "a" }, { const: "b" }] }, { ...string, enum: ["a", "b"] }, "b", "b"],
  [{ type: "integer", enum: [1, 2] }, { type: "integer", description: "One of [1,2]." }, 2, 2],
  [
    { ...string, format: "uri", pattern: "x" },
    { ...string, description: "Format: uri." },
    "a",
    "a",
  ],
  [{ type: "array", items: { type: "number" } }, undefined, "[1, 2]", [1, 2]],
  [{ type: "array" }, { type: "array", items: json }, ["1", "a", {}], [1, "a", {}]],
  [{ type: "object", additionalProperties: string }, json, '{"a":"b"}', { a: "b" }],
  [{ anyOf: [string, { type: "array", items: string }] }, json, '["a"]', ["a"]],
  [true, json, { a: 1 }, { a: 1 }],
  [{ $ref: "https://example.com/schema" }, json, "1", 1],
  [
    { allOf: [{ $ref: "#/$defs/pet" }], description: "A pet" },
    { type: "object", description: "A pet", properties: { name: string }, required: ["name"] },
    '{"name":"Biscuit"}',
    { name: "Biscuit" },
  ],
])("%j is offered plainly, and arrives as the server wants it", (own, offered, given, sent) => {
  const $defs = { pet: { type: "object", properties: { name: string }, required: ["name"] } };
  const { parameters, read } = portable({ properties: { value: own }, $defs });
  expect(parameters.properties.value).toEqual(offered ?? own);
  expect(read({ value: given })).toEqual({ value: sent });
});

test("odd names are changed and changed back, and a required null need not be written", () => {
  const { parameters, read } = portable({
    properties: { $filter: string, "2nd": string, page: { type: ["integer", "null"] } },
    required: ["$filter", "page"],
  });
  expect(parameters.required).toEqual(["_filter"]);
  expect(Object.keys(parameters.properties).join()).toMatch(/^_filter,_2nd_\w{8},page$/);
  expect(read({ _filter: "a", page: null })).toEqual({ $filter: "a", page: null });
  expect(read({})).toContain("_filter is missing");
});

test("a schema that refers to itself stays small", () => {
  const properties = Object.fromEntries([..."abcdefghij"].map((key) => [key, { $ref: "#" }]));
  expect(JSON.stringify(portable({ properties }).parameters).length).toBeLessThan(150_000);
});

test("any schema becomes one that uses only the commonest keywords", () => {
  const keyword = fc.constantFrom(
    ...["type", "properties", "items", "anyOf", "oneOf", "allOf", "enum", "const", "$ref"],
    ...["required", "description", "format", "id", "__proto__", "toString"],
  );
  const word = fc.constantFrom("object", "array", "string", "null", "#", "#/properties", 1, null);
  const anything = fc.anything({ key: keyword, values: [word], maxDepth: 5, maxKeys: 4 });
  function check({ type, description, enum: _, required, properties, items, ...rest }) {
    expect(rest).toEqual({});
    expect(["object", "array", "string", "number", "integer", "boolean"]).toContain(type);
    if (type === "array") check(items);
    for (const inner of Object.values(properties ?? {})) check(inner);
  }
  fc.assert(
    fc.property(fc.dictionary(keyword, anything), (properties) =>
      check(portable({ properties }).parameters),
    ),
    seeded(300),
  );
});

test("any names become different ones that every provider takes", () => {
  const name = fc.oneof(fc.string({ maxLength: 90 }), fc.constantFrom("a-b", "a.b", "aB", "a_b"));
  fc.assert(
    fc.property(fc.uniqueArray(name), (names) => {
      const made = names.map((each) => portableName(each, names, "mcp_desk_"));
      expect(new Set(made).size).toBe(names.length);
      for (const each of made) expect(each).toMatch(/^mcp_desk_[a-z\d_]{0,55}$/);
    }),
    seeded(100),
  );
});

test.each([
  [{}, "url"],
  [{ run: ["a"], url: "https://example.com" }, "url"],
  [{ url: "https://example.com/?key=1" }, "url"],
  [{ run: "npx server" }, "run"],
  [{ run: ["a"], token: "secret:a" }, "token"],
  [{ run: ["a"], name: "my_server" }, "name"],
  [{ run: ["a"], env: { KEY: `ghp_${"a1B2".repeat(9)}` } }, "env"],
])("the server %j is refused at %s", (server, key) => {
  const { error } = configSchema.safeParse({ mcp: [{ name: "desk", ...server }] });
  expect(error.issues[0].path.slice(0, 3)).toEqual(["mcp", 0, key]);
});
