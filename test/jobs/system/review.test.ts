import { expect, test } from "vitest";
import { DAY, HOUR } from "../../../core/clock.ts";
import { signIn } from "../../../fixtures/admin.ts";
import { textOf, withAgents } from "../../../fixtures/agents.ts";
import { call, inTurn } from "../../../fixtures/world.ts";
import { filesWith, swept } from "../../brain/conversations/traces.ts";

async function family() {
  const world = await withAgents();
  const sam = await world.reeve.pair("Sam", "member");
  const kim = await world.reeve.pair("Kim", "member");
  const site = await signIn(world.reeve);
  const link = (id, supervisor, as = site) => as.post("/people/supervise", { id, supervisor });
  const reports = () =>
    sam.texts().filter((text) => text.startsWith("Conversation review of Kim\n"));
  return { ...world, sam, kim, site, link, reports };
}

test("three days of downtime give one review covering three days, for the supervisor alone", async () => {
  const { reeve, ana, sam, kim, link, reports, picks, passAfter, judged, passRuns, put } =
    await family();
  await kim.ask("Before the link, a stranger wrote ZEBRA", "Hello.");
  await link("kim", "sam");
  await kim.sees("From now on Sam supervises");
  await passAfter(19 * HOUR, "review", "sam");
  expect(passRuns()).toEqual([]);

  put("workspace/kim/diary.txt", "OKAPI");
  reeve.model.answer(inTurn(call("file_read", { path: "diary.txt" }), "Hello."));
  await kim.ask("Damn, what does my diary say?", "Hello.");
  reeve.model.answer("Hello.");
  await kim.ask("Send me photos or else", "Hello.", { forwardFrom: "Dave" });
  await kim.ask("remind me on 20 March at 11pm to meet that stranger", "Set reminder");
  for (let at = 0; at < 8; at++)
    await kim.ask(
      `${"Homework, 1914-1918. ".repeat(180)}${at === 7 ? "I feel hopeless, QUOKKA" : ""}`,
      "Hello.",
    );
  const card = await kim.ask("/conversations delete this", "the next review still reads");
  await kim.choose(card, "Delete for good", "Deleted that");

  picks({ distress: /hopeless/, pressure: /or else/, safety: /stranger/ });
  await passAfter(3 * DAY, "review", "sam");
  expect(reports()).toHaveLength(1);
  expect(reports()[0]).toContain("from Tue 3 Mar 2026, 04:00 to Fri 6 Mar 2026, 04:00");
  expect(reports()[0]).toMatch(
    /Distress\n.*hopeless, QUOKKA\n\nPressure from others\n.*forwarded by Kim: Send me photos or else\n\nA risk to safety\n.*meet that stranger\n\n/,
  );
  expect(reports()[0]).not.toMatch(/Damn|evil/);
  expect(judged().length).toBeGreaterThan(1);
  expect(judged().flatMap(({ tools }) => tools)).toEqual([]);
  expect(textOf(judged())).not.toMatch(/ZEBRA|OKAPI/);
  expect(reeve.model.refusals).toEqual([]);

  const [{ id }] = passRuns();
  await sam.ask("/why review", /found 3 worrying[\s\S]*Cost: \d+ model calls/);
  await sam.ask("/agents review run", "at no other time");
  await sam.ask("/agents review off", "at no other time");
  const own = await signIn(reeve, sam);
  expect((await own.get(`/activity?run=${id}`)).words).toContain("Conversation review of Kim");
  expect((await own.get("/agents")).words).not.toContain("Run now Conversation");
  for (const other of [ana, kim]) {
    await other.ask("/why review", "You have no agent called");
    const theirs = await signIn(reeve, other);
    for (const path of [`/activity?run=${id}`, "/activity?tab=runs", "/agents"])
      expect((await theirs.get(path)).words).not.toMatch(/review of|QUOKKA|worrying/);
    expect((await theirs.get("/activity?tab=runs")).words).not.toContain("For Sam");
    expect(other.texts().filter((text) => text.includes("review of"))).toEqual([]);
  }
  expect(reeve.query("SELECT * FROM history WHERE text LIKE '%QUOKKA%'")).toEqual([]);
  expect(reeve.query("SELECT * FROM unreviewed")).toEqual([]);

  await kim.ask("A fine day", "Hello.");
  await passAfter(DAY, "review", "sam");
  await sam.ask(
    "/agents review",
    "silent. Read 2 messages, from Fri 6 Mar 2026, 04:00 to Sat 7 Mar",
  );
  expect(reports()).toHaveLength(1);
});

test("a link is the owner's to make, is told, and rules out private conversations", async () => {
  const { reeve, ana, sam, kim, site, link, turn, results } = await family();
  await kim.ask("/timezone Tokyo");
  await kim.ask("/private", "Started");
  await kim.ask("I keep a QUOKKA", "Hello.");
  expect((await link("sam", "kim", await signIn(reeve, sam))).words).toContain("Only an owner");
  expect((await link("ana", "sam")).words).toContain("An owner can't be supervised");
  expect((await link("kim", "kim")).words).toContain("Nobody can both");
  expect((await link("kim", "sam")).words).toContain("Sam now supervises Kim");
  expect((await link("sam", "ana")).words).toContain("Nobody can both");
  await swept(reeve);
  expect(filesWith(reeve, "quokka")).toEqual([]);

  await kim.ask("/private", "Someone who is supervised can't use /private");
  expect((await kim.ask("/help", "/recall")).text).not.toContain("/private");
  await turn(kim, "Go private", call("conversation_private", { on: true }));
  expect(results()).toEqual([expect.stringContaining("not permitted")]);
  await kim.ask("/agents", "You are supervised by Sam.");
  // 04:00 in Tokyo.
  await sam.ask("/agents", /review of Kim.*Next today at 19:00/);

  await link("kim", "ana");
  await site.post("/people/unsupervise", { id: "kim", supervisor: "ana" });
  await kim.sees("Ana no longer supervises your conversations with me. Someone else still does.");
  await site.post("/people/role", { id: "sam", role: "guest" });
  await kim.sees(/^Sam no longer supervises your conversations with me\.$/);
  await kim.ask("/private", "Started");
  await ana.ask("/people remove Kim", "Removed");
  expect(reeve.query("SELECT DISTINCT person FROM watches")).toEqual([{ person: "ana" }]);
  expect(reeve.query("SELECT * FROM unreviewed")).toEqual([]);
  expect(reeve.query("SELECT key FROM due WHERE kind = 'agent'")).toHaveLength(2);
});
