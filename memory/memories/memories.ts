/**
 * The stored memories. A memory keeps its number for life and gains a wording with each correction.
 * Only the newest wording is in the index, and only once nobody has to be asked about it.
 */
import { randomUUID } from "node:crypto";
import type { Label } from "../../core/label.ts";
import type { Store, Value } from "../../core/store.ts";
import type { Scope } from "../scope.ts";
import type { Index } from "../search/item.ts";
import type { Fading } from "./fading.ts";
import { onSubjectOf, type Speaker } from "./likeness.ts";
import { type Wording, wordingTables } from "./wordings.ts";

export const memoryTables = `
  CREATE TABLE memories (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    kind TEXT NOT NULL,
    importance INTEGER NOT NULL,
    triggers TEXT NOT NULL,
    used_at INTEGER NOT NULL,
    -- Set while the decision to keep it or not is pending.
    card INTEGER
  ) STRICT;
  CREATE INDEX memories_by_scope ON memories (scope);
  CREATE INDEX memories_triggered ON memories (scope) WHERE triggers <> '[]';
  CREATE INDEX memories_standing ON memories (scope) WHERE importance = 3 OR kind = 'system';
  ${wordingTables}
  -- So that importing an old export again brings none of them back.
  CREATE TABLE forgotten (key TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  CREATE VIEW current_memories AS
    SELECT number, key, scope, kind, importance, triggers, used_at AS usedAt, card, wordings.*
    FROM memories JOIN wordings ON id = (SELECT max(id) FROM wordings WHERE memory = number);
`;

/** A `system` memory is one that its person has pinned. */
export const KINDS = ["fact", "preference", "episode", "procedure", "system"] as const;
export const MAX_LENGTH = 4000;
/** The importance of what belongs in every prompt. The least is 1. */
export const ESSENTIAL = 3;
export const USUAL = 2;

export interface Traits {
  readonly scope: Scope;
  readonly kind: (typeof KINDS)[number];
  readonly importance: number;
  readonly triggers: readonly string[];
}

/** A memory in its newest wording. */
export interface Kept extends Traits, Wording {
  readonly number: number;
  /** Unique across homes. */
  readonly key: string;
  readonly usedAt: number;
  readonly card: number | null;
}

type Row = Omit<Kept, "label" | "triggers"> & { label: string; triggers: string };

const MAX_RELATED = 3;
const IN_SCOPES = "scope IN (SELECT value FROM json_each(?)) AND card IS NULL";

export class Memories {
  constructor(
    private readonly store: Store,
    private readonly index: Index,
    private readonly fading: Fading,
  ) {}

  /** Whatever its scope, so it is not for a number that a person or a model gave. */
  get(number: number): Kept | undefined {
    return this.#select("number = ?", number)[0];
  }

  byKey(key: string): Kept | undefined {
    return this.#select("key = ?", key)[0];
  }

  within(scopes: readonly Scope[], number: number): Kept | undefined {
    return this.#select(`${IN_SCOPES} AND number = ?`, JSON.stringify(scopes), number)[0];
  }

  /** Oldest first. */
  all(scope: Scope): Kept[] {
    return this.#select("scope = ? AND card IS NULL ORDER BY number", scope);
  }

  newest(scopes: readonly Scope[], limit: number, skip = 0): Kept[] {
    const clause = `${IN_SCOPES} ORDER BY number DESC LIMIT ? OFFSET ?`;
    return this.#select(clause, JSON.stringify(scopes), limit, skip);
  }

  count(scopes: readonly Scope[]): number {
    const sql = `SELECT count(*) AS total FROM memories WHERE ${IN_SCOPES}`;
    return this.store.get<{ total: number }>(sql, JSON.stringify(scopes))?.total ?? 0;
  }

  triggered(scopes: readonly Scope[]): Kept[] {
    const clause = `${IN_SCOPES} AND triggers <> '[]' ORDER BY number DESC`;
    return this.#select(clause, JSON.stringify(scopes));
  }

  standing(scope: Scope): Kept[] {
    const clause = "scope = ? AND (importance = 3 OR kind = 'system') AND origin <> 'outside'";
    return this.#select(`${clause} ORDER BY kind <> 'system', origin <> 'stated', at DESC`, scope);
  }

  proposed(scope: Scope): Kept[] {
    return this.#select("scope = ? AND card IS NOT NULL", scope);
  }

  /** Those that say this. The "I" of a shared memory is its author, so the author must agree too. */
  twins({ scope, gist, label }: Pick<Kept, "scope" | "gist" | "label">): Kept[] {
    const clause = `number IN (SELECT memory FROM wordings WHERE gist = ?) AND gist = ?
      AND +scope = ? AND label ->> 'author' = ? AND card IS NULL ORDER BY number DESC`;
    return this.#select(clause, gist, gist, scope, label.author);
  }

  /** Those on the same subject. A link is worked out when it is needed, so it is never stale. */
  related(
    { scope, text, key }: Pick<Kept, "scope" | "text"> & { key?: string },
    own: Speaker,
  ): Kept[] {
    const isRelated = onSubjectOf(text, 1 / 2, own);
    return this.index
      .byWords({ text, scopes: [scope], kinds: ["memory"], limit: 3 * MAX_RELATED })
      .filter((hit) => hit.key !== key && isRelated(hit.text))
      .slice(0, MAX_RELATED)
      .flatMap((hit) => this.byKey(hit.key) ?? []);
  }

  /** It cannot be read until it has a wording. */
  create({ scope, kind, importance, triggers }: Traits, at: number, key?: string): number {
    return this.store.insert(
      `INSERT INTO memories (key, scope, kind, importance, triggers, used_at)
       VALUES (?, ?, ?, ?, ?, ?)`,
      ...[key ?? randomUUID(), scope, kind, importance, JSON.stringify(triggers), at],
    );
  }

  change(number: number, { scope, kind, importance, triggers }: Traits): void {
    const sql =
      "UPDATE memories SET scope = ?, kind = ?, importance = ?, triggers = ? WHERE number = ?";
    this.store.run(sql, scope, kind, importance, JSON.stringify(triggers), number);
    this.reindex(number);
  }

  setCard(number: number, card: number | null): void {
    this.store.run("UPDATE memories SET card = ? WHERE number = ?", card, number);
    this.reindex(number);
  }

  remove(number: number): void {
    const sql = "DELETE FROM memories WHERE number = ? RETURNING key";
    const row = this.store.get<{ key: string }>(sql, number);
    if (!row) return;
    this.index.remove("memory", row.key);
    this.store.run("INSERT OR IGNORE INTO forgotten VALUES (?)", row.key);
  }

  wasRemoved(key: string): boolean {
    return this.store.get("SELECT 1 FROM forgotten WHERE key = ?", key) !== undefined;
  }

  /** Follows a change of wording. A memory that has none left is removed. */
  reindex(number: number): void {
    const memory = this.get(number);
    if (!memory) {
      this.remove(number);
      return;
    }
    const { key, scope, text, at, label } = memory;
    const weight = this.fading.weigh(memory);
    if (memory.card !== null) this.index.remove("memory", key);
    else this.index.put({ kind: "memory", key, scope, title: "", text, at, label, weight });
  }

  #select(clause: string, ...values: Value[]): Kept[] {
    return this.store
      .all<Row>(`SELECT * FROM current_memories WHERE ${clause}`, ...values)
      .map((row) => ({
        ...row,
        label: JSON.parse(row.label) as Label,
        triggers: JSON.parse(row.triggers) as string[],
      }));
  }
}
