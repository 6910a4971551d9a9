import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import nightly, { backUpAndThin } from "../../../admin/backup/backup.ts";
import { backupState } from "../../../admin/backup/nightly.ts";
import pushNotes from "../../../admin/backup/notes-remote.ts";
import copyBackups from "../../../admin/backup/second-place.ts";
import { DAY, HOUR } from "../../../core/clock.ts";
import { homeAt } from "../../../core/home.ts";
import { Secrets } from "../../../core/secrets.ts";
import {
  filesIn,
  homeWith,
  NOW,
  orderFor,
  PASSPHRASE,
  put,
  restoreInto,
} from "../../../fixtures/backups.ts";
import { withChores } from "../../../fixtures/chores.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { recordingLog } from "../../../fixtures/recording-log.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { reading } from "../../../jobs/chores/chore.ts";
import { Versions } from "../../../memory/notes/versions.ts";

function bareRepository() {
  const remote = scratchFolder();
  const git = (...words) => execFileSync("git", ["-C", remote, ...words], { encoding: "utf8" });
  git("init", "--quiet", "--bare");
  return { remote, git };
}

test("the night's backup is encrypted, copied and restorable, and the notes are pushed", async () => {
  const [copyTo, { remote, git }] = [scratchFolder(), bareRepository()];
  const config = { backup: { passphrase: "secret:backup", copyTo, notesRemote: remote } };
  const { reeve, use, choresAfter } = await withChores(["backup", "backup copy", "notes push"], {
    config,
  });
  const home = homeAt(reeve.home);
  const state = (days = 0) =>
    reading(home.database, (store) => backupState(home, store, reeve.clock.now() + days * DAY));
  expect(await state()).toMatchObject({ backups: [], faults: [] });
  await use("note_write", { page: "Birds", text: "A pelican came by." });

  expect(await choresAfter(1)).toEqual([
    expect.stringContaining("There is no secret named backup"),
    expect.stringContaining("Only an encrypted backup is copied"),
    expect.stringMatching(/^Copied the changes in \d wikis? to/),
  ]);
  expect((await state()).faults[0]).toContain("The last backup failed. There is no secret");
  expect(git("grep", "pelican", "ana")).toContain("A pelican came by.");

  new Secrets(home, {}).set("backup", PASSPHRASE);
  expect(await choresAfter(1)).toEqual([
    expect.stringMatching(/^Backed up .* It is encrypted/),
    `Copied 1 backup to ${copyTo}.`,
    `Unchanged: ${remote} has the notes.`,
  ]);
  const name = "reeve-2026-03-04T";
  expect(await state()).toMatchObject({
    backups: [{ name: expect.stringContaining(name), encrypted: true }],
    faults: [],
  });
  expect((await state(5)).faults).toEqual([
    "The latest backup is 5 days old. Take one now with `reeve backup`.",
  ]);
  const other = homeWith();
  await restoreInto(other.root, join(copyTo, readdirSync(copyTo)[0]));
  expect(filesIn(other.notes("ana"))).toEqual(filesIn(home.notes("ana")));
  expect(reeve.logged()).not.toContain(PASSPHRASE);
});

test("the latest days that have a backup are kept, and no other file is touched", async () => {
  const home = homeWith({
    "backups/mine.tar.gz": "",
    "backups/reeve-v1-20250101T000000Z.db": "",
    "backups/.reeve-2026-01-01T030000Z.tar.gz.unfinished": "",
  });
  for (const later of [0, DAY, 40 * DAY, 40 * DAY + HOUR])
    await backUpAndThin(orderFor(home.root, { now: NOW + later, keep: 2 }));
  expect(readdirSync(home.backups)).toEqual([
    "mine.tar.gz",
    "reeve-2026-03-03T090000Z.tar.gz",
    "reeve-2026-04-11T090000Z.tar.gz",
    "reeve-2026-04-11T100000Z.tar.gz",
    "reeve-v1-20250101T000000Z.db",
  ]);
});

test("while a person's folder is missing, each night fails and pushes no backup out, here or in the copy", async () => {
  const [home, vault, to] = [
    homeWith({ "notes/shared/a.md": "" }),
    scratchFolder(),
    scratchFolder(),
  ];
  put(vault, { "mounted/page.md": "in the vault" });
  symlinkSync(join(vault, "mounted"), home.notes("ana"));
  async function night(later) {
    const order = orderFor(home.root, { now: NOW + later, keep: 2, passphrase: PASSPHRASE });
    await nightly(order).finally(() => copyBackups({ from: home.backups, to, keep: 2 }));
  }
  const expectKept = (...times) => {
    const names = times.map((time) => `reeve-2026-03-0${time}.tar.gz.enc`);
    expect([readdirSync(home.backups), readdirSync(to)]).toEqual([names, names]);
  };
  await night(0);
  renameSync(join(vault, "mounted"), join(vault, "away"));
  for (const later of [DAY, 2 * DAY, 2 * DAY + HOUR])
    await expect(night(later)).rejects.toThrow("It lacks notes/ana");
  expectKept("2T090000Z", "3T090000Z.partial", "4T100000Z.partial");
  expect(backupState(home, undefined, NOW + 3 * DAY).faults).toEqual([
    expect.stringContaining("The latest backup is partial"),
  ]);

  rmSync(home.notes("ana"));
  await night(3 * DAY);
  expectKept("2T090000Z", "4T100000Z.partial", "5T090000Z");
});

test("the second place gets what it lacks once its disk is back, and never a plain archive", async () => {
  const [from, to] = [scratchFolder(), join(scratchFolder(), "nas")];
  const [old, plain, second, third] = [
    "1T030000Z.tar.gz.enc",
    "2T030000Z.tar.gz",
    "3T030000Z.tar.gz.enc",
    "4T030000Z.tar.gz.enc",
  ].map((end) => `reeve-2026-03-0${end}`);
  put(from, { [plain]: "plain", [second]: "second", [third]: "third" });
  const copy = () => copyBackups({ from, to, keep: 2 });
  await expect(copy()).rejects.toThrow(`There is no folder ${to}`);
  put(to, { [old]: "old", [second]: "sec" });
  expect(await copy()).toBe(`Copied 2 backups to ${to}.`);
  expect(filesIn(to)).toEqual({ [second]: "second", [third]: "third" });
  expect(await copy()).toMatch(/^Unchanged/);
});

test("a push never overwrites the remote, and says what went wrong", async () => {
  const [notes, { remote, git }] = [scratchFolder(), bareRepository()];
  const versions = new Versions({ clock: new ManualClock(), log: recordingLog() });
  async function begin(text) {
    rmSync(join(notes, "ana"), { recursive: true, force: true });
    put(notes, { "ana/page.md": text });
    versions.commit(join(notes, "ana"), []);
    await versions.settled();
  }
  const push = (to = remote) => pushNotes({ notes, remote: to, env: { PATH: process.env.PATH } });
  mkdirSync(join(notes, "ben", ".git"), { recursive: true });
  await begin("first");
  expect(await push()).toMatch(/^Copied the changes in 1 wiki/);
  await begin("second");
  await expect(push()).rejects.toThrow("Its branch ana has commits that the wiki lacks");
  expect(git("show", "ana:page.md")).toBe("first");
  await expect(push(join(remote, "gone"))).rejects.toThrow(
    "does not appear to be a git repository",
  );
});
