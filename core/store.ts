import type Database from "better-sqlite3";
import { codeOf } from "./problem.ts";

export type Value = string | number | bigint | Buffer | null;

/** The open database. Statements are prepared once, so SQL must be constant text. */
export class Store {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement<Value[]>>();
  readonly #atomically: Database.Transaction<(work: () => unknown) => unknown>;
  #committed: (() => void)[] = [];
  #depth = 0;
  #lastFailure: unknown = new Error("the transaction was rolled back");
  #onFailure: (error: unknown) => void = () => {};

  constructor(database: Database.Database) {
    this.#database = database;
    this.#atomically = database.transaction((work) => work());
  }

  /** While it is, what is read may yet be rolled back. */
  get inTransaction(): boolean {
    return this.#database.inTransaction;
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#watched(() => this.#prepare(sql).get(...values)) as Row | undefined;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#watched(() => this.#prepare(sql).all(...values)) as Row[];
  }

  /** For a query of `json_group_array`, which hands over a long list far quicker than rows do. */
  array<Each>(sql: string, ...values: Value[]): Each[] {
    const [json = "[]"] = Object.values(this.get<Record<string, string>>(sql, ...values) ?? {});
    return JSON.parse(json) as Each[];
  }

  each<Row>(sql: string, ...values: Value[]): IterableIterator<Row> {
    return this.#prepare(sql).iterate(...values) as IterableIterator<Row>;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#watched(() => this.#prepare(sql).run(...values)).changes;
  }

  /** Returns the new row's id. */
  insert(sql: string, ...values: Value[]): number {
    return Number(this.#watched(() => this.#prepare(sql).run(...values)).lastInsertRowid);
  }

  /** All of `work` is stored or none of it. Inside another transaction it is a savepoint. */
  transaction<Outcome>(work: () => Outcome): Outcome {
    const earlier = this.#committed.length;
    let outcome: Outcome;
    try {
      outcome = this.#watched(() => this.#deeper(work));
    } catch (error) {
      this.#committed.length = earlier;
      throw error;
    }
    if (!this.#database.inTransaction) {
      for (const action of this.#committed.splice(0)) action();
    }
    return outcome;
  }

  /**
   * Commits without waiting for the disk. What `work` writes outlives the process at once, and a
   * power cut from the next ordinary commit on.
   */
  unsynced<Outcome>(work: () => Outcome): Outcome {
    if (this.#database.inTransaction) return work();
    this.#database.exec("PRAGMA synchronous = NORMAL");
    try {
      return work();
    } finally {
      this.#database.exec("PRAGMA synchronous = FULL");
    }
  }

  /** Holds `action` until what has been written is on disk, and drops it on a rollback. */
  afterCommit(action: () => void): void {
    if (this.#database.inTransaction) this.#committed.push(action);
    else action();
  }

  loadExtension(path: string): void {
    this.#database.loadExtension(path);
  }

  /** Once this commits, empties the write-ahead log, where deleted rows would otherwise linger. */
  purge(): void {
    this.afterCommit(() => this.#database.pragma("wal_checkpoint(TRUNCATE)"));
  }

  /** Hears of each error from SQLite, whoever goes on to catch it. It must not use the store. */
  onFailure(listener: (error: unknown) => void): void {
    this.#onFailure = listener;
  }

  close(): void {
    this.#database.close();
  }

  #deeper<Outcome>(work: () => Outcome): Outcome {
    this.#depth++;
    try {
      return this.#atomically.immediate(() => {
        const outcome = work();
        this.#refuseIfRolledBack();
        return outcome;
      }) as Outcome;
    } finally {
      this.#depth--;
    }
  }

  /**
   * A full disk can make SQLite roll back a whole transaction by itself. If `work` catches that and
   * goes on, the rest of it would be stored alone, so it gets the same error again.
   */
  #refuseIfRolledBack(): void {
    if (this.#depth > 0 && !this.#database.inTransaction) throw this.#lastFailure;
  }

  #watched<Outcome>(step: () => Outcome): Outcome {
    this.#refuseIfRolledBack();
    try {
      return step();
    } catch (error) {
      if (codeOf(error)?.startsWith("SQLITE_")) {
        this.#lastFailure = error;
        this.#onFailure(error);
      }
      throw error;
    }
  }

  #prepare(sql: string): Database.Statement<Value[]> {
    const known = this.#statements.get(sql);
    if (known) return known;
    const statement = this.#database.prepare<Value[]>(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
