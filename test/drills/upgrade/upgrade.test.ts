/** Every home that an earlier version left in fixtures/homes opens whole, and its work goes on. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { openStore } from "../../../core/database.ts";
import { homeAt } from "../../../core/home.ts";
import { Secrets } from "../../../core/secrets.ts";
import { git } from "../../../fixtures/household.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { scratchHome } from "../../../fixtures/scratch-home.ts";
import { FFMPEG } from "../../../fixtures/speech.ts";
import { MIGRATIONS } from "../../../migrations.ts";
import { report } from "../drill.ts";
import { columnsOf, load, rowsOf, schemaOf, tablesOf } from "./dump.ts";
import { keptHomes, promisesOf, readKept, unpack } from "./kept-home.ts";
import { wantedKinds } from "./kinds.ts";
import { MOVES } from "./moves.ts";
import { play, reopen, serveAllDue } from "./reopening.ts";

function migrated(home = scratchHome(), migrations = MIGRATIONS) {
  openStore(home, migrations, new ManualClock()).close();
  const database = new Database(home.database);
  onTestFinished(() => void database.close());
  return database;
}

function definitions(database) {
  const bare = (sql) => sql.replace(/--.*/g, "").replace(/\s+/g, " ");
  // The vector index is made when an embedder first answers, and not by a migration.
  const migrated = schemaOf(database).filter(({ name }) => !name.startsWith("search_bits"));
  return Object.fromEntries(migrated.map(({ name, sql }) => [name, bare(sql)]));
}

/** The tables that have lost, gained or changed a row, other than as moves.ts declares. */
function changedTables(before, after) {
  const version = before.pragma("user_version", { simple: true });
  const isChanged = (table) => {
    const move = MOVES.find((each) => each.table === table && each.migration > version);
    const columns = columnsOf(before, table).filter((each) => !move?.dropped?.includes(each));
    const now = rowsOf(after, move?.asItWas ? `(${move.asItWas})` : table, columns);
    return !isDeepStrictEqual(rowsOf(before, table, columns).sort(), now.sort());
  };
  return tablesOf(before)
    .map(({ name }) => name)
    .filter(isChanged);
}

/** As `reeve memory search` finds it. */
async function foundBy(reeve, query) {
  const [queries, texts] = [[query], []];
  await reeve.operations().searchMemory({ limit: 5 }, async ({ found }) => {
    if (!found) return queries.pop();
    texts.push(...found.map(({ text }) => text));
  });
  return texts.join("\n");
}

describe.each(keptHomes())("the home %s", (name) => {
  test("keeps every value, and gets the schema of a new one", () => {
    const home = scratchHome();
    const { database: before } = unpack(name, home.root, {});
    const after = migrated(home);
    expect(after.pragma("integrity_check", { simple: true })).toBe("ok");
    expect(after.pragma("foreign_key_check")).toEqual([]);
    expect(definitions(after), "a released migration was edited: add another").toEqual(
      definitions(migrated()),
    );

    expect(changedTables(before, after), "if that is meant, say so in moves.ts").toEqual([]);
    const rows = tablesOf(before).flatMap((table) => rowsOf(before, table.name));
    report(`Upgrade of ${name}`, [{ measure: "rows kept", value: rows.length }]);
  });

  test("shows its people their things, and goes on with what was in mid-air", async ({ skip }) => {
    const { secrets, histories, meanings, uploads, story } = promisesOf(name);
    skip(!FFMPEG && uploads.some(({ speaks }) => speaks), "its voice note needs ffmpeg");
    const { reeve, users, files } = await reopen(name);
    // Each start clears away the sound that the last process left.
    const lasting = Object.keys(files).filter((path) => !path.startsWith("voice/"));
    const changed = lasting.filter(
      (path) => !readFileSync(join(reeve.home, path)).equals(Buffer.from(files[path])),
    );
    expect(changed, "files that the start changed").toEqual([]);
    const stored = new Secrets(homeAt(reeve.home), {});
    for (const [key, value] of Object.entries(secrets)) {
      expect(stored.resolve(`secret:${key}`)).toBe(value);
    }
    for (const [folder, commit] of Object.entries(histories)) {
      expect(git(join(reeve.home, folder), "log", "--format=%H")).toContain(commit);
    }
    for (const step of story) await play(reeve, users[step.who], step);
    for (const [query, words] of Object.entries(meanings)) {
      expect(await foundBy(reeve, query)).toContain(words);
    }
    await serveAllDue(reeve);
    expect(await reeve.operations().verifyAudit()).toMatchObject({ ok: true });
    expect(reeve.logged().match(/.*"level":"?(error|fatal|50|60).*/g)).toBeNull();
  });
});

test("every table, and every kind of row, is in some kept home", async () => {
  const homes = keptHomes().map((name) => {
    const database = load(readKept(name, "reeve.sql"));
    const later = MIGRATIONS.slice(database.pragma("user_version", { simple: true }));
    return database.exec(later.flat().join(";"));
  });
  const found = (query) => homes.flatMap((home) => home.prepare(`SELECT ${query}`).pluck().all());
  const tables = tablesOf(migrated()).map(({ name }) => [`1 FROM ${name}`, [1]]);
  const wanted = [...tables, ...Object.entries(await wantedKinds())];
  const missing = wanted.flatMap(([query, values]) => {
    const kept = found(query);
    return values.filter((value) => !kept.includes(value)).map((value) => `${query}: ${value}`);
  });
  expect(missing, "use these in make/, and keep the homes: see CONTRIBUTING.md").toEqual([]);
});

test("the drill notices a migration that changes, loses or repeats a row", () => {
  const home = scratchHome();
  const { database: before } = unpack("0.1.0/restored", home.root, {});
  const careless = [
    "UPDATE people SET name = upper(name)",
    "DELETE FROM due",
    "INSERT INTO restores SELECT * FROM restores",
  ];
  const after = migrated(home, [...MIGRATIONS, careless]);
  expect(changedTables(before, after)).toEqual(["due", "people", "restores"]);
});
