/** Puts a backup in place of the home's data. Nothing is touched until all of it has been checked. */
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { systemClock } from "../../core/clock.ts";
import { loadConfig } from "../../core/config.ts";
import { referencesIn } from "../../core/config-schema.ts";
import { type Migration, openStore } from "../../core/database.ts";
import { flushFolder, writeAtomically } from "../../core/disk.ts";
import { type Home, homeAt, RESTORING } from "../../core/home.ts";
import { type Lock, lockHome } from "../../core/lock.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { SecretsFile } from "../../core/secrets-file.ts";
import { entriesOf } from "../../memory/notes/folder.ts";
import { markRestored } from "./aftermath.ts";
import { kindOf } from "./archive.ts";
import { CONFIG, DATABASE, FOLDERS, isWhole, SECRETS } from "./contents.ts";
import { stampOf } from "./folder.ts";
import { explained, inScratch } from "./scratch.ts";
import { tryRestoring } from "./trial.ts";

/** What belongs with the old database, and would mislead the restored one. */
const COMPANIONS = [`${DATABASE}-wal`, `${DATABASE}-shm`, "undo", "outgoing"];

interface Restoring {
  readonly home: Home;
  readonly file: string;
  readonly migrations: readonly Migration[];
  readonly now: number;
  /** Asked only if the archive is encrypted. */
  passphrase(): Promise<string>;
}

export interface Restored {
  readonly takenAt: string;
  readonly files: number;
  /** Where the earlier data is, if there was any. */
  readonly setAside: string | undefined;
  /** Whether they came from the backup. Otherwise those that were here stay. */
  readonly secrets: boolean;
  /** What has to be seen to before Reeve is started. */
  readonly todo: readonly string[];
}

export async function restore(restoring: Restoring): Promise<Restored> {
  const { home, file, migrations, now } = restoring;
  const lock = lockStopped(home);
  try {
    const passphrase = isSealed(file) ? await restoring.passphrase() : undefined;
    return await inScratch(home.root, `${file} couldn't be restored`, async (folder) => {
      const manifest = await tryRestoring({ file, passphrase }, folder, migrations);
      const store = openStore(homeAt(folder), migrations, systemClock);
      try {
        markRestored(store, manifest, home.root, now);
      } finally {
        store.close();
      }
      const secrets = SECRETS.every((name) => fs.existsSync(join(folder, name)));
      const names = [DATABASE, CONFIG, ...FOLDERS, ...(secrets ? SECRETS : [])];
      const gaps = [
        ...describeLack(manifest.lacks),
        ...names
          .flatMap((name) => linksAt(home, name))
          .map((path) => describeLink(home, folder, path)),
      ];
      flush(folder);
      const setAside = swap(home, folder, names, now);
      return {
        takenAt: manifest.takenAt,
        files: manifest.files,
        setAside,
        secrets,
        todo: [...gaps, ...todoIn(home)],
      };
    });
  } catch (error) {
    if (!(error instanceof Problem) || fs.existsSync(join(home.root, RESTORING))) throw error;
    throw new Problem(`${error.message} Nothing has been changed.`, error.exitCode);
  } finally {
    lock.release();
  }
}

function lockStopped(home: Home): Lock {
  try {
    return lockHome(home);
  } catch (error) {
    if (!(error instanceof Problem) || error.exitCode !== 3) throw error;
    throw new Problem(`Reeve is running on ${home.root}. Stop it, then restore.`, 3);
  }
}

function isSealed(file: string): boolean {
  let kind: ReturnType<typeof kindOf>;
  try {
    const found = fs.statSync(file, { throwIfNoEntry: false });
    if (!found) throw new Problem(`There is no file ${file}. Check its name.`);
    kind = found.isFile() ? kindOf(file) : undefined;
  } catch (error) {
    throw explained(`${file} can't be read`, error);
  }
  if (kind) return kind === "sealed";
  throw new Problem(
    `${file} is not a backup, or its beginning is damaged. Give a file that \`reeve backup\` wrote, neither unpacked nor packed again.`,
  );
}

/** After a power cut, a file that was renamed but never flushed could be empty. */
function flush(folder: string): void {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) flush(path);
    else flushFolder(path);
  }
  flushFolder(folder);
}

/** Only renames, and takes them back if one fails. If it is cut off, the mark keeps Reeve from starting. */
function swap(home: Home, folder: string, names: string[], now: number): string | undefined {
  const time = stampOf(now);
  const mark = join(home.root, RESTORING);
  const resumed = fs.existsSync(mark);
  const isIn = (place: string) => (name: string) =>
    fs.lstatSync(join(place, name), { throwIfNoEntry: false });
  const old = [...names, ...COMPANIONS].filter(isIn(home.root));
  // Beside the data and not in backups/, which may lead to another disk.
  const aside = old.length > 0 ? fs.mkdtempSync(join(home.root, `before-restore-${time}-`)) : "";
  const moves = [
    ...old.map((name) => [join(home.root, name), join(aside, name)] as const),
    ...names
      .filter(isIn(folder))
      .map((name) => [join(folder, name), join(home.root, name)] as const),
  ];
  let done = 0;
  try {
    writeAtomically(mark, Buffer.alloc(0));
    for (const [from, to] of moves) {
      fs.renameSync(from, to);
      done++;
    }
  } catch (error) {
    for (const [from, to] of moves.slice(0, done).reverse()) fs.renameSync(to, from);
    if (aside) fs.rmdirSync(aside);
    if (!resumed) fs.rmSync(mark, { force: true });
    throw error;
  }
  if (aside) flushFolder(aside);
  flushFolder(home.root);
  fs.rmSync(mark);
  flushFolder(home.root);
  return aside || undefined;
}

function describeLack(lacks: readonly string[]): string[] {
  if (lacks.length === 0) return [];
  return [
    `This backup lacks ${lacks.join(", ")}, which couldn't be read when it was taken. Bring that back from the earlier data or an older backup.`,
  ];
}

/** The links that a backup follows. The swap sets them aside with the rest. */
function linksAt(home: Home, path: string): string[] {
  const found = fs.lstatSync(join(home.root, path), { throwIfNoEntry: false });
  if (found?.isSymbolicLink()) return [path];
  if (!found?.isDirectory() || !FOLDERS.includes(path)) return [];
  const inside = entriesOf(join(home.root, path)).map(({ name }) => `${path}/${name}`);
  return inside.filter(isWhole).flatMap((each) => linksAt(home, each));
}

function describeLink(home: Home, restored: string, path: string): string {
  const link = join(home.root, path);
  const target = resolve(dirname(link), fs.readlinkSync(link));
  const was = `${link} was a link to ${target}`;
  return fs.existsSync(join(restored, path))
    ? `${was}, and is now a plain copy from the backup. What it led to is untouched. To use that again, move there what you want of the copy, then put the link back in the copy's place.`
    : `${was}, and the backup has nothing in its place. What it led to is untouched. To use that again, put the link back.`;
}

function todoIn(home: Home): string[] {
  try {
    const stored = new SecretsFile(home).read();
    const named = referencesIn(loadConfig(home)).flatMap((each) => each.split("secret:")[1] ?? []);
    return [...new Set(named)]
      .filter((name) => !stored.has(name))
      .map(
        (name) => `The config needs a secret that isn't here. Run \`reeve secret set ${name}\`.`,
      );
  } catch (error) {
    return [messageOf(error)];
  }
}
