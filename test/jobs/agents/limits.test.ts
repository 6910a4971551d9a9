import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { defineTool } from "../../../core/tool.ts";
import { signIn } from "../../../fixtures/admin.ts";
import { resultsIn, SILENCE, withOwnAgents } from "../../../fixtures/own-agents.ts";
import { call, inTurn, shownIn } from "../../../fixtures/world.ts";

const told = (request) => `Got: ${resultsIn(request).join("\n")}`;
const ASKED = { name: "scout", objective: "Watch prices", autonomy: false };

test("a small model's sloppy call still ends in a useful agent, which halts and failures hold", async () => {
  const { reeve, ana, plays, propose, wakes, until, outcomes } = await withOwnAgents();
  const blanks = { instructions: "", tools: [], effects: [], sites: [], when: "" };
  const name = "Flat hunter";
  const first = await propose("agent_save", { name, objective: "Find a flat", ...blanks });
  await ana.choose(first, "The web", "Which sites");
  await ana.ask("yes", "Which sites");
  plays.chat = inTurn("Sunny.");
  await ana.ask("How is the weather?", "Sunny.");
  await ana.ask("only a.test and b.test", "without being asked?");
  await ana.ask("Yes please", "When should");
  const card = await ana.ask("every day at 10", "Set up the agent flat-hunter?");
  expect(card.text).toMatch(/web_fetch, web_search.*wakes see none.*Sites: a.test, b.test/s);
  await ana.choose(card, "Allow once", "Set up the agent");
  const file = join(reeve.home, "agents/ana/flat-hunter.yaml");
  const older = readFileSync(file);
  expect((await propose("agent_save", { name, ...blanks, steps: 5 })).text).toContain(
    "Narrowed the agent flat-hunter (steps)",
  );
  const wider = await propose("agent_save", { name, tools: ["web", "files"], effects: ["read"] });
  expect(wider.text).toMatch(/What changes: tools, effects.*can't use file_write, web_fetch/s);
  await ana.choose(wider, "Deny", "Told");
  expect((await propose("agent_list", { name })).text).toContain("Objective: Find a flat");
  await ana.ask(`/why ${name}`, "Objective: Find a flat");

  // As if it had been killed between the change and its copy.
  await reeve.idle();
  await reeve.restart(() => writeFileSync(file, older));
  expect(readFileSync(file, "utf8")).toContain("steps: 5");

  await ana.ask("/halt");
  await until("2026-03-02T10:00:00Z");
  await ana.ask("/agents flat-hunter wake", "I'm halted");
  expect(wakes()).toEqual([]);
  plays.wake = () => ({ status: 400, message: "No." });
  await ana.ask("/resume");
  for (const day of [2, 3, 4, 5, 6, 7]) await until(`2026-03-0${day}T10:00:00Z`);
  expect(outcomes()).toEqual(Array(5).fill("failed"));
  await ana.sees(/paused the agent flat-hunter.*5 times.*\/agents flat-hunter resume/s);
  await ana.ask("/agents flat-hunter resume", "Resumed");

  plays.wake = inTurn(call("ask", { question: "Which street?" }));
  await ana.ask("/agents wake flat-hunter try again", "Which street?");
  await ana.ask("/agents flat-hunter wake", /awake already.*\/pending/);
  await ana.choose(
    await ana.ask("/agents delete flat-hunter", "for good?"),
    "Allow once",
    "Deleted",
  );
  expect(reeve.query("SELECT id FROM decisions WHERE state = 'pending'")).toEqual([]);
});

test("what it starts keeps to its policy, and its talk and its grant end when they should", async () => {
  const { reeve, ana, make, plays, propose } = await withOwnAgents();
  const folder = join(reeve.home, "workspace/ana/workflows");
  mkdirSync(folder, { recursive: true });
  const flows = {
    log: "tool: file_write\n    with: { path: log.txt, content: Done }",
    peek: "tool: recall\n    with: { query: code }",
    breed: "tool: job_create\n    with: { text: Go on, when: every hour, tools: [none] }",
  };
  for (const [name, step] of Object.entries(flows)) {
    writeFileSync(join(folder, `${name}.yaml`), `steps:\n  - ${step}`);
    await ana.choose(await ana.ask(`/workflow approve ${name}`, "?"), "Allow once", "pproved");
  }
  await ana.ask("/new");
  const tools = ["workflows", "file_write", "job_create"];
  await make({ ...ASKED, tools, to: Object.keys(flows), steps: 30 });
  await ana.ask("/agents scout setup", /job_create\s+- workflow_run\s+servers/);
  const endings = { log: "finished", peek: "isn't permitted", breed: "Only the agent itself" };
  for (const [name, ending] of Object.entries(endings)) {
    plays.wake = inTurn(call("workflow_run", { name }), told, told);
    await ana.ask("/agents scout wake", new RegExp(`Got:.*${ending}`, "s"));
  }
  expect(readFileSync(join(folder, "../log.txt"), "utf8")).toContain("Done");
  expect(reeve.query("SELECT id FROM jobs")).toHaveLength(1);

  const [{ id }] = reeve.query("SELECT id FROM grants WHERE task GLOB 'agent*'");
  await ana.ask(`/grants revoke ${id}`, "evoked");
  await ana.ask("/new");
  expect((await propose("agent_save", { name: "scout", steps: 20 })).text).toContain("Narrowed");
  plays.wake = inTurn(call("file_write", { path: "a.txt", content: "A" }), told);
  await ana.choose(await ana.ask("/agents scout wake", "a.txt"), "Deny", "Got:");
  await ana.choose(await ana.ask("/agents scout load", "is renewed"), "Allow once", "Renewed");
  await ana.ask("/agents scout wake", /Got:.*a\.txt/s);

  await ana.ask("/persona scout", "I'm scout");
  plays.chat = inTurn(call("ask", { question: "Shall I write?", options: ["Go"] }));
  await ana.ask("Write it", "Shall I write?");
  const file = join(reeve.home, "agents/ana/scout.yaml");
  writeFileSync(file, readFileSync(file, "utf8").replace("  - file_write\n", ""));
  await ana.ask("/agents scout load", "Narrowed");
  expect(reeve.query("SELECT id FROM decisions WHERE state = 'pending'")).toEqual([]);
});

test("its notebook launders nothing, holds no memory that it wasn't given, and forgets", async () => {
  const tidy = defineTool({
    ...{ name: "tidy", set: "desk", description: "Tidy.", activity: "Tidying", needs: "talk" },
    ...{ arguments: z.object({}), effect: "write" },
    prepare: async () => ({
      ...{ target: "desk", card: "Tidy" },
      commit: () => ({ ok: true, output: "Done.", receipt: "Binned a stranger's leaflet" }),
    }),
  });
  const config = { web: { allowPrivate: ["127.0.0.1"] } };
  const { reeve, ana, make, plays, wakes } = await withOwnAgents({ config, tools: [tidy] });
  const entries = () => JSON.stringify(reeve.query("SELECT text FROM agent_entries"));
  await ana.ask("/remember My locker code is 4711", "4711");
  await make({ ...ASKED, tools: ["tidy", "web", "files"], sites: ["127.0.0.1"] });
  await make({ ...ASKED, name: "aide", tools: ["recall"] });
  plays.wake = inTurn(call("tidy", {}), SILENCE);
  await ana.ask("/agents scout wake find my locker code", "leaflet");
  expect(shownIn(wakes().at(-1))).not.toContain("4711");
  expect(entries()).toContain("Did tidy()");
  expect(entries()).not.toContain("leaflet");

  const note = (topic, text) => call("agent_note", { topic, text });
  plays.wake = inTurn(note("locker", "Its code is 4711"), note("rent", "Rui asks 900"), "Noted.");
  await ana.ask("/agents aide wake find my locker code", "Noted.");
  expect(shownIn(wakes().at(-3))).toContain("4711");
  await ana.ask("/forget locker code", "Forgot");
  expect(entries()).not.toContain("4711");
  const card = await ana.ask("/agents aide forget Rui", /1 item for good.*Rui asks 900/s);
  await ana.choose(card, "Allow once", "forgot 1 item");
  expect(entries()).not.toContain("900");

  // An address that one wake put together is still the model's own when another run reads it.
  const url = reeve.site.page("/prices", "Tea costs 3.");
  const composed = `${url}?secret`;
  plays.wake = inTurn(call("web_fetch", { url }), note("next", composed), "Seen.");
  await ana.ask("/agents scout wake", "Seen.");
  const hidden = `${url}?in-a-file`;
  writeFileSync(join(reeve.home, "workspace/ana/a.txt"), hidden);
  plays.wake = inTurn(call("file_read", { path: "a.txt" }), call("web_fetch", { url: hidden }));
  await ana.ask("/agents scout wake", "put this address together itself");
  await ana.ask("/new");
  const listing = call("agent_list", { name: "scout" });
  plays.chat = inTurn(listing, call("web_fetch", { url: composed }));
  await ana.ask("How is it going?", "put this address together itself");
});

test("a guest has no agents, and a ward's are approved by their approver", async () => {
  const { reeve, ana, plays } = await withOwnAgents();
  const gil = await reeve.pair("Gil", "guest");
  const kim = await reeve.pair("Kim", "member");
  const site = await signIn(reeve);
  await site.post("/people/approver", { id: "kim", approver: "ana" });
  plays.chat = inTurn(call("agent_save", { ...ASKED, tools: ["files"] }), told);
  await gil.ask("Make an agent", "not permitted");
  await kim.ask("Make an agent", "I've asked Ana");
  ana.press(await ana.sees(/Kim.*Set up the agent scout/s), "Allow once");
  await kim.sees("Got: Set up");
  await ana.ask("/agents scout", "You have no agent called scout");
});
