import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { Header } from "tar";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { backUp } from "../../../admin/backup/backup.ts";
import { restoreNow } from "../../../admin/cli/backup.ts";
import { Secrets } from "../../../core/secrets.ts";
import {
  filesIn,
  homeWith,
  orderFor,
  PASSPHRASE,
  put,
  restoreInto,
} from "../../../fixtures/backups.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { scratchHome } from "../../../fixtures/scratch-home.ts";
import { emulator, pipes } from "../../../fixtures/terminal.ts";
import { openReeve } from "../../../main.ts";
import { MIGRATIONS } from "../../../migrations.ts";

const FILES = {
  "config.yaml": "# mine\nchannels: { discord: { token: 'secret:discord' } }\n",
  [`workspace/ana/${"long ".repeat(40)}/Résumé 東京.txt`]: "a life",
  "workspace/ana/@empty": "",
  "notes/shared/.git/HEAD": "ref: refs/heads/main",
  "skills/tea/SKILL.md": "Warm the pot.",
};

async function backedUp(more?, home = homeWith(FILES)) {
  const file = join(scratchFolder(), "reeve.tar.gz");
  return { home, file, backup: await backUp(orderFor(home.root, more), file) };
}

const secretIn = (home) => new Secrets(home, {}).resolve("secret:discord");
const textsIn = (root) =>
  Object.fromEntries(
    Object.keys(FILES).map((name) => [name, fs.readFileSync(join(root, name), "utf8")]),
  );

test("a plain backup holds the data and no secret, and a restore sets the old data aside", async () => {
  const home = homeWith({ ...FILES, "logs/reeve.log": "a line" });
  new Secrets(home, {}).set("discord", "the first token");
  fs.utimesSync(join(home.root, "skills/tea/SKILL.md"), 1e9, 1e9);
  const { file, backup } = await backedUp({}, home);
  expect(backup).toMatchObject({ files: 6, encrypted: false, leftOut: [] });
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(gunzipSync(fs.readFileSync(file)).toString("latin1")).not.toMatch(/secrets\.|reeve\.log/);

  put(home.root, { "config.yaml": "broken: [", "workspace/ana/later.txt": "since" });
  const { setAside, todo } = await restoreInto(home.root, file);
  expect(textsIn(home.root)).toEqual(FILES);
  expect(fs.statSync(join(home.root, "skills/tea/SKILL.md")).mtimeMs).toBe(1e12);
  expect(filesIn(home.root)).not.toHaveProperty(["workspace/ana/later.txt"]);
  expect(filesIn(setAside)).toMatchObject({
    "workspace/ana/later.txt": "since",
    "reeve.db": expect.any(String),
  });
  expect([secretIn(home), todo]).toEqual(["the first token", []]);

  expect(await restoreInto(scratchHome().root, file)).toMatchObject({
    setAside: undefined,
    todo: [expect.stringContaining("`reeve secret set discord`")],
  });
});

test("under a passphrase it holds the secrets, and shows nothing", async () => {
  const home = homeWith(FILES);
  new Secrets(home, {}).set("discord", "the first token");
  const { file } = await backedUp({ passphrase: PASSPHRASE }, home);
  expect(() => gunzipSync(fs.readFileSync(file).subarray(54))).toThrow();
  const other = scratchHome();
  await expect(restoreInto(other.root, file, { passphrase: "five herons" })).rejects.toThrow(
    "not the passphrase",
  );
  await restoreInto(other.root, file, { passphrase: PASSPHRASE.normalize("NFD") });
  expect([secretIn(other), textsIn(other.root)]).toEqual(["the first token", FILES]);
});

test("after the passphrase has changed, a restore asks for the earlier one", async () => {
  const { home, file } = await backedUp({ passphrase: PASSPHRASE });
  put(home.root, { "config.yaml": "backup: { passphrase: 'secret:backup' }" });
  new Secrets(home, {}).set("backup", "a later passphrase");
  vi.stubEnv("REEVE_HOME", home.root);
  onTestFinished(() => void vi.unstubAllEnvs());
  const restoreAt = ({ io }) => restoreNow(file, { migrations: MIGRATIONS, io });
  await expect(restoreAt(pipes())).rejects.toThrow(/another passphrase.*--passphrase-stdin/);
  const terminal = emulator();
  terminal.type(`${PASSPHRASE}\r`);
  await restoreAt(terminal);
  expect(terminal.written.error).toContain("another passphrase");
  expect(textsIn(home.root)).toEqual(FILES);
});

test("a person's linked folder is followed, and any other link is left out and named", async () => {
  const [home, vault] = [
    homeWith({ "workspace/ana/a\\..\\b": "odd", "notes/shared/a.md": "" }),
    scratchFolder(),
  ];
  put(vault, { "page.md": "in the vault" });
  fs.symlinkSync(vault, home.notes("ana"));
  fs.symlinkSync(vault, join(home.workspace("ana"), "link"));
  const { file, backup } = await backedUp({}, home);
  expect(backup.leftOut).toEqual(["workspace/ana/a\\..\\b", "workspace/ana/link"]);
  expect(backup.lacks).toEqual([]);
  fs.symlinkSync(vault, home.workspace("ben"));
  expect((await restoreInto(home.root, file)).todo).toEqual([
    expect.stringContaining(`workspace/ben was a link to ${vault}, and the backup has nothing`),
    expect.stringContaining(`notes/ana was a link to ${vault}, and is now a plain copy`),
  ]);
  expect(fs.lstatSync(home.notes("ana")).isDirectory()).toBe(true);
  expect(filesIn(home.notes("ana"))).toEqual(filesIn(vault));
});

test("a backup without the config or a whole folder replaces no other, and its restore says so", async () => {
  const { home, file } = await backedUp();
  const before = fs.readFileSync(file);
  for (const name of ["config.yaml", "skills", "workspace/ana", "workspace/lost+found"]) {
    fs.rmSync(join(home.root, name), { recursive: true, force: true });
    fs.symlinkSync("unmounted", join(home.root, name));
  }
  await expect(backUp(orderFor(home.root), file)).rejects.toThrow(`${file} was not replaced`);
  expect(fs.readFileSync(file).equals(before)).toBe(true);
  const partial = await backedUp({}, home);
  expect(partial.backup.lacks).toEqual(["config.yaml", "skills", "workspace/ana"]);
  expect((await restoreInto(scratchHome().root, partial.file)).todo).toEqual([
    expect.stringContaining("lacks config.yaml, skills, workspace/ana"),
  ]);
});

test("files that change while it is taken are copied again, with the database", async () => {
  const home = homeWith({ "workspace/ana/a": "before", "workspace/ana/b/c": "before" });
  const write = fs.writeFileSync;
  // The first thing that it writes by itself is the file for the database's copy.
  const spy = vi.spyOn(fs, "writeFileSync").mockImplementationOnce((...given) => {
    fs.rmSync(join(home.workspace("ana"), "b"), { recursive: true });
    for (const name of ["a", "b"]) write(join(home.workspace("ana"), name), "after");
    write(...given);
  });
  onTestFinished(() => spy.mockRestore());
  const other = scratchHome();
  await restoreInto(other.root, (await backedUp({}, home)).file);
  expect(filesIn(other.workspace("ana"))).toEqual({ a: "after", b: "after" });
});

test("a backup is refused where it would do harm, and a failed one replaces nothing", async () => {
  const { home, file } = await backedUp();
  const to = (path, more?) => expect(backUp(orderFor(home.root, more), path)).rejects;
  await to(home.database).toThrow("is not a backup that a new one could replace");
  await to(home.root).toThrow("is not a backup");
  await to(join(home.workspace("ana"), "all.tgz")).toThrow("tools can read that folder");
  await to(join(home.root, "nowhere", "all.tgz")).toThrow("There is no folder");
  await to(file, { passphrase: "short" }).toThrow("at least 8");
  await to(file, { root: scratchFolder() }).toThrow("nothing to back up");
  await backUp(orderFor(home.root), file);
  const before = filesIn(join(file, ".."));
  put(home.root, { "secrets.enc": randomBytes(64), "secrets.key": randomBytes(32) });
  await to(file, { passphrase: PASSPHRASE }).toThrow("failed its trial restore");
  fs.writeFileSync(home.database, fs.readFileSync(home.database).fill(7, 4096, 60_000));
  await to(file).toThrow("reeve.db is damaged");
  expect(filesIn(join(file, ".."))).toEqual(before);
});

describe("a restore touches nothing when the archive", () => {
  const repacked = (change) => (bytes) => gzipSync(change(gunzipSync(bytes)));
  const replaced = (old, now) =>
    repacked((tar) => Buffer.from(tar.toString("latin1").replace(old, now), "latin1"));
  const flipped = (at) => (bytes) =>
    bytes.fill(
      bytes.at(at) ^ 1,
      (bytes.length + at) % bytes.length,
      ((bytes.length + at) % bytes.length) + 1,
    );
  /** Adds an empty entry after the manifest, which takes two blocks. */
  const adding = (entry) =>
    repacked((tar) => {
      const block = Buffer.alloc(512);
      new Header({ type: "File", size: 0, mode: 0o644, ...entry }).encode(block);
      return Buffer.concat([tar.subarray(0, 1024), block, tar.subarray(1024)]);
    });
  const sound = new Map();
  const STRAY = "is a link or lies outside";

  test.for([
    ["is empty", () => "", "is not a backup"],
    ["is some other archive", () => gzipSync("words"), "is not a backup"],
    ["was unzipped", gunzipSync, "neither unpacked nor packed again"],
    ["is cut short", (bytes) => bytes.subarray(0, -1), "is damaged"],
    ["has a bit flipped", flipped(-3000), "is damaged"],
    ["has a name garbled", (bytes) => flipped(-6)(adding({ path: "otes/a" })(bytes)), "is damaged"],
    ["fails its checksum alone", flipped(-6), "is damaged"],
    ["lacks a file", replaced('"files":6', '"files":7'), "doesn't hold the files"],
    ["holds a damaged database", replaced(/CREATE TABLE due/g, "CREATE TABLE ((("), "its database"],
    ["is of a later format", replaced('"format":1', '"format":2'), "newer Reeve"],
    ["climbs out", adding({ path: "notes/../../escaped" }), STRAY],
    ["climbs out on Windows", adding({ path: "notes\\..\\..\\escaped" }), STRAY],
    ["names a whole path", (bytes, root) => adding({ path: join(root, "escaped") })(bytes), STRAY],
    ["holds a link", adding({ path: "notes/ana", type: "SymbolicLink", linkpath: ".." }), STRAY],
    ["holds a hard link", adding({ path: "notes/a", type: "Link", linkpath: "reeve.db" }), STRAY],
    ["holds a log for the database", adding({ path: "reeve.db-wal" }), STRAY],
    ["is sealed and cut short", (bytes) => bytes.subarray(0, -1), "is damaged", PASSPHRASE],
    ["is sealed and has a wrong tag", flipped(-1), "is damaged", PASSPHRASE],
    ["is sealed in a later way", (bytes) => bytes.fill("2", 20, 21), "newer Reeve", PASSPHRASE],
  ])("%s", async ([, spoil, words, passphrase]) => {
    if (!sound.has(passphrase))
      sound.set(passphrase, fs.readFileSync((await backedUp({ passphrase })).file));
    const [home, file] = [homeWith(FILES), join(scratchFolder(), "reeve.tar.gz")];
    fs.writeFileSync(file, spoil(Buffer.from(sound.get(passphrase)), home.root));
    const before = filesIn(home.root);
    await expect(restoreInto(home.root, file)).rejects.toThrow(
      new RegExp(`${words}.*Nothing has been changed`),
    );
    expect(filesIn(home.root)).toEqual(before);
  });
});

test("an older database is upgraded, and a newer one refused", async () => {
  const { home, file } = await backedUp();
  const migrations = [...MIGRATIONS, ["CREATE TABLE later (id INTEGER)"]];
  await restoreInto(home.root, file, { migrations });
  const database = new Database(home.database);
  expect(database.prepare("SELECT * FROM later").all()).toEqual([]);
  database.close();
  await backUp(orderFor(home.root, { migrations }), file);
  await expect(restoreInto(scratchHome().root, file)).rejects.toThrow("made by a newer Reeve");
});

test("a swap that fails is taken back, and one that is cut off keeps Reeve from starting", async () => {
  const { home, file } = await backedUp();
  const before = filesIn(home.root);
  const rename = fs.renameSync;
  let fails = (from) => from.endsWith("backup.tmp/notes");
  const spy = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (fails(from)) throw Object.assign(new Error("busy"), { code: "EBUSY" });
    rename(from, to);
  });
  onTestFinished(() => spy.mockRestore());
  await expect(restoreInto(home.root, file)).rejects.toThrow(/EBUSY.*Nothing has been changed/);
  expect(filesIn(home.root)).toEqual(before);

  fails = (from) => /backup.tmp|before-restore/.test(from);
  await expect(restoreInto(home.root, file)).rejects.not.toThrow("Nothing has been changed");
  const open = () => openReeve({ env: { REEVE_HOME: home.root }, mode: "store" });
  await expect(open()).rejects.toThrow("hasn't finished");
  spy.mockRestore();
  await restoreInto(home.root, file);
  await (await open()).close();
});
