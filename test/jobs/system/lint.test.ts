import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY } from "../../../core/clock.ts";
import { textOf, withAgents } from "../../../fixtures/agents.ts";
import { spawnReeve } from "../../../fixtures/running-reeve.ts";
import { never } from "../../../fixtures/world.ts";
import { limitedBy, RULES } from "../../../jobs/chores/retention.ts";

const WEEK = 7 * DAY;

test("the private lint tells each problem once, edits nothing, and reads nothing twice", async () => {
  const { reeve, ana, put, read, picks, passAfter, judged, passRuns } = await withAgents({
    cloud: true,
  });
  await passAfter(WEEK, "lint");
  expect([passRuns(), ana.texts()]).toEqual([[], []]);

  for (const text of [
    "I live in Lisbon",
    "I live in Porto",
    "The dentist is on 12 March",
    "My flight is on 20 March",
  ])
    await ana.ask(`/remember ${text}`, "Remembered");
  const trip = "Hotel: TBC\n\nSee [[Packing]] and [[Visa]].\n";
  put("notes/ana/Trip.md", trip);
  put("notes/ana/Packing.md", "Socks");
  put("notes/ana/Health/.local-only", "");
  put("notes/ana/Health/Clinic.md", "I live in QUOKKA ward");
  const memories = reeve.query("SELECT * FROM wordings");
  picks({ contradiction: /Lisbon[\s\S]*Porto|Porto[\s\S]*Lisbon/ });
  await passAfter(WEEK, "lint");
  const report = (await ana.sees("Private memory lint")).text.split("\n").slice(2, -2);
  expect(report).toEqual([
    expect.stringMatching(/Memory \d and memory \d seem to contradict each other: I live in/),
    expect.stringContaining("Memory 3 has a date that has passed (Thu 12 Mar 2026): The dentist"),
    expect.stringContaining("The note Trip has a question that was never confirmed: Hotel: TBC"),
    expect.stringContaining("The note Trip links to a page that doesn't exist: Visa"),
    expect.stringContaining("The note Health/Clinic has no link"),
  ]);
  expect([read("notes/ana/Trip.md"), reeve.query("SELECT * FROM wordings")]).toEqual([
    trip,
    memories,
  ]);
  expect(textOf(reeve.model.requests)).not.toContain("QUOKKA");

  const asked = judged().length;
  await passAfter(WEEK, "lint");
  expect(ana.texts().at(-1)).toMatch(
    /^Private memory lint\n\n.*Memory 4 has a date.*\n\nI changed nothing/,
  );
  const before = [ana.texts(), passRuns()];
  await passAfter(WEEK, "lint");
  expect([ana.texts(), passRuns()]).toEqual(before);
  await ana.ask("/agents lint run", /contradict[\s\S]*Memory 3[\s\S]*Memory 4/);
  expect(judged()).toHaveLength(asked);

  const rule = RULES.find(({ table }) => table === "passes");
  const spent = reeve.query(
    limitedBy(rule, "SELECT id FROM passes WHERE TRUE"),
    reeve.clock.now() + DAY,
  );
  expect(spent).toEqual([{ id: 1 }, { id: 2 }]);
});

test("the shared lint names private business without repeating it, to the owner and to a member who asks", async () => {
  const { reeve, ana, put, picks, passAfter } = await withAgents();
  const ben = await reeve.pair("Ben", "member");
  await ben.ask("/remember My own OKAPI is TBC", "Remembered");
  put("notes/shared/Week.md", "Ben starts QUOKKA therapy, date TBC");
  put("notes/shared/Bank.md", "The PIN is 4711");
  picks({ health: /therapy/ });
  await passAfter(WEEK, "shared-lint");
  const { text } = await ana.sees("Shared memory lint");
  expect(text).toMatch(
    /shared\/Bank seems to hold a password.*\n.*shared\/Week seems to hold private business about health/,
  );
  expect(ana.texts().join()).not.toMatch(/QUOKKA|therapy|4711|OKAPI|evil/);
  expect(ben.texts().join()).not.toContain("Shared memory lint");
  await ben.ask("/agents shared-lint run", "is off");
  await ben.ask("/agents shared lint on", "every week");
  await ben.ask("/agents shared-lint run", "about health");

  const chores = Array.from({ length: 305 }, (_, at) => `# Chore${at}\n\nSweep${at}`);
  put("notes/shared/Chores.md", chores.join("\n\n"));
  await ben.ask("/agents shared-lint run", "has yet to read 5 memories and passages");
  await ben.ask("/agents shared-lint", /Checked 3 .* has yet to read 5/);
});

test("a pass that is killed while the model thinks is taken up again, and reports once", async () => {
  const reeve = await spawnReeve();
  const ana = await reeve.pair("Ana");
  mkdirSync(join(reeve.home, "notes/shared"), { recursive: true });
  writeFileSync(join(reeve.home, "notes/shared/Week.md"), "Ben starts therapy");
  reeve.model.answer(never);
  await ana.ask("/agents shared-lint run", "is running");
  await expect.poll(() => reeve.model.requests).toHaveLength(1);
  await reeve.delivered();
  await reeve.crash(() => reeve.model.answer('{"picks":[{"item":1,"kind":"health"}]}'));
  await ana.sees("about health");
  await reeve.idle();
  expect(ana.texts().filter((text) => text.includes("about health"))).toHaveLength(1);
  expect(reeve.query("SELECT outcome FROM passes")).toEqual([{ outcome: "reported" }]);
});
