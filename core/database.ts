/** Opens the database and brings its schema up to date. What it cannot use, it leaves as it is. */
import {
  chmodSync,
  existsSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { type Clock, MINUTE, SECOND } from "./clock.ts";
import type { Home } from "./home.ts";
import { codeOf, messageOf, Problem } from "./problem.ts";
import { describeFault, explainStorage } from "./storage-fault.ts";
import { Store } from "./store.ts";

/** SQL scripts. A migration's number is its place in the list, from 1, so only ever append. */
export type Migration = readonly string[];

const BUSY_TIMEOUT = 5 * SECOND;
/** Another process may be in the middle of a backup and a migration. */
const OPENING_TIMEOUT = MINUTE;
/** Reading every page of a larger file would slow each start, so that waits for a migration. */
const ALWAYS_CHECKED_BYTES = 32 * 1024 * 1024;
const CACHE_KIB = 2048;
const BLANKS = new WeakMap<readonly Migration[], Buffer>();

export function openStore(home: Home, migrations: readonly Migration[], clock: Clock): Store {
  let database: Database.Database | undefined;
  try {
    createPrivately(home.database);
    const found = inspect(home, migrations.length);
    chmodSync(home.database, 0o600);
    database = new Database(home.database, { timeout: OPENING_TIMEOUT });
    useWriteAheadLog(database);
    database.pragma("synchronous = FULL");
    // What a person deletes is overwritten, and not merely marked as free.
    database.pragma("secure_delete = ON");
    // Each savepoint would otherwise copy the pages that it changes into a file in /tmp.
    database.pragma("temp_store = MEMORY");
    // The system caches the file too. With the usual 16 MiB, memory would grow along with it.
    database.pragma(`cache_size = -${CACHE_KIB}`);
    // Rebuilding a table with foreign keys on would cascade its deletes. `migrate` checks them.
    database.pragma("foreign_keys = OFF");
    for (const [index, scripts] of migrations.entries()) {
      if (index < found) continue;
      migrate(database, index + 1, scripts, () => {
        if (found > 0) backUp(home, index, clock);
      });
    }
    refuseNewer(home, versionOf(database), migrations.length);
    database.pragma("foreign_keys = ON");
    database.pragma(`busy_timeout = ${BUSY_TIMEOUT}`);
    return new Store(database);
  } catch (error) {
    database?.close();
    throw unopened(home, error);
  }
}

/** An empty store that no disk sees. Copying a migrated one takes a fraction of migrating again. */
export function storeInMemory(migrations: readonly Migration[]): Store {
  if (!BLANKS.has(migrations)) {
    const blank = new Database(":memory:");
    blank.pragma("foreign_keys = OFF");
    for (const [index, scripts] of migrations.entries()) migrate(blank, index + 1, scripts);
    BLANKS.set(migrations, blank.serialize());
    blank.close();
  }
  const database = new Database(BLANKS.get(migrations));
  database.pragma("foreign_keys = ON");
  return new Store(database);
}

/** Checks every page, and writes nothing. There is no store until a start has brought it up to date. */
export function readStore(home: Home, migrations: readonly Migration[]): Store | undefined {
  try {
    // A missing SQLite shows here, before there is any file.
    new Database(":memory:").close();
    if (!existsSync(home.database)) return undefined;
    if (inspect(home, migrations.length, true) < migrations.length) return undefined;
    const database = connectGently(home);
    database.pragma("query_only = ON");
    return new Store(database);
  } catch (error) {
    throw unopened(home, error);
  }
}

function unopened(home: Home, error: unknown): Problem {
  if (error instanceof Problem) return error;
  return new Problem(
    explainStorage(error, home) ??
      `Reeve can't open ${home.database} (${messageOf(error)}). ` +
        "Check that the disk has room and that the file is yours to write.",
  );
}

/** On closing, a connection that may write folds a leftover log into the file. Another leaves one. */
function connectGently(home: Home): Database.Database {
  const readonly = existsSync(`${home.database}-wal`);
  return new Database(home.database, { readonly, timeout: OPENING_TIMEOUT });
}

/** Never opens a file that exists: closing it would drop this process's SQLite locks on it. */
function createPrivately(path: string): void {
  try {
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

/** Returns the schema's version, if the database is sound and not from a later release. */
function inspect(home: Home, latest: number, whole = false): number {
  const database = connectGently(home);
  try {
    const version = versionOf(database);
    refuseNewer(home, version, latest);
    database.prepare("SELECT count(*) FROM sqlite_schema").get();
    const thorough =
      whole || version < latest || statSync(home.database).size <= ALWAYS_CHECKED_BYTES;
    if (thorough && database.pragma("quick_check(1)", { simple: true }) !== "ok") {
      throw new Problem(describeFault("damaged", home));
    }
    return version;
  } finally {
    database.close();
  }
}

/** When two processes switch a new file at once, SQLite fails one of them without waiting. */
function useWriteAheadLog(database: Database.Database): void {
  for (let attempt = 1; ; attempt++) {
    try {
      database.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (codeOf(error) !== "SQLITE_BUSY" || attempt === 5) throw error;
      // Taking the write lock does wait, until the other process has made the switch.
      database.exec("BEGIN IMMEDIATE; ROLLBACK");
    }
  }
}

function migrate(
  database: Database.Database,
  version: number,
  scripts: Migration,
  beforehand = () => {},
): void {
  const apply = database.transaction(() => {
    if (versionOf(database) >= version) return;
    beforehand();
    for (const script of scripts) database.exec(script);
    if (database.prepare("PRAGMA foreign_key_check").get()) {
      throw new Error("a row would refer to one that is missing");
    }
    database.pragma(`user_version = ${version}`);
  });
  try {
    apply.immediate();
  } catch (error) {
    throw new Problem(
      `Reeve couldn't upgrade ${database.name} to version ${version} (${messageOf(error)}), ` +
        "so that step was undone and nothing is lost. Check that the disk has room, then try again.",
    );
  }
}

/** Runs while the migration holds the write lock, so the copy is exactly what gets migrated. */
function backUp(home: Home, version: number, clock: Clock): void {
  const time = new Date(clock.now()).toISOString().replace(/[-:]|\.\d+/g, "");
  const partial = join(home.backups, "unfinished.tmp");
  mkdirSync(home.backups, { recursive: true, mode: 0o700 });
  const reader = new Database(home.database, { readonly: true });
  try {
    writeFileSync(partial, "", { mode: 0o600 });
    reader.pragma("synchronous = FULL");
    reader.prepare("VACUUM INTO ?").run(partial);
    renameSync(partial, join(home.backups, `reeve-v${version}-${time}.db`));
  } finally {
    reader.close();
    rmSync(partial, { force: true });
  }
}

function versionOf(database: Database.Database): number {
  return Number(database.pragma("user_version", { simple: true }));
}

function refuseNewer(home: Home, version: number, latest: number): void {
  if (version <= latest) return;
  throw new Problem(
    `${home.database} was written by a newer Reeve (it is at version ${version}, and this one ` +
      `knows ${latest}). It has not been changed. Upgrade Reeve, or put back a copy from ${home.backups}.`,
  );
}
