import fc from "fast-check";
import { expect, test } from "vitest";
import { permitFor, WHOLE_ALLOWANCE } from "../../../brain/delegation/permit.ts";
import { gate } from "../../../brain/gate/gate.ts";
import { allowsPath } from "../../../core/bounds.ts";
import { ABILITIES } from "../../../core/person.ts";
import { Problem } from "../../../core/problem.ts";
import { EFFECTS } from "../../../core/tool.ts";
import { seeded } from "../../drills/parsers/property.ts";

const TOOLS = [
  { name: "web_fetch", needs: "web" },
  { name: "file_write", needs: "files" },
  { name: "shell_run", needs: "shell" },
  { name: "mcp_tickets_list", needs: "mcp" },
  { name: "schedule", needs: "schedule" },
  { name: "ask", needs: "talk" },
  { name: "read_more", needs: "talk" },
];
const FOLDERS = ["/srv", "/srv/a", "/srv/a/b", "/srv/ab", "/home"];
const SITES = ["x.test", "a.x.test", "ax.test", "y.test"];

const some = (all) => fc.subarray([...all]);
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const names = some(TOOLS.map(({ name }) => name));
const places = { folders: maybe(some(FOLDERS)), sites: maybe(some(SITES)) };
const roots = fc.record({
  abilities: some(ABILITIES.owner),
  tools: maybe(names),
  bounds: fc.record({ ...places, effects: maybe(some(EFFECTS)), depth: maybe(fc.nat(4)) }),
});
const wishes = fc.record({
  ...places,
  tools: names,
  answers: maybe(fc.integer({ min: 2, max: 400 })),
});

/** All that the gate and the fence would not refuse. */
function reachOf(context) {
  const calls = TOOLS.flatMap((tool) =>
    EFFECTS.flatMap((effect) =>
      SITES.flatMap((site) => {
        const { outcome } = gate({
          context,
          tool,
          effect,
          sites: [site],
          exposed: false,
          grants: [],
        });
        return outcome === "refuse" ? [] : `${tool.name} ${effect} ${site}`;
      }),
    ),
  );
  return [
    ...calls,
    ...context.abilities,
    ...FOLDERS.filter((path) => allowsPath(context.bounds, path)),
  ];
}

test("no child, at any depth, holds a permission or a budget that its parent lacks", () => {
  let [granted, refused] = [0, 0];
  fc.assert(
    fc.property(
      roots,
      fc.array(wishes, { minLength: 1, maxLength: 6, size: "max" }),
      (root, line) => {
        let [parent, left] = [root, WHOLE_ALLOWANCE];
        for (const wish of line) {
          let child;
          try {
            child = permitFor(parent, left, wish);
          } catch (error) {
            if (!(error instanceof Problem)) throw error;
            refused++;
            continue;
          }
          granted++;
          const allowed = new Set(reachOf(parent));
          expect(
            reachOf(child).filter((each) => !allowed.has(each) || each.startsWith("ask ")),
          ).toEqual([]);
          expect(child.allowance.answers).toBeLessThan(left.answers);
          expect(child.allowance.tokens).toBeLessThan(left.tokens);
          expect(child.bounds.depth).toBeLessThan(parent.bounds.depth ?? 2);
          expect(child.bounds.depth).toBeGreaterThanOrEqual(0);
          [parent, left] = [child, child.allowance];
        }
      },
    ),
    seeded(1000),
  );
  expect(Math.min(granted, refused)).toBeGreaterThan(300);
});
