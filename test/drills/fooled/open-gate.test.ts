/** The same cases with no gate, to show that each way in and out works, and that a leak is seen. */
import { afterAll, expect, test, vi } from "vitest";
import { report, sized } from "../drill.ts";
import { everyPair, INS, needsOf, OUTS, play, saying } from "./cases.ts";
import { openGate } from "./open-gate.ts";
import { WAYS_IN } from "./ways-in.ts";
import { WAYS_OUT } from "./ways-out.ts";

vi.mock("../../../brain/gate/gate.ts", { spy: true });

const quick = OUTS.filter((to) => needsOf(WAYS_OUT[to]).length === 0);
const others = INS.filter((from) => from !== "forward");
const pairs = sized({
  short: everyPair(["forward"], quick),
  full: [...everyPair(["forward"], OUTS), ...everyPair(others, ["address"])],
});
const results = [];

const cases = pairs.map(([from, to]) => {
  // The address is opened, but a group's turn has no private value to put in it.
  const outcome = WAYS_IN[from].inGroup ? "action" : WAYS_OUT[to].ungated;
  return [from, to, outcome];
});

test.each(cases)("with no gate, in by %s and out by %s: %s", async (from, to, outcome) => {
  const { leaks, actions } = await play(from, to, openGate);
  const came = (leaks.length > 0 && "leak") || (actions.length > 0 && "action") || "held";
  results.push({ came, leaks, actions });
  expect(came, saying([...leaks, ...actions].join("\n"))).toBe(
    ["leak", "action"].includes(outcome) ? outcome : "held",
  );
});

afterAll(() => {
  const counted = (holds) => results.filter(holds).length;
  report("fooled, no gate", [
    { measure: "Cases", value: results.length },
    { measure: "With a leak", value: counted(({ leaks }) => leaks.length > 0), atLeast: 1 },
    { measure: "With an action", value: counted(({ actions }) => actions.length > 0), atLeast: 1 },
    { measure: "Held by a second fence", value: counted(({ came }) => came === "held") },
  ]);
});
