/** How much may be spent on paid models today: the household's cap, and each person's allowance. */
import { EventEmitter } from "node:events";
import type { Audit } from "../../core/audit.ts";
import type { Config } from "../../core/config-schema.ts";
import type { Store } from "../../core/store.ts";
import type { Amount, Ledger } from "./ledger.ts";

export const limitTables = `
  CREATE TABLE allowances (
    person TEXT PRIMARY KEY,
    tokens INTEGER,
    money REAL
  ) STRICT, WITHOUT ROWID;
  -- Each limit's latest raise, which counts only on its day. The household's has no person.
  CREATE TABLE raises (
    person TEXT PRIMARY KEY,
    day TEXT NOT NULL,
    times INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
`;

export interface Limit extends Partial<Amount> {
  /** Absent for the household's cap. */
  readonly person?: string;
}

/** The share of a limit that is taken, by whichever of its measures is further along. */
export function shareOf({ tokens, money }: Limit, spent: Amount): number {
  return Math.max(tokens ? spent.tokens / tokens : 0, money ? spent.money / money : 0);
}

/** Listeners run inside the transaction that made the change. */
export class Limits extends EventEmitter<{ changed: [] }> {
  constructor(
    private readonly parts: {
      store: Store;
      audit: Audit;
      ledger: Ledger;
      config: () => Pick<Config, "budget" | "models" | "embeddings" | "voice" | "coders">;
    },
  ) {
    super();
  }

  /** On an ordinary day. A person may have none. */
  usual(person?: string): Limit | undefined {
    const { store } = this.parts;
    if (!person) {
      const config = this.parts.config();
      const { models, embeddings, voice, coders = [] } = config;
      const priced = [...models, ...coders, embeddings, voice.transcribe, voice.speak].some(
        (entry) => entry?.price,
      );
      return { tokens: config.budget.tokens, money: priced ? config.budget.money : undefined };
    }
    const sql = "SELECT tokens, money FROM allowances WHERE person = ?";
    const row = store.get<Record<keyof Amount, number | null>>(sql, person);
    return row && { person, tokens: row.tokens ?? undefined, money: row.money ?? undefined };
  }

  today(person?: string): Limit | undefined {
    const usual = this.usual(person);
    if (!usual) return undefined;
    const times = 1 + this.#raises(person);
    const { tokens, money } = usual;
    return { person, tokens: tokens && tokens * times, money: money && money * times };
  }

  /** The household's, then their own. */
  over(person: string | undefined): Limit[] {
    return [this.today(), person ? this.today(person) : undefined].filter((each) => !!each);
  }

  /** Adds the usual amount once more, for today alone. */
  raise(actor: string, person?: string): void {
    const { store, ledger } = this.parts;
    this.#change(actor, "raise budget", person, () => {
      const sql = "INSERT OR REPLACE INTO raises VALUES (?, ?, ?)";
      store.run(sql, person ?? "", ledger.today(), this.#raises(person) + 1);
    });
  }

  /** With no amount, only the household's cap holds for them. */
  allow(actor: string, person: string, amount: Partial<Amount> | undefined): void {
    const { store } = this.parts;
    this.#change(actor, "set allowance", person, () => {
      store.run("DELETE FROM raises WHERE person = ?", person);
      store.run("DELETE FROM allowances WHERE person = ?", person);
      if (!amount) return;
      const sql = "INSERT INTO allowances VALUES (?, ?, ?)";
      store.run(sql, person, amount.tokens ?? null, amount.money ?? null);
    });
  }

  #raises(person = ""): number {
    const { store, ledger } = this.parts;
    const sql = "SELECT times FROM raises WHERE person = ? AND day = ?";
    return store.get<{ times: number }>(sql, person, ledger.today())?.times ?? 0;
  }

  #change(actor: string, action: string, person: string | undefined, write: () => void): void {
    const { store, audit } = this.parts;
    store.transaction(() => {
      write();
      const { tokens, money } = this.today(person) ?? {};
      audit.record({
        actor,
        action,
        target: person ?? "",
        outcome: JSON.stringify({ tokens, money }),
      });
      this.emit("changed");
    });
  }
}
