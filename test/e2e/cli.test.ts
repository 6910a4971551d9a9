import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { cli, launch } from "../../fixtures/reeve-process.ts";
import { spawnReeve } from "../../fixtures/running-reeve.ts";
import { call, createWorld } from "../../fixtures/world.ts";

/** A configured home on which no Reeve runs. */
async function stopped() {
  const world = await createWorld();
  onTestFinished(() => world.close());
  return world;
}

async function json(env, ...args) {
  const { code, output, errors } = await cli(env, [...args, "--json"]);
  expect(errors).toBe("");
  return { exit: code, ...JSON.parse(output) };
}

describe("reeve start", () => {
  test("a second time exits 3 and names the first, which carries on", async () => {
    const reeve = await spawnReeve();
    const { pid } = reeve.process().child;
    expect(await cli(reeve.env, ["start"])).toEqual({
      code: 3,
      output: "",
      errors: expect.stringContaining(`already running on ${reeve.home} (pid ${pid})`),
    });
    expect(await json(reeve.env, "status")).toMatchObject({ exit: 0, running: true, pid });
    await (await reeve.pair("Ana")).ask("hi", "Hello.");
  });

  test.each(["SIGTERM", "SIGINT"])("stops cleanly on %s", async (signal) => {
    const reeve = await spawnReeve();
    await expect.poll(reeve.telegram.isPolled).toBe(true);
    expect(await reeve.process().kill(signal)).toBe(0);
    expect(reeve.process().errors).toBe("");
    const left = ["reeve.pid", "reeve.db-wal"].filter((name) => existsSync(join(reeve.home, name)));
    expect(left).toEqual([]);
  });

  test("carries on when nobody reads its output", async () => {
    const { env, telegram } = await stopped();
    const running = launch(env, "start");
    onTestFinished(() => running.kill());
    running.child.stdout.destroy();
    await expect.poll(telegram.isPolled).toBe(true);
    await expect.poll(async () => (await json(env, "status")).running).toBe(true);
    expect(await running.kill("SIGTERM")).toBe(0);
  });

  test("with a wrong config names the line and the fix, and leaves the file alone", async () => {
    const { env, home, telegram } = await stopped();
    const file = join(home, "config.yaml");
    const wrong = `\ufeff# Mine\r\ntimezon: UTC\r\nchannels: { telegram: { apiUrl: "${telegram.url}" } }\r\n`;
    writeFileSync(file, wrong);
    const { code, output, errors } = await cli(env, ["start"]);
    expect({ code, output }).toEqual({ code: 1, output: "" });
    expect(errors).toMatch(/config\.yaml.*line 2.*timezone/s);
    expect(errors).not.toMatch(/\n\s+at /);
    expect(readFileSync(file, "utf8")).toBe(wrong);
    expect(telegram.calls).toEqual([]);
  });
});

test.each([
  [[], "Usage: reeve"],
  [["strat"], "Did you mean start?"],
  [["status", "--jsno"], "Did you mean --json?"],
  [["pair", "--role", "king"], "owner, member, guest"],
  [["pair", "--name", " "], "It can't be empty."],
  [["ask"], "missing required argument"],
])("reeve %j is wrong usage, and exits 2", async (args, advice) => {
  const { env } = await stopped();
  const errors = expect.stringContaining(advice);
  expect(await cli(env, args)).toEqual({ code: 2, output: "", errors });
});

test("--help and --version exit 0", async () => {
  const { env } = await stopped();
  expect(await cli(env, ["--help"])).toMatchObject({
    code: 0,
    output: expect.stringContaining("pair"),
  });
  expect((await cli(env, ["--version"])).output).toMatch(/^\d+\.\d+\.\d+\n$/);
});

describe("while no Reeve runs", () => {
  test("status says so, and exits 1", async () => {
    const { env } = await stopped();
    const { code, output } = await cli(env, ["status"]);
    expect(code).toBe(1);
    expect(output).toMatch(
      /^Reeve isn't running\. Start it with `reeve start`\.\nModel: .* is ready/,
    );
    expect(await json(env, "status")).toMatchObject({ exit: 1, running: false, people: 0 });
  });

  test("pair prints a code that works once Reeve has started", async () => {
    const reeve = await spawnReeve();
    const ben = reeve.telegram.user({ name: "Benjamin" });
    await reeve.crash(async () => {
      const invitation = await json(reeve.env, "pair", "--role", "member", "--name", "Ben");
      expect(invitation).toMatchObject({ exit: 0, role: "member", name: "Ben" });
      ben.say(invitation.code);
    });
    await expect.poll(() => ben.messages()[0]?.text).toContain("Ben. You're paired as a member");
  });

  test("ask and chat answer by themselves, and open no other channel", async () => {
    const { env, telegram, model } = await stopped();
    expect(await json(env, "ask", "hi")).toEqual({
      exit: 0,
      ok: true,
      kind: "reply",
      text: "Hello.",
    });
    expect(await cli(env, ["chat"], "again\n")).toEqual({
      code: 0,
      output: "Hello.\n",
      errors: "",
    });
    expect(model.requests[1].messages[1].content).toBe("hi");
    expect(telegram.calls).toEqual([]);
  });

  test("ask sets a reminder with no model, and exits 1 at a question about its time", async () => {
    const { env, model } = await stopped();
    const set = await json(env, "ask", "remind me in 20 minutes to call Sam");
    expect(set).toMatchObject({ exit: 0, text: expect.stringContaining("Set reminder #1") });
    const unclear = await cli(env, ["ask", "remind me to call Bo"]);
    expect(unclear).toMatchObject({ code: 1, errors: expect.stringContaining("When?") });
    expect((await json(env, "ask", "tomorrow at 9am")).text).toContain("as your answer");
    expect((await json(env, "ask", "/jobs")).text).toMatch(
      /#2 `call Bo`: reminder, tomorrow at 09:00/,
    );
    expect(model.requests).toEqual([]);
  });

  test("ask exits 1 at a card, which chat can answer later", async () => {
    const { env, model, home } = await stopped();
    const path = `${home}-note.txt`;
    model.answer(({ messages }) =>
      messages.at(-1).role === "user" ? call("file_write", { path, content: "eggs" }) : "Left it.",
    );
    const card = await cli(env, ["ask", "--json", "save", "it"]);
    expect(card.code).toBe(1);
    expect(JSON.parse(card.output)).toMatchObject({ ok: false, kind: "card" });
    const { output } = await cli(env, ["chat"], "/pending\n3\n");
    expect(output).toContain("Left it.\n\n✗ Not done, denied");
    expect(existsSync(path)).toBe(false);
  });

  test("secret set takes its value from the input, and prints and stores none of it", async () => {
    const { env, home, configure, model } = await stopped();
    const value = "marmalade-on-toast-481516";
    const stored = await cli(env, ["secret", "set", "cloud", "--json"], `${value}\r\n`);
    expect(stored).toEqual({ code: 0, output: '{"name":"cloud"}\n', errors: "" });
    const url = `${model.url}/v1`;
    configure({ models: [{ provider: "openai", model: "stand-in", url, key: "secret:cloud" }] });
    await cli(env, ["ask", "hi"]);
    expect(model.hits.at(-1).headers.authorization).toBe(`Bearer ${value}`);
    for (const file of readdirSync(home, { recursive: true, withFileTypes: true })) {
      if (file.isFile())
        expect(readFileSync(join(file.parentPath, file.name), "latin1")).not.toContain(value);
    }
  });
});

test("a problem that the running Reeve finds keeps its words and its exit code", async () => {
  const reeve = await spawnReeve();
  await reeve.pair("Ana");
  expect(await cli(reeve.env, ["pair", "--role", "guest", "--name", "Ana"])).toEqual({
    code: 2,
    output: "",
    errors: expect.stringContaining("Ana is already paired as owner"),
  });
});

test("admin prints its link bare, so that a copy of the line signs in", async () => {
  const reeve = await spawnReeve();
  const [link] = (await cli(reeve.env, ["admin"])).output.split("\n");
  expect(link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/sign-in\?token=[\w-]+$/);
  expect((await fetch(link, { redirect: "manual" })).status).toBe(303);
});

test("audit verify passes while Reeve runs, and names a row that was changed", async () => {
  const reeve = await spawnReeve();
  await reeve.pair("Ana");
  const { code, output } = await cli(reeve.env, ["audit", "verify"]);
  expect(code).toBe(0);
  expect(output).toMatch(/^The audit log is intact: \d+ rows\.\n$/);
  await reeve.process().kill("SIGTERM");

  const database = new Database(join(reeve.home, "reeve.db"));
  database.exec("UPDATE audit SET outcome = 'guest' WHERE id = 2").close();
  expect(await json(reeve.env, "audit", "verify")).toMatchObject({
    exit: 1,
    ok: false,
    brokenAt: 2,
  });
});
