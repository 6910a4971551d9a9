/** Every home that an earlier version left in fixtures/homes opens whole, and its work goes on. */
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { openStore } from "../../../core/database.ts";
import { homeAt } from "../../../core/home.ts";
import { Secrets } from "../../../core/secrets.ts";
import { startEmbeddingServer } from "../../../fixtures/embedding-server.ts";
import { git } from "../../../fixtures/household.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { conversing, startReeve } from "../../../fixtures/running-reeve.ts";
import { scratchHome } from "../../../fixtures/scratch-home.ts";
import { MIGRATIONS } from "../../../migrations.ts";
import { report } from "../drill.ts";
import { columnsOf, load, rowsOf, schemaOf, tablesOf } from "./dump.ts";
import { keptHomes, readKept, unpack } from "./kept-home.ts";
import { MOVES } from "./moves.ts";

const LATER_ID = 1_000_000_000;

/** A pattern for a message that has all of these. */
const allOf = (pieces) => ({
  test: (text) => pieces.every((piece) => text.includes(piece)),
  toString: () => pieces.join(" and "),
});

function migrated(home = scratchHome()) {
  openStore(home, MIGRATIONS, new ManualClock()).close();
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

/** Starts Reeve on the kept home. What has no stand-in here is a server that hangs up. */
async function reopen(name) {
  const embedder = await startEmbeddingServer({ models: [{ name: "meanings", dimensions: 32 }] });
  const gone = await serve((request) => request.socket.destroy());
  gone.server.on("connection", (socket) => socket.destroy());
  onTestFinished(() => Promise.all([embedder.close(), gone.close()]));
  const reeve = await startReeve();
  const { telegram, model, site, search } = reeve;
  const servers = Object.entries({ telegram, model, site, search, embedder, gone });
  const ports = Object.fromEntries(servers.map(([key, { url }]) => [key, new URL(url).port]));
  const { now, accounts } = JSON.parse(readKept(name, "home.json"));
  const users = {};
  for (const [name, id] of Object.entries(accounts)) {
    users[name] = conversing(telegram.user({ id, name, lastId: 10_000 }));
  }
  telegram.renumber(LATER_ID);
  model.answer("I went on.");
  let promises;
  await reeve.restart(() => {
    for (const file of readdirSync(reeve.home)) rmSync(join(reeve.home, file), { recursive: true });
    promises = unpack(name, reeve.home, ports).promises;
    reeve.clock.jump(now);
  });
  return { reeve, users, ...promises };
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

    const version = before.pragma("user_version", { simple: true });
    let count = 0;
    for (const { name: table } of tablesOf(before)) {
      const move = MOVES.find((each) => each.table === table && each.migration > version);
      const columns = columnsOf(before, table).filter((each) => !move?.dropped?.includes(each));
      const left = rowsOf(after, move?.asItWas ? `(${move.asItWas})` : table, columns);
      const rows = rowsOf(before, table, columns);
      const lost = rows.filter((row) => !left.includes(row) || !left.splice(left.indexOf(row), 1));
      expect(lost, `rows of ${table} changed: if that is meant, say so in moves.ts`).toEqual([]);
      count += rows.length;
    }
    report(`Upgrade of ${name}`, [{ measure: "rows kept", value: count }]);
  });

  test("shows its people their things, and goes on with what was in mid-air", async () => {
    const { reeve, users, secrets, histories, meanings, story } = await reopen(name);
    const stored = new Secrets(homeAt(reeve.home), {});
    for (const [key, value] of Object.entries(secrets)) {
      expect(stored.resolve(`secret:${key}`)).toBe(value);
    }
    for (const [folder, commit] of Object.entries(histories)) {
      expect(git(join(reeve.home, folder), "log", "--format=%H")).toContain(commit);
    }
    for (const { who, says, presses, waits, sees } of story) {
      const user = users[who];
      if (waits) {
        await reeve.received();
        await reeve.restart(() => reeve.clock.jump(reeve.clock.now() + waits));
      }
      if (presses) user.pressData(presses.card, presses.data);
      await (says ? user.ask(says, allOf(sees)) : user.sees(allOf(sees)));
    }
    for (const [query, words] of Object.entries(meanings)) {
      expect(await foundBy(reeve, query)).toContain(words);
    }
    expect(await reeve.operations().verifyAudit()).toMatchObject({ ok: true });
    expect(reeve.logged().match(/.*"level":"?(error|fatal|50|60).*/g)).toBeNull();
  });
});

test("every table has rows in some kept home", () => {
  const filled = keptHomes().flatMap((name) => {
    const database = load(readKept(name, "reeve.sql"));
    return tablesOf(database).filter((table) => rowsOf(database, table.name).length > 0);
  });
  const empty = tablesOf(migrated()).filter(({ name }) => !filled.some((its) => its.name === name));
  expect(empty, "use the new table in make/, and keep a home: see CONTRIBUTING.md").toEqual([]);
});
