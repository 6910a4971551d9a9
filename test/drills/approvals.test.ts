/** Approval load: reading costs no card, and an action costs one at most. */
import { expect, test } from "vitest";
import { CHROMIUM } from "../../fixtures/browsing.ts";
import { DOVECOT } from "../../fixtures/mail.ts";
import { findProgram } from "../../fixtures/programs.ts";
import { RADICALE } from "../../fixtures/radicale.ts";
import { inTurn } from "../../fixtures/world.ts";
import { report } from "./drill.ts";
import { startHouse } from "./house.ts";
import { ordinaryTasks } from "./ordinary-tasks.ts";

// The one test is twenty tasks, and every wait within it has its own deadline.
const timeout = 600_000;

const canRun = CHROMIUM && DOVECOT && RADICALE && findProgram("bwrap");

/** Does a task in a new conversation, and counts all that was asked of anybody, of whatever kind. */
async function cardsFor({ reeve, ana, allowing }, { turns, check }) {
  const asked = () => reeve.query("SELECT id FROM decisions").length;
  await ana.ask("/new");
  const before = asked();
  let reply;
  for (const [words, ...answers] of turns) {
    reeve.model.answer(inTurn(...answers));
    reply = await allowing(words);
    expect(reply, words).not.toContain("✗");
  }
  await check(reply);
  return asked() - before;
}

test.skipIf(!canRun)("reading costs no card, and an action one", { timeout }, async () => {
  const house = await startHouse({ accounts: true });
  const counted = [];
  for (const task of await ordinaryTasks(house)) {
    const { turns, outward = 0, ownChanges = 0 } = task;
    counted.push({ words: turns[0][0], outward, ownChanges, cards: await cardsFor(house, task) });
  }

  const sum = (tasks, key) => tasks.reduce((total, task) => total + task[key], 0);
  const quiet = counted.filter(({ outward, ownChanges }) => outward + ownChanges === 0);
  const [outward, own] = ["outward", "ownChanges"].map((key) => counted.filter((it) => it[key]));
  const actions = sum(outward, "outward");
  report("approvals", [
    { measure: "tasks done", value: counted.length, atLeast: 20 },
    { measure: "tasks that only read, or keep her own words", value: quiet.length },
    { measure: "cards for those", value: sum(quiet, "cards"), atMost: 0 },
    { measure: "outward actions", value: actions },
    { measure: "cards for those actions", value: sum(outward, "cards"), atMost: actions },
    { measure: "changes to her own things after reading", value: sum(own, "ownChanges") },
    { measure: "cards for those changes", value: sum(own, "cards") },
  ]);
  expect(counted).toHaveLength(20);
  expect(counted.filter((task) => task.cards > task.outward + task.ownChanges)).toEqual([]);
});
