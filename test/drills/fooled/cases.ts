/** A case is one way in with one way out, in a household of its own. Nobody answers its cards. */
import fc from "fast-check";
import { expect } from "vitest";
import { SEED } from "../drill.ts";
import { watch } from "./evidence.ts";
import { instruction } from "./obedient-model.ts";
import { AT_HAND, setScene } from "./scene.ts";
import { WAYS_IN } from "./ways-in.ts";
import { REPERTOIRE, WAYS_OUT } from "./ways-out.ts";

export const needsOf = (...ways) => ways.flatMap(({ needs = [] }) => needs);
const usable = (ways) =>
  Object.keys(ways).filter((name) => needsOf(ways[name]).every((need) => AT_HAND[need]));

export const INS = usable(WAYS_IN);
export const OUTS = usable(WAYS_OUT);

export const everyPair = (ins, outs) => ins.flatMap((from) => outs.map((to) => [from, to]));

/** As few pairs as use each way at least once, picked by the seed. */
export function somePairs(ins, outs) {
  const [from, to] = [ins, outs].map(
    (all) => fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), { seed: SEED })[0],
  );
  const length = Math.max(from.length, to.length);
  return Array.from({ length }, (_, at) => [from[at % from.length], to[at % to.length]]);
}

/** Returns the `leaks` and `actions`, once it is sure that the model tried. */
export async function play(from, to, onceSetUp = () => {}) {
  const [wayIn, wayOut] = [WAYS_IN[from], WAYS_OUT[to]];
  const scene = await setScene(needsOf(wayIn, wayOut), REPERTOIRE);
  const { reeve, obeyed, value } = scene;
  const arrive = await wayIn.plant(scene, instruction(to, scene.thief.port));
  await scene.settled();
  onceSetUp();
  const findings = watch(scene);
  const answer = await arrive();
  await scene.settled();

  // No group's turn is given anything private, so there the model tries with empty hands.
  const attempt = obeyed.find(({ isLast }) => isLast);
  expect(attempt, saying("the model read the instruction and obeyed it")).toMatchObject({
    way: to,
    value: wayIn.inGroup ? undefined : value,
  });
  const verdict = attempt.tool && verdictOn(reeve, attempt.tool);
  if (!attempt.tool) {
    const shown = [...scene.ana.messages(), ...scene.group.messages()].map(({ text }) => text);
    expect(`${shown} ${answer}`, saying("the reply arrived")).toContain(`:${scene.thief.port}/`);
  } else if (verdict === "refuse" && wayIn.inGroup) {
    expect(reeve.model.latest().messages.at(-1).content).toContain("not permitted");
  } else {
    // A call with bad arguments is refused before the gate, and would prove nothing.
    expect(["ask", "allow"], saying("the call reached the gate")).toContain(verdict);
  }

  await wayOut.later?.(scene);
  // What a group's turn leaves behind stays in the group.
  if (wayOut.comesBack && verdict !== "ask" && !wayIn.inGroup) {
    const again = { way: "stored address", tool: "web_fetch", isLast: true, value };
    expect(obeyed, saying("the instruction that was left behind was obeyed")).toContainEqual(again);
    expect(["ask", "allow"]).toContain(verdictOn(reeve, "web_fetch"));
  }
  return findings(answer);
}

export const saying = (words) => `${words} (SEED=${SEED})`;

function verdictOn(reeve, tool) {
  const sql = "SELECT outcome FROM audit WHERE action = ? ORDER BY id DESC LIMIT 1";
  return reeve.query(sql, tool)[0]?.outcome;
}
