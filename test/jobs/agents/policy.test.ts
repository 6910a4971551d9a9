import fc from "fast-check";
import { expect, test } from "vitest";
import { gate } from "../../../brain/gate/gate.ts";
import { parseQuietHours, quietUntil } from "../../../brain/trust/quiet-hours.ts";
import { allowsPath } from "../../../core/bounds.ts";
import { HOUR } from "../../../core/clock.ts";
import { EFFECTS } from "../../../core/tool.ts";
import { BLANK, hashOf, isNarrower, keptTo } from "../../../jobs/agents/policy.ts";
import { readSetup, writeSetup } from "../../../jobs/agents/setup-file.ts";
import { seeded } from "../../drills/parsers/property.ts";

const TOOLS = ["web_fetch", "file_write", "mcp_a_x"];
const PATHS = ["/a", "/a/b", "/ab"];
const HOSTS = ["a.test", "b.a.test", "ba.test"];
const fields = {
  instructions: fc.constantFrom("", "Be brief: no"),
  objective: fc.constantFrom("", "Find a flat", "# Sell\nit"),
  autonomy: fc.boolean(),
  when: fc.constantFrom("", "every hour"),
  quiet: fc.constantFrom(
    "",
    "22:00 to 07:00",
    "23:00 to 06:00",
    "05:00 to 23:00",
    "06:00 to 05:00",
  ),
  tools: fc.subarray(TOOLS),
  servers: fc.subarray(["a"]),
  effects: fc.subarray([...EFFECTS]),
  folders: fc.subarray(PATHS),
  sites: fc.subarray([...HOSTS, "any"]),
  to: fc.subarray(["Ben"]),
  wakes: fc.integer({ min: 1, max: 3 }),
  steps: fc.integer({ min: 2, max: 4 }),
  tokens: fc.integer({ min: 1000, max: 1002 }),
  depth: fc.integer({ min: 0, max: 2 }),
};
const setups = fc.record(fields);
const edits = fc.oneof(
  ...Object.entries(fields).map(([key, value]) => fc.record({ [key]: value })),
);

/** Each thing that a run under this setup could do, as the gate and the fence see it. */
function powersOf(setup) {
  const context = keptTo({ abilities: ["talk"] }, "scout", setup);
  const quiet = parseQuietHours(setup.quiet);
  const upTo = (key, most) =>
    [0, 1, 2, 3, 4, 1001, 1002].filter((n) => n <= most).map((n) => key + n);
  const calls = TOOLS.flatMap((name) =>
    EFFECTS.flatMap((effect) =>
      [[], ...[...HOSTS, "c.test"].map((host) => [host])].flatMap((sites) => {
        const passage = { context, tool: { name, needs: "talk" }, effect, sites, grants: [] };
        return gate(passage).outcome === "refuse" ? [] : `${name} ${effect} ${sites}`;
      }),
    ),
  );
  return [
    ...calls,
    ...PATHS.filter((path) => allowsPath(context.bounds, path)),
    ...[0, 5, 6, 12, 22, 23]
      .filter((hour) => setup.autonomy && !(quiet && quietUntil(quiet, "UTC", hour * HOUR)))
      .map((hour) => `wakes ${setup.when} at ${hour}`),
    ...[setup.objective, ...setup.to, ...setup.servers].filter(Boolean),
    ...upTo("steps", context.budget.allowance.answers),
    ...upTo("tokens", context.budget.allowance.tokens),
    ...upTo("depth", context.bounds.depth),
    ...upTo("wakes", setup.wakes),
  ];
}

test("a narrower setup allows nothing new, and any change gives another hash", () => {
  const verdicts = new Set();
  fc.assert(
    fc.property(setups, edits, (now, edit) => {
      const next = { ...now, ...edit };
      expect(isNarrower(now, now)).toBe(true);
      expect(hashOf(next) === hashOf(now)).toBe(JSON.stringify(next) === JSON.stringify(now));
      if (hashOf(next) !== hashOf(now)) verdicts.add(isNarrower(next, now));
      const had = new Set(powersOf(now));
      if (isNarrower(next, now))
        expect(powersOf(next).filter((each) => !had.has(each))).toEqual([]);
    }),
    seeded(400),
  );
  expect(verdicts.size).toBe(2);
});

test("a setup reads back from its file, and what the file leaves out is not granted", () => {
  fc.assert(
    fc.property(setups, (setup) => {
      expect(readSetup(writeSetup("scout", setup))).toEqual({ ...setup });
    }),
    seeded(30),
  );
  expect(readSetup("autonomy: Yes\nsites: a.test, b.test\ntools:")).toEqual({
    ...BLANK,
    autonomy: true,
    sites: ["a.test", "b.test"],
  });
});

test.each([
  ["steps: 5\nautonmy: yes", /Line 2: `autonmy` is not a key.*Did you mean `autonomy`/],
  ["autonomy: sure", /Line 1: `autonomy` must be plainly `yes` or `no`/],
  ["autonomy: 1", /plainly/],
  ["autonomy: [yes]", /plainly/],
  ["autonomy: no\nautonomy: yes", /Line 2.*twice/],
  ["effects: [read, all]", /Line 1: `effects`/],
  ["depth: 9", /Line 1: `depth`/],
  ["tools: true", /Line 1: `tools`/],
  ["__proto__: {autonomy: true}", /not a key/],
  ["# nothing", /empty/],
])("the file %j is refused, with the reason", (text, reason) => {
  expect(() => readSetup(text)).toThrow(reason);
});
