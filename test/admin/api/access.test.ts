import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { markRestored } from "../../../admin/backup/aftermath.ts";
import { DAY } from "../../../core/clock.ts";
import { HIDDEN } from "../../../core/credentials.ts";
import { openStore } from "../../../core/database.ts";
import { homeAt } from "../../../core/home.ts";
import { signIn, visit } from "../../../fixtures/admin.ts";
import { assistant, startApi, user } from "../../../fixtures/api.ts";
import { put } from "../../../fixtures/backups.ts";
import { cli } from "../../../fixtures/reeve-process.ts";
import { shownIn } from "../../../fixtures/world.ts";
import { MIGRATIONS } from "../../../migrations.ts";

test("a bad request gets its status and a clear message, and starts nothing", async () => {
  const { reeve, create, base, token } = await startApi();
  const tools = [{ type: "function", function: { name: "f" } }];
  const picture = (url) => [user([{ type: "image_url", image_url: { url } }])];
  for (const [request, status, words] of [
    [["Hi", {}, { token: "wrong" }], 401, "missing, wrong or revoked"],
    [["Hi", { model: "other" }], 404, 'Ask for "reeve"'],
    [["x".repeat(1024 * 1024)], 413, "over 1 MB"],
    [["Hi", { n: 2 }], 400, "one answer"],
    [["Hi", { tools }], 400, "its own tools"],
    [[[]], 400, "messages"],
    [[" "], 400, "isn't empty"],
    [[[user("Hi"), assistant("Hello")]], 400, "must end with one from the user"],
    [[[user([{ type: "input_audio" }])]], 400, "messages[0].content[0].type"],
    [[picture("file:///a.png")], 400, "base64"],
  ]) {
    const error = await create(...request).catch((thrown) => thrown);
    expect(error).toMatchObject({ status, error: { message: expect.stringContaining(words) } });
  }
  const url = await base();
  const authorization = `Bearer ${token}`;
  for (const [path, options, status, code] of [
    ["/models/other", {}, 404, "model_not_found"],
    ["/embeddings", {}, 404, "unknown_url"],
    ["/chat/completions", {}, 405, "wrong_method"],
    ["/chat/completions", { form: { a: "b" } }, 400, "invalid_json"],
    ["/models", { headers: { host: "rebound.example" } }, 403, "unknown_host"],
    ["/mcp", { method: "POST", headers: { origin: "https://other.example" } }, 403, "cross_site"],
  ]) {
    const headers = { authorization, ...options.headers };
    const answer = await visit(url + path, { ...options, headers });
    expect([answer.status, JSON.parse(answer.markup).error.code]).toEqual([status, code]);
  }
  expect(reeve.query("SELECT * FROM runs")).toEqual([]);
});

test("a token is shown once, and ends with its time, its person, a press or a restore", async () => {
  const { reeve, ana, client, token } = await startApi();
  const bob = await reeve.pair("Bob", "member");
  const opens = async (key) => (await client(key)).models.list().then(() => "open", String);
  const make = async (wanted) => (await reeve.operations().createToken(wanted)).token;

  const made = await cli(reeve.env, ["token", "create", "short", "--days", "1", "--json"]);
  const short = JSON.parse(made.output).token;
  expect(await opens(short)).toBe("open");
  await expect(make({ name: "Short" })).rejects.toThrow("already");
  await expect(make({ name: "a`b" })).rejects.toThrow("Name it");

  const page = await signIn(reeve, bob);
  const [bobs] = /reeveapi_\w+/.exec((await page.post("/tokens/create", { name: "phone" })).words);
  expect((await page.get("/tokens")).words).not.toMatch(/reeveapi_|short/);
  expect((await page.post("/tokens/revoke", { id: 1 })).words).toContain("gone already");
  expect(await opens(bobs)).toBe("open");
  await page.post("/tokens/revoke", { id: 3 });
  expect(await opens(bobs)).toContain("401");
  const second = await make({ name: "phone", person: "Bob" });
  await reeve.operations().removePerson({ name: "Bob" });
  expect(await opens(second)).toContain("401");

  await ana.ask(`Is ${token} right?`, "Hello.");
  expect(shownIn(reeve.model.latest())).toContain(`Is ${HIDDEN} right?`);
  await reeve.delivered();
  reeve.clock.jump(reeve.clock.now() + DAY);
  expect(await opens(short)).toContain("has expired");
  expect(await reeve.operations().tokens()).toMatchObject([
    { name: "editor", person: "Ana", expired: false },
    { name: "short", expired: true },
  ]);

  await reeve.restart(() => {
    expect(readFileSync(join(reeve.home, "reeve.db"), "latin1")).not.toContain(token);
    const store = openStore(homeAt(reeve.home), MIGRATIONS, reeve.clock);
    markRestored(store, { root: reeve.home, takenAt: "2026-03-02" }, reeve.home, reeve.clock.now());
    store.close();
  });
  expect(await opens(token)).toContain("The API is off");
});

test("an MCP client reads its person's own things, and nothing that is local only", async () => {
  const { reeve, ana, base, token } = await startApi();
  await reeve.pair("Bob", "member");
  await reeve.pair("Gus", "guest");
  await ana.ask("/remember My boat is called Heron.", "✓");
  await ana.ask("remind me tomorrow at 9 to paint the boat", "✓");
  put(reeve.home, {
    "notes/ana/Mooring.md": "The boat lies at pier 4.",
    "notes/ana/Money/.local-only": "",
    "notes/ana/Money/Loan.md": "The boat loan is 9000.",
    "notes/shared/Rota.md": "Bob washes up.",
  });
  async function connect(key) {
    const client = new Client({ name: "test", version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${key}` } };
    const url = new URL(`${await base()}/mcp`);
    await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
    onTestFinished(() => client.close());
    return {
      tools: async () => (await client.listTools()).tools.map(({ name }) => name),
      read: async (name, args = {}) =>
        (await client.callTool({ name, arguments: args })).content[0].text,
    };
  }
  const as = async (person) =>
    connect((await reeve.operations().createToken({ name: "e", person })).token);
  await expect(connect("wrong")).rejects.toMatchObject({ code: 401 });

  const hers = await connect(token);
  const memories = reeve.query("SELECT * FROM memories");
  await reeve.delivered();
  reeve.clock.advance(1000);
  expect(await hers.tools()).toEqual(["recall", "note_list", "note_read", "job_list", "status"]);
  const pages = await hers.read("note_list");
  const found = await hers.read("recall", { query: "boat" });
  expect(found).toMatch(/Heron[\s\S]*pier 4/);
  expect(pages).toContain("Mooring");
  expect(pages + found).not.toMatch(/Loan|9000/);
  expect(await hers.read("note_read", { page: "Money/Loan" })).toMatch(/^That is local only/);
  expect(await hers.read("note_read", { page: "shared/Rota" })).toMatch(/^<outside.*\nBob washes/);
  expect(await hers.read("job_list")).toContain("paint the boat");
  expect(await hers.read("status")).toContain("Telegram: up");
  expect(await hers.read("remember", { text: "x" })).toContain("not found");
  expect(reeve.query("SELECT * FROM memories")).toEqual(memories);
  expect(reeve.query("SELECT * FROM audit WHERE target = 'MCP token editor'")).toHaveLength(6);

  const his = await as("Bob");
  expect(await his.read("recall", { query: "boat" })).toContain("Nothing found");
  expect(await his.read("note_read", { page: "Mooring" })).toContain("no such page");
  expect(await his.read("job_list", { job: "1" })).toContain("no such reminder");
  expect(await his.read("status")).not.toContain("Telegram");
  expect(await his.read("recall", { query: "#1" })).toContain("Nothing found");
  const guest = await as("Gus");
  expect(await guest.tools()).toEqual(["recall", "status"]);
  expect(await guest.read("recall", { query: "washes" })).toContain("No memory is kept");
});
