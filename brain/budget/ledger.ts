/**
 * One row for each model call, with no content. It is written as an estimate before the call and
 * corrected after it, so a crash leaves the estimate. Neither write waits for the disk.
 */
import { type Clock, DAY } from "../../core/clock.ts";
import type { Price } from "../../core/config-schema.ts";
import type { Payer } from "../../core/payer.ts";
import type { Store } from "../../core/store.ts";
import { dayOf, instantOf, wallTime } from "../../core/wall-clock.ts";

export const ledgerTables = `
  CREATE TABLE usage (
    id INTEGER PRIMARY KEY,
    -- Such as 2026-03-02, in the configured time zone.
    day TEXT NOT NULL,
    person TEXT,
    purpose TEXT NOT NULL,
    -- No foreign key: what was spent outlives a deleted conversation.
    run INTEGER,
    model TEXT NOT NULL,
    paid INTEGER NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    -- At the price of the time. Null if there was none.
    money REAL,
    estimated INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX usage_by_day ON usage (paid, day);
  CREATE INDEX usage_by_run ON usage (run) WHERE paid;
`;

/** What calls to one model cost. Only a paid one has a price, and it may have none. */
export interface Tariff {
  readonly model: string;
  readonly paid: boolean;
  readonly price?: Price;
}

export interface Tokens {
  readonly input: number;
  readonly output: number;
  /** The parts of `input` that came from the provider's prompt cache, and that went into it. */
  readonly cache?: { readonly read: number; readonly written: number };
  /** What they cost, where that is not worked out from a price. */
  readonly money?: number;
}

export interface Amount {
  readonly tokens: number;
  readonly money: number;
}

/** The sum of some calls. `local`, `unpriced` and `estimated` each count a part of `tokens`. */
export interface Usage extends Omit<Amount, "money"> {
  readonly calls: number;
  /** Null if none of them had a price. */
  readonly money: number | null;
  readonly local: number;
  readonly unpriced: number;
  readonly estimated: number;
}

export interface DayUsage extends Usage {
  readonly day: string;
  readonly model: string;
  readonly person: string | null;
  readonly purpose: string;
}

const SUMS = `count(*) AS calls, total(input + output) AS tokens, sum(money) AS money,
  total((input + output) * NOT paid) AS local,
  total((input + output) * (paid AND money IS NULL)) AS unpriced,
  total((input + output) * estimated) AS estimated`;

/** Anthropic's usual prices for its five-minute cache, as shares of the price of input. */
const CACHE_READ = 0.1;
const CACHE_WRITE = 1.25;

export function costOf({ price }: Tariff, { input, output, cache, money }: Tokens): number | null {
  if (money !== undefined || !price) return money ?? null;
  const { read = 0, written = 0 } = cache ?? {};
  const { cacheRead = price.input * CACHE_READ, cacheWrite = price.input * CACHE_WRITE } = price;
  const prompt = (input - read - written) * price.input + read * cacheRead + written * cacheWrite;
  return (prompt + output * price.output) / 1e6;
}

export class Ledger {
  constructor(private readonly parts: { store: Store; clock: Clock; timezone: () => string }) {}

  today(): string {
    return this.#dayName(0);
  }

  /** When the day turns. */
  midnight(): number {
    const { clock, timezone } = this.parts;
    return instantOf(dayOf(wallTime(clock.now(), timezone())) + DAY, timezone());
  }

  open({ person, purpose, run }: Payer, tariff: Tariff, most: Tokens): number {
    const { store } = this.parts;
    return store.unsynced(() =>
      store.insert(
        "INSERT INTO usage VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1)",
        ...[this.today(), person ?? null, purpose, run ?? null, tariff.model, Number(tariff.paid)],
        ...[most.input, most.output, costOf(tariff, most)],
      ),
    );
  }

  /** A call that used nothing leaves no row. */
  settle(id: number, tariff: Tariff, used: (Tokens & { estimated: boolean }) | undefined): void {
    const { store } = this.parts;
    store.unsynced(() => {
      if (!used) return store.run("DELETE FROM usage WHERE id = ?", id);
      return store.run(
        "UPDATE usage SET input = ?, output = ?, money = ?, estimated = ? WHERE id = ?",
        ...[used.input, used.output, costOf(tariff, used), Number(used.estimated), id],
      );
    });
  }

  /** On paid models today, by one person or by everyone, leaving out the rows named. */
  spent(person: string | undefined, except: readonly number[] = []): Amount {
    return this.parts.store.get<Amount>(
      `SELECT total(input + output) AS tokens, total(money) AS money FROM usage
       WHERE paid = 1 AND day = ? AND (? OR person = ?)
       AND id NOT IN (SELECT value FROM json_each(?))`,
      ...[this.today(), Number(!person), person ?? null, JSON.stringify(except)],
    ) as Amount;
  }

  /** A row for each day, model, person and purpose, over that many days up to today, oldest first. */
  byDay(days: number, person?: string): DayUsage[] {
    return this.parts.store.all<DayUsage>(
      `SELECT day, model, person, purpose, ${SUMS} FROM usage
       WHERE paid IN (0, 1) AND day BETWEEN ? AND ? AND (? OR person = ?)
       GROUP BY day, model, person, purpose ORDER BY day, model, person, purpose`,
      ...[this.#dayName(days - 1), this.today(), Number(!person), person ?? null],
    );
  }

  /** Its calls to paid models, with those that failed halfway and its searches of memory. */
  paidBy(run: number): Usage {
    const sql = `SELECT ${SUMS} FROM usage WHERE paid AND run = ?`;
    return this.parts.store.get<Usage>(sql, run) as Usage;
  }

  #dayName(daysAgo: number): string {
    const { clock, timezone } = this.parts;
    return new Date(wallTime(clock.now(), timezone()) - daysAgo * DAY).toISOString().slice(0, 10);
  }
}
