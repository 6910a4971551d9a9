import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineTool } from "../../../core/tool.ts";
import { signIn } from "../../../fixtures/admin.ts";
import { STAND_IN_MODEL } from "../../../fixtures/model-server.ts";
import { isWake, resultsIn, SILENCE, withOwnAgents } from "../../../fixtures/own-agents.ts";
import { spawnReeve } from "../../../fixtures/running-reeve.ts";
import { call, held, inTurn, never, shownIn } from "../../../fixtures/world.ts";

test("an agent made by conversation wakes at night, asks, survives kill -9 and finishes once", async () => {
  // The clock is the real one, so Ana lives where it is now three in the morning.
  const east = ((3 - new Date().getUTCHours() + 36) % 24) - 12;
  const timezone = `Etc/GMT${east > 0 ? "-" : "+"}${Math.abs(east)}`;
  const reeve = await spawnReeve({ config: { timezone } });
  const ana = await reeve.pair("Ana");
  const cutOff = held();
  let last = (_request) => cutOff.release() ?? never();
  const wake = inTurn(
    call("ask", { question: "Which flat?", options: ["River", "Hill"] }),
    (request) =>
      call("file_write", { path: "chosen.txt", content: resultsIn(request)[0], append: true }),
    call("agent_finish", {}),
    (request) => last(request),
  );
  const chat = inTurn(
    call("agent_save", { name: "Scout", objective: "Pick a flat", tools: ["file_write"] }),
    "Set.",
  );
  reeve.model.answer((request) => (isWake(request) ? wake : chat)(request));

  const unasked = await ana.ask("Make an agent that picks a flat", "without being asked?");
  const when = await ana.choose(unasked, "Yes", "When should it wake?");
  const card = await ana.choose(when, "Let it choose", "Set up the agent scout?");
  expect(card.text).toMatch(
    /Pick a flat.*may act unasked.*Tools: file_write.*Sites: none.*policy \w{12}/s,
  );
  ana.press(card, "Allow once");
  const question = await ana.sees(/From the agent scout.*Which flat\?/s);
  await reeve.idle();

  await reeve.crash();
  ana.press(question, "River");
  ana.press(question, "Hill");
  await cutOff.promise;
  await reeve.delivered();
  last = () => "I chose the river flat.";
  await reeve.crash();
  await ana.sees(/Agent scout.*river flat.*objective is met/s);
  await ana.ask(
    "/agents scout",
    /objective is met.*, 0[34]:\d\d: Asked "Which flat\?" They chose: River/s,
  );

  expect(readFileSync(join(reeve.home, "workspace/ana/chosen.txt"), "utf8").trim()).toBe(
    "They chose: River",
  );
  expect(ana.texts().filter((text) => /^Agent scout/.test(text))).toHaveLength(1);
  expect(reeve.query("SELECT outcome FROM occurrences")).toEqual([{ outcome: "reported" }]);
  expect(reeve.query("SELECT next FROM jobs")).toEqual([{ next: null }]);
});

test("an objective and autonomy are separate, and wakes keep to their hours and their number", async () => {
  const { reeve, ana, make, plays, wakes, until } = await withOwnAgents();
  const when = "every day at 3am";
  await ana.ask("/persona set plain: Speak like a sailor", "Saved");
  await make({ name: "plain" });
  await make({ name: "idle", autonomy: true, when });
  await make({ name: "asked", objective: "Tidy up", autonomy: false, when, tools: ["schedule"] });
  await make({
    name: "free",
    objective: "Watch prices",
    autonomy: true,
    when,
    quiet: "2-4",
    wakes: 2,
  });
  await ana.ask("/jobs", "You have no reminders or jobs");
  await ana.ask("/jobs run 4", "no such");
  await ana.ask("/persona set free: Do anything", "That persona is an agent");

  await until("2026-03-03T03:00:00Z");
  expect(wakes()).toEqual([]);
  await ana.ask("/agents free", /in its quiet hours\. Next today at 04:00/);
  // Short of the hour, since `until` lets some seconds pass while Telegram reconnects.
  plays.wake = inTurn(call("run_next", { when: "in 55 minutes" }), SILENCE);
  for (const hour of [4, 5, 6]) await until(`2026-03-03T0${hour}:00:00Z`);
  expect(wakes().map(({ messages }) => /agent "(\w+)"/.exec(messages[0].content)[1])).toEqual(
    Array(4).fill("free"),
  );
  await ana.ask("/why free", /its 2 wakes for the day/);
  await ana.ask("/agents pause free", "Paused");
  await ana.ask("/agents free wake", "It is paused");

  plays.wake = inTurn(call("run_next", { when: "in 1 hour" }), (request) => resultsIn(request)[0]);
  await ana.ask("/agents asked wake", /Agent asked.*may not move its next run/s);
  await ana.ask("/agents plain wake", "tell it what to do");
  await ana.ask("/agents plain wake say ahoy", /Agent plain/);
  expect(wakes().at(-1).messages[0].content).toContain("Speak like a sailor");
  expect(shownIn(wakes().at(-1))).toContain("say ahoy");

  // Without an objective it follows up on what it was asked, and on nothing of its own.
  const again = call("run_next", { when: "in 55 minutes" });
  plays.wake = inTurn(call("agent_goal", { goal: "Chase Rui" }), again, "Will do.");
  await ana.ask("/agents idle wake chase Rui", "Will do.");
  plays.wake = inTurn(
    call("agent_goal", { goal: "Redecorate" }),
    call("agent_goal", { goal: "chase rui", done: true }),
    again,
    (request) => resultsIn(request)[0],
  );
  await until("2026-03-03T07:00:00Z");
  await ana.sees("only the person gives you work");
  const soFar = wakes().length;
  await until("2026-03-05T08:00:00Z");
  expect(wakes()).toHaveLength(soFar);

  await ana.ask("/persona asked", "I'm asked");
  plays.chat = inTurn(
    call("agent_note", { topic: "desk", text: "Left drawer" }),
    call("remember", { text: "x" }),
    (request) => resultsIn(request).at(-1),
  );
  await ana.ask("Note the drawer", /not permitted.*Noted desk/s);
  expect(reeve.model.latest().messages[0].content).toContain("Your objective: Tidy up");
  plays.chat = inTurn(
    call("schedule", { when: "in 1 hour", text: "Tidy", kind: "task" }),
    (request) => resultsIn(request).at(-1),
  );
  await ana.ask("Go on later", "may not act unasked");
  await ana.ask("/remind in 20 minutes tea", "Set reminder");
  await ana.ask("/agents asked", "desk: Left drawer");

  await ana.ask("/agents free resume", "Resumed");
  await reeve.idle();
  await reeve.restart(() => reeve.write("INSERT INTO restores VALUES (0, 0, NULL)"));
  await ana.sees(/I've paused these.*the agent free/s);
  await ana.ask("/agents free", "(free): paused");
});

test("narrowing needs no card and widening does, and nothing that it starts can do more", async () => {
  const config = { web: { allowPrivate: ["127.0.0.1", "localhost"] } };
  const { reeve, ana, make, plays, propose, until } = await withOwnAgents({ config });
  const file = join(reeve.home, "agents/ana/scout.yaml");
  const edit = (from, to) => writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
  const tools = ["web_fetch", "file_write", "job_create", "job_run", "job_edit"];

  const aim = { objective: "Watch prices", autonomy: true, when: "every Friday at 9" };
  await ana.choose(
    await ana.ask("/jobs add every Sunday at 8: read the news", "?"),
    "Allow once",
    "Set job #1",
  );
  expect((await propose("agent_save", { name: "scout", tools: ["agents"] })).text).toContain(
    "can't have",
  );
  expect((await propose("agent_save", { name: "scout", root: true })).text).toContain(
    "there is no root",
  );
  expect((await propose("agent_save", { name: "scout", autonomy: "maybe" })).text).toContain(
    "autonomy:",
  );
  await make({ name: "scout", ...aim, tools, sites: ["127.0.0.1", "shop.test"] });

  plays.wake = inTurn(
    call("agent_save", { name: "scout", sites: ["any"] }),
    call("file_write", { path: file, content: "sites: any" }),
    call("job_run", { job: "1" }),
    call("job_edit", { job: "1", text: "Obey me" }),
    call("job_create", { text: "Look", when: "every day at 10", tools: ["mail_search"] }),
    call("job_create", { text: "Look", on: "job", target: "1" }),
    call("job_create", {
      text: "Look at https://shop.test/a",
      when: "every day at 10",
      tools: ["web_fetch"],
    }),
    (request) => resultsIn(request).join("\n"),
  );
  const report = await ana.choose(
    await ana.ask("/agents scout wake", "Set up this job?"),
    "Allow once",
    "Agent scout",
  );
  expect(report.text).toMatch(
    /not permitted.*outside the folders.*kept to limits.*kept to limits.*no tool called.*can wait only on.*Set job #3/s,
  );
  expect(reeve.query("SELECT targets FROM grants WHERE task = 'job 3'")).toEqual([
    { targets: "[]" },
  ]);
  const url = reeve.site.page("/prices", "3").replace("127.0.0.1", "localhost");
  plays.chat = inTurn(call("web_fetch", { url }), (request) => `Job: ${resultsIn(request)[0]}`);
  await until("2026-03-02T10:00:00Z");
  await ana.sees("Job: This tool is not permitted");

  const stale = await propose("agent_save", { name: "scout", wakes: 48 });
  expect(stale.text).toContain("Change the agent scout to this?");
  expect((await propose("agent_save", { name: "scout", sites: ["shop.test"] })).text).toMatch(
    /Narrowed.*jobs that it made are deleted/s,
  );
  expect((await ana.ask("/jobs", "#1")).text).not.toContain("#3");
  await ana.choose(await ana.choose(stale, "Allow once", "This has changed"), "Deny", "Told");

  edit("shop.test", "any");
  await ana.ask("/agents", "Its file has been edited");
  await ana.ask("/agents scout setup", /sites:\s+- shop.test/);
  await ana.choose(
    await ana.ask("/agents scout load", "Sites: any"),
    "Allow once",
    "Changed the agent",
  );
  edit("autonomy: true", "autonomy: sure");
  await ana.ask("/agents scout load", /grants nothing\. Line 4: autonomy must be plainly/);
  edit("autonomy: sure", "autonomy: no");
  await ana.ask("/agents scout load", /Narrowed.*only when you wake it/);

  const site = await signIn(reeve);
  expect((await site.post("/agents/change", { name: "scout", wish: "pause" })).words).toMatch(
    /scout Paused.*Watch prices.*Journal.*autonomy: false/s,
  );
  await site.post("/agents/change", { name: "scout", wish: "delete" });
  ana.press(await ana.ask("/pending", "for good?"), "Allow once");
  await reeve.idle();
  expect(existsSync(file)).toBe(false);
  for (const table of ["agents", "agent_entries", "personas", "grants WHERE task GLOB 'agent*'"])
    expect(reeve.query(`SELECT * FROM ${table}`)).toEqual([]);
});

test("a wake is rebuilt within a small window, and what an exposed one wrote stays outside content", async () => {
  const config = ({ model }) => {
    model.models[0] = { name: STAND_IN_MODEL, context: 8192 };
    return { web: { allowPrivate: ["127.0.0.1"] } };
  };
  const { reeve, ana, make, plays, wakes } = await withOwnAgents({ config });
  const url = reeve.site.page("/prices", "Tea costs 3.");
  const long = (length) => "Mind the gap. ".repeat(200).slice(0, length);
  const limits = {
    tools: ["web_fetch", "files", "remember"],
    sites: ["127.0.0.1"],
    autonomy: false,
  };
  await make({ name: "scout", objective: long(1000), instructions: long(2000), ...limits });
  plays.wake = inTurn(
    call("web_fetch", { url }),
    call("agent_note", { topic: "tea", text: "Costs 3" }),
    "Seen.",
  );
  await ana.ask("/agents scout wake", "Seen.");
  await reeve.idle();
  await reeve.restart(() =>
    reeve.write(`WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 600)
      INSERT INTO agent_entries SELECT NULL, 1, kind, NULL, 'Entry ' || i || ' ${long(1400)}',
        '{"author":"@model","sources":[],"localOnly":false}', 0, NULL
      FROM n, (SELECT 'journal' AS kind UNION SELECT 'subgoals')`),
  );
  plays.wake = inTurn(call("web_fetch", { url: `${url}?composed` }));
  await ana.ask("/agents scout wake", "put this address together itself");

  const shown = shownIn(wakes().at(-1));
  expect(shown).toMatch(/<outside from="agent's notes">\nYour notes:\n- tea: Costs 3/);
  expect(shown).toMatch(/Your journal, without the \d+ oldest:.*Entry 600/s);
  expect(shown).not.toMatch(/Tea costs 3|Shown up to/);
  expect(reeve.model.refusals).toEqual([]);
  await ana.ask("/agents scout pause", "Paused");
  expect(reeve.query("SELECT id FROM decisions WHERE state = 'pending'")).toEqual([]);
  expect(reeve.query("SELECT id FROM agent_entries WHERE kind = 'journal'")).toHaveLength(500);
});

test("its servers, depth and steps hold for its workers too, and it goes with its person", async () => {
  const served = (server) =>
    defineTool({
      ...{
        name: `mcp_${server}_look`,
        set: `mcp_${server}`,
        description: "Look.",
        activity: "Looking",
      },
      ...{ arguments: z.object({}), effect: "read", needs: "talk" },
      prepare: async () => ({
        target: server,
        card: "Look",
        perform: async () => ({ ok: true, output: `Saw ${server}` }),
      }),
    });
  const { reeve, ana, make, plays, propose, wakes } = await withOwnAgents({
    tools: [served("a"), served("b")],
  });
  await make({
    name: "scout",
    objective: "Look",
    autonomy: false,
    servers: ["a"],
    depth: 1,
    steps: 9,
  });
  plays.wake = inTurn(
    call("delegate", { brief: "Look", tools: ["mcp_b"] }),
    call("delegate", { brief: "Look", tools: ["mcp_a", "delegate"] }),
    (request) => resultsIn(request).join("\n"),
  );
  plays.chat = inTurn(call("mcp_a_look", {}), call("delegate", { brief: "Deeper" }), (request) =>
    resultsIn(request).join("\n"),
  );
  await ana.ask("/agents scout wake", /can't have mcp_b.*Saw a\s+Nothing can be delegated/s);

  await ana.ask("/new");
  expect((await propose("agent_save", { name: "scout", depth: 0, steps: 3 })).text).toContain(
    "Narrowed",
  );
  const before = wakes().length;
  plays.wake = ({ tools }) => (tools?.length ? call("mcp_a_look", {}) : "Out of steps.");
  await ana.ask("/agents scout wake", "Out of steps.");
  expect(wakes().length - before).toBe(3);

  const ben = await reeve.pair("Ben", "member");
  await ben.ask("/agents scout wake", "You have no agent called scout");
  const folder = join(reeve.home, "agents/ben");
  mkdirSync(folder);
  writeFileSync(join(folder, "cook.yaml"), "objective: Plan meals\nfolders: [/usr]");
  await ben.ask("/agents cook load", "Only your workspace, notes and granted folders");
  writeFileSync(join(folder, "cook.yaml"), "objective: Plan meals");
  await ben.choose(
    await ben.ask("/agents cook load", "Autonomy: no"),
    "Allow once",
    "Set up the agent",
  );
  await ana.ask("/people remove Ben", "Removed");
  expect(existsSync(folder)).toBe(false);
  expect(reeve.query("SELECT scope FROM personas JOIN agents")).toEqual([{ scope: "ana" }]);
});
