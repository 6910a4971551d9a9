import fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkChannel } from "../../../adapters/adapters.ts";
import { nameFor } from "../../../admin/backup/folder.ts";
import { examine } from "../../../admin/doctor/doctor.ts";
import { DAY, HOUR, systemClock } from "../../../core/clock.ts";
import { digestOf } from "../../../core/digest.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { findProgram } from "../../../fixtures/programs.ts";
import { cli } from "../../../fixtures/reeve-process.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { createWorld } from "../../../fixtures/world.ts";
import { openReeve } from "../../../main.ts";
import { MIGRATIONS } from "../../../migrations.ts";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, statfsSync: vi.fn(() => ({ bavail: 2 ** 24, bsize: 4096 })) };
});

/** A home on which Reeve has run once. */
async function stopped(options?) {
  const world = await createWorld(options);
  onTestFinished(world.close);
  const reeve = await openReeve({ env: world.env, mode: "terminal" });
  await reeve.operations.pair();
  await reeve.close();
  const file = (name) => join(world.home, name);
  const write = (sql) => new Database(file("reeve.db")).exec(sql).close();
  return { ...world, file, write };
}

const doctor = (env, clock = systemClock) =>
  examine({ platform: "linux", env, clock, migrations: MIGRATIONS, checkChannel });

const inState = (results, wanted) =>
  results.filter(({ state }) => state === wanted).map(({ check, detail }) => `${check}: ${detail}`);

function contentsOf(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).sort();
  const files = names.filter((name) => fs.statSync(join(folder, name)).isFile());
  return [names, files.map((name) => digestOf(fs.readFileSync(join(folder, name), "base64")))];
}

test("on a sound home it finds nothing, changes nothing and takes no message", async () => {
  const world = await stopped({ channels: ["discord", "slack"] });
  world.telegram.user({ name: "Ana" }).say("hi");
  const before = contentsOf(world.home);
  const results = await doctor(world.env);
  expect(inState(results, "fault")).toEqual([]);
  expect(results.filter(({ state }) => state === "ok").map(({ check }) => check)).toEqual([
    ...["Config", "Secrets", "Database", "Audit log", "Disk", "Clock", "Admin page", "Model"],
    ...["Telegram", "Discord", "Slack", "Web search", "Backups", "Chores"],
    ...(findProgram("bwrap") ? ["Shell"] : []),
    ...(findProgram("chromium") ? ["Browser"] : []),
    ...(findProgram("ffmpeg") && findProgram("espeak-ng") ? ["Documents", "Speech"] : []),
  ]);
  expect(contentsOf(world.home)).toEqual(before);
  expect(world.telegram.callsTo("getUpdates")).toEqual([]);
  expect(world.telegram.unconfirmed()).toBe(1);
  expect(world.model.requests).toEqual([]);
});

test("before the first start it makes no folder", async () => {
  const { env, file } = await stopped();
  const results = await doctor({
    OLLAMA_HOST: env.OLLAMA_HOST,
    HOME: env.HOME,
    REEVE_HOME: file("new"),
  });
  expect(inState(results, "fault")).toEqual([]);
  expect(inState(results, "warning").join()).toMatch(/Not running.*None is set up/);
  expect(fs.existsSync(file("new"))).toBe(false);
});

test("with config, secrets and database all broken it names each fix, and exits 1", async () => {
  const { env, home, file } = await stopped();
  fs.appendFileSync(file("config.yaml"), "modles: []\n");
  fs.writeFileSync(file("secrets.enc"), "nonsense");
  fs.writeFileSync(file("reeve.db"), fs.readFileSync(file("reeve.db")).fill(7, 40_960, 49_152));
  const before = contentsOf(home);
  const [plain, json] = await Promise.all([cli(env, ["doctor"]), cli(env, ["doctor", "--json"])]);
  expect([plain.code, json.code, plain.errors]).toEqual([1, 1, ""]);
  expect(plain.output).toMatch(/^✗ Config: .*line \d+: .*Did you mean "models"\?$/m);
  expect(plain.output).toMatch(/^✗ Secrets: .*`reeve secret set NAME`/m);
  expect(plain.output).toMatch(/^✗ Database: .*is damaged.*`reeve restore FILE`/m);
  expect(plain.output).toMatch(/^- Model: Not checked\. Mend "Config" first\.$/m);
  const { ok, checks } = JSON.parse(json.output);
  expect(ok).toBe(false);
  expect(checks).toContainEqual({
    check: "Disk",
    state: expect.any(String),
    detail: expect.stringContaining(home),
  });
  expect(contentsOf(home)).toEqual(before);
});

describe("it names the one fault, with its fix, when", () => {
  const nightly = "INSERT OR REPLACE INTO chores (name, schedule, next, failures, outcome) VALUES";
  test.each([
    [
      "the token is wrong",
      ({ env }) => (env.TELEGRAM_BOT_TOKEN = "1:wrong"),
      /^Telegram: .*@BotFather/,
    ],
    ["the token is not set", ({ env }) => (env.TELEGRAM_BOT_TOKEN = ""), /^Telegram: .*not set/],
    ["the model's server is off", ({ model }) => model.close(), /^Model: .*`ollama serve`/],
    ["the model is missing", ({ model }) => model.models.pop(), /^Model: .*`ollama pull/],
    [
      "the embedding model is missing",
      ({ configure }) => configure({ embeddings: {} }),
      /^Embeddings: .*`ollama pull nomic-embed-text`/,
    ],
    [
      "the port is taken",
      ({ configure, site }) => configure({ admin: { port: site.port } }),
      /^Admin page: Port \d+ is taken.*`admin.port`/,
    ],
    [
      "the database is from a later release",
      ({ write }) => write("PRAGMA user_version = 999"),
      /^Database: .*Upgrade Reeve/,
    ],
    [
      "a restore was cut off",
      ({ file }) => fs.writeFileSync(file("restore.unfinished"), ""),
      /^Database: .*`reeve restore FILE` again/,
    ],
    [
      "the audit log was edited",
      ({ write }) => write("UPDATE audit SET actor = 'eve'"),
      /^Audit log: .*row 1: the row has been changed/,
    ],
    [
      "the disk is full",
      async () =>
        (await import("node:fs")).statfsSync.mockReturnValueOnce({ bavail: 1, bsize: 4096 }),
      /^Disk: .* is full\. Free some space/,
    ],
    [
      "the latest backup is old",
      ({ file }) => {
        fs.mkdirSync(file("backups"));
        fs.writeFileSync(file(`backups/${nameFor(Date.now() - 5 * DAY, false)}`), "");
      },
      /^Backups: The latest backup is 5 days old.*`reeve backup`/,
    ],
    [
      "the backups' passphrase is missing",
      ({ configure }) => configure({ backup: { passphrase: "secret:vault" } }),
      /^Backups: .*`reeve secret set vault`/,
    ],
    [
      "the backups' passphrase is too short",
      ({ env }) => Object.assign(env, { REEVE_BACKUP_PASSPHRASE: "horse" }),
      /^Backups: .*at least 8 characters/,
    ],
    [
      "the self-check has failed",
      ({ write }) => write(`${nightly} ('self-check', '', 0, 1, 'Do this.')`),
      /^Chores: The self-check failed.*Do this\./,
    ],
    [
      "the service is not running",
      ({ env, home }) => {
        const folder = join(env.HOME, ".config/systemd/user");
        fs.mkdirSync(folder, { recursive: true });
        fs.writeFileSync(join(folder, "reeve.service"), `Environment="REEVE_HOME=${home}"\n`);
      },
      /^Reeve: Installed as a service, and not running/,
    ],
  ])("%s", async (_, spoil, words) => {
    const world = await stopped();
    await spoil(world);
    expect(inState(await doctor(world.env), "fault")).toEqual([expect.stringMatching(words)]);
  });

  test("the clock is wrong, whether or not a service can be asked", async () => {
    const { env, telegram } = await stopped();
    const faultsAt = async (shift) =>
      inState(await doctor(env, new ManualClock(Date.now() + shift)), "fault");
    expect(await faultsAt(3 * HOUR)).toEqual([
      expect.stringMatching(/^Clock: It is 3 hours ahead.*set-ntp/),
    ]);
    await telegram.close();
    expect((await faultsAt(-3 * HOUR))[0]).toMatch(/^Clock: It has gone back 3 hours/);
  });

  test("Reeve is running and doesn't answer", async () => {
    const { env, file } = await stopped();
    const heard = [];
    const silent = createServer((socket) => socket.on("data", (data) => heard.push(data)));
    onTestFinished(() => void silent.close());
    await new Promise((listening) => silent.listen(file("reeve.sock"), listening));
    const clock = new ManualClock(Date.now());
    const results = doctor(env, clock);
    await expect.poll(() => heard).not.toEqual([]);
    clock.advance(10_000);
    expect(inState(await results, "fault")).toEqual([
      expect.stringMatching(/^Reeve: .*no answer in 10 seconds/),
    ]);
  });
});

test("a running Reeve speaks for the variables that this terminal lacks, and carries on", async () => {
  const reeve = await startReeve();
  const ana = await reeve.pair("Ana");
  const env = { ...reeve.env, TELEGRAM_BOT_TOKEN: "" };
  const results = await doctor(env);
  expect(inState(results, "fault")).toEqual([]);
  expect(inState(results, "ok").join("\n")).toMatch(/^Reeve: Running.*Telegram: Connected as @/s);
  await ana.ask("hi", "Hello.");

  reeve.telegram.setWebhook("https://example.com/hook");
  reeve.telegram.expirePoll();
  await expect
    .poll(async () => inState(await doctor(env), "fault").join())
    .toMatch(/^Telegram: .*Reeve a bot of its own/);
});
