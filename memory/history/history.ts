/** Keeps every line, and keeps the index in step: a line is searchable unless it is barred. */
import { EventEmitter } from "node:events";
import type { Label } from "../../core/label.ts";
import type { Store } from "../../core/store.ts";
import { shorten } from "../../core/words.ts";
import type { Scope } from "../scope.ts";
import type { Index } from "../search/item.ts";
import type { History, HistoryEvents, Line, StoredLine } from "./line.ts";

export const historyTables = `
  CREATE TABLE history (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    conversation TEXT NOT NULL,
    speaker TEXT NOT NULL,
    text TEXT NOT NULL,
    at INTEGER NOT NULL,
    label TEXT NOT NULL,
    barred INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX history_by_conversation ON history (conversation);
  CREATE INDEX history_by_scope ON history (scope, conversation, at);
`;

export const barredLineIndex = "CREATE INDEX history_barred ON history (key) WHERE barred;";

const OPENING = 80;
const PAGE = 200;

type Row = Omit<StoredLine, "label" | "barred"> & { label: string; barred: number };

export class StoredHistory extends EventEmitter<HistoryEvents> implements History {
  constructor(
    private readonly store: Store,
    private readonly index: Index,
  ) {
    super();
  }

  add(line: Line): void {
    this.store.transaction(() => {
      const number = this.insert({ ...line, barred: false });
      if (number === undefined) return;
      this.makeSearchable(line);
      this.emit("added", { ...line, number, barred: false });
    });
  }

  /** Neither indexes nor announces it. Returns its number, or nothing if it was here already. */
  insert(line: Omit<StoredLine, "number">): number | undefined {
    const { key, scope, conversation, speaker, text, at, label, barred } = line;
    if (this.store.get("SELECT 1 FROM history WHERE key = ?", key)) return undefined;
    return this.store.insert(
      "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[key, scope, conversation, speaker, text, at, JSON.stringify(label), Number(barred)],
    );
  }

  makeSearchable({ conversation: thread, speaker: title, ...line }: Line): void {
    this.index.put({ ...line, kind: "message", title, thread });
  }

  scopes(): Scope[] {
    return this.store.all<Row>("SELECT DISTINCT scope FROM history").map((row) => row.scope);
  }

  /** In order, barred ones too. No query stays open between lines. */
  *linesOf(scope: Scope): Iterable<StoredLine> {
    const sql = `SELECT * FROM history WHERE number > ? AND +scope = ? ORDER BY number LIMIT ${PAGE}`;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: Row[] = this.store.all<Row>(sql, after, scope);
      yield* rows.map(lineOf);
      after = rows.at(-1)?.number;
    }
  }

  get(key: string): StoredLine | undefined {
    const row = this.store.get<Row>("SELECT * FROM history WHERE key = ?", key);
    return row && lineOf(row);
  }

  after(conversation: string, number: number, limit: number): StoredLine[] {
    const sql = `SELECT * FROM history WHERE conversation = ? AND number > ? AND NOT barred
      ORDER BY number LIMIT ?`;
    return this.store.all<Row>(sql, conversation, number, limit).map(lineOf);
  }

  barredAmong(keys: readonly string[]): string[] {
    const sql = `SELECT key FROM history INDEXED BY history_barred
      WHERE key IN (SELECT value FROM json_each(?)) AND barred`;
    return this.store.all<Row>(sql, JSON.stringify(keys)).map((row) => row.key);
  }

  bar(keys: readonly string[]): void {
    this.store.transaction(() => {
      for (const key of keys) {
        this.store.run("UPDATE history SET barred = 1 WHERE key = ?", key);
        this.index.remove("message", key);
      }
      this.emit("barred", keys);
    });
  }

  conversations(scope: Scope, limit: number): ReturnType<History["conversations"]> {
    const found = this.store.all<{ conversation: string; lines: number; at: number }>(
      `SELECT conversation, count(*) AS lines, max(at) AS at FROM history WHERE scope = ?
       GROUP BY conversation ORDER BY max(at) DESC, max(number) DESC LIMIT ?`,
      scope,
      limit,
    );
    return found.map((row) => ({
      ...row,
      opening: shorten(this.after(row.conversation, 0, 1)[0]?.text ?? "", OPENING),
    }));
  }

  delete(conversation: string): void {
    this.store.transaction(() => {
      const keys = this.store
        .all<Row>("DELETE FROM history WHERE conversation = ? RETURNING key", conversation)
        .map((row) => row.key);
      for (const key of keys) this.index.remove("message", key);
      this.emit("deleted", conversation, keys);
    });
  }
}

function lineOf(row: Row): StoredLine {
  return { ...row, label: JSON.parse(row.label) as Label, barred: row.barred === 1 };
}
