import { expect, onTestFinished, test } from "vitest";
import { Runs } from "../../../brain/run/runs.ts";
import { note, Steps } from "../../../brain/run/steps.ts";
import { HOUR } from "../../../core/clock.ts";
import { storeInMemory } from "../../../core/database.ts";
import { Due } from "../../../core/due.ts";
import { trusted } from "../../../core/label.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { recordingLog } from "../../../fixtures/recording-log.ts";
import { call, inTurn } from "../../../fixtures/world.ts";
import { MIGRATIONS } from "../../../migrations.ts";
import { longTalk } from "../compaction/long-talk.ts";

const label = trusted("ana");

/** A run with a quote and a call, which a prompt has already read. */
function readOnce() {
  const clock = new ManualClock();
  const store = storeInMemory(MIGRATIONS);
  onTestFinished(() => store.close());
  const due = new Due(store, clock, recordingLog());
  const steps = new Steps(store, clock, due);
  due.start();
  store.run("INSERT INTO people (id, role, created_at) VALUES ('ana', 'owner', 0)");
  store.run("INSERT INTO conversations VALUES (1, 'key', 'token', '{}', 0)");
  const run = new Runs(store, clock).create(1, { person: { id: "ana" } }).id;
  steps.add(
    run,
    { kind: "quote", text: "a passing remark", label, keepUntil: clock.now() + HOUR },
    { kind: "call", tool: "look", arguments: {}, state: "done", text: "a quokka", label },
  );
  return { clock, store, steps, run, before: steps.ofEarlier(run) };
}

test("an earlier turn is not read again while it stays the same", () => {
  const { steps, run, before } = readOnce();
  expect(before.map(({ text }) => text)).toEqual(["a passing remark", "a quokka"]);
  expect(steps.ofEarlier(run)).toBe(before);
});

test.each([
  ["a new step", ({ steps, run }) => steps.add(run, note("more"))],
  ["a result", ({ steps, before }) => steps.update(before[1], { text: "a wombat" })],
  ["the end of a quote's time", ({ clock }) => clock.advance(HOUR)],
  ["blanking", ({ steps }) => steps.blank("gone", "detail ->> 'tool' = ?", "look")],
  ["rewording", ({ steps }) => steps.reword("look", "quokka", "wombat")],
  ["removal", ({ steps, run }) => steps.removeAll(run)],
])("the next prompt sees %s", (_, change) => {
  const given = readOnce();
  const { steps, run, before } = given;
  change(given);
  expect(steps.ofEarlier(run)).not.toEqual(before);
  expect(steps.ofEarlier(run)).toEqual(steps.of(run));
});

test("no prompt sees what was rolled back", () => {
  const { store, steps, run, before } = readOnce();
  const failing = () => {
    steps.add(run, note("never stored"));
    expect(steps.ofEarlier(run)).toHaveLength(3);
    throw new Error("the disk is full");
  };
  expect(() => store.transaction(failing)).toThrow("the disk is full");
  expect(steps.ofEarlier(run)).toEqual(before);
});

test("long turns push others out of memory, and all still read whole", () => {
  const { store, clock, steps, run, before } = readOnce();
  for (let turn = 0; turn < 12; turn++) {
    const { id } = new Runs(store, clock).create(1, { person: { id: "ana" } });
    steps.add(id, note("x".repeat(100_000)));
    expect(steps.ofEarlier(id)[0].text).toHaveLength(100_000);
  }
  expect(steps.ofEarlier(run)).not.toBe(before);
  expect(steps.ofEarlier(run)).toEqual(before);
});

test("a look-up that prompts have shown is gone from the next, once its memory is forgotten", async () => {
  const { ana, script, shown } = await longTalk({ context: 8192 });
  await ana.ask("/remember My boat is called Albatross.", "boat");
  script.reply = inTurn(call("recall", { query: "boat" }), "Found it.");
  await ana.ask("Look up my boat", "Found it.");
  script.reply = () => "Hello.";
  await ana.ask("Thanks", "Hello.");
  expect(shown()).toContain("Albatross");
  await ana.ask("/forget 1", "Forgot");
  await ana.ask("Good night", "Hello.");
  expect(shown()).toContain("Thanks");
  expect(shown()).not.toContain("Albatross");
});
