/**
 * Decides whether a model call may start. Its prompt must fit beside what is spent and what calls
 * under way have reserved, so a limit is passed by one answer at most. A local call always may.
 */
import { EventEmitter } from "node:events";
import type { Audit } from "../../core/audit.ts";
import type { Clock } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import type { Due, Timetable } from "../../core/due.ts";
import type { Payer } from "../../core/payer.ts";
import type { Store } from "../../core/store.ts";
import type { Halt } from "../run/halt.ts";
import { costOf, Ledger, type Tariff, type Tokens } from "./ledger.ts";
import { type Limit, Limits, shareOf } from "./limits.ts";

/** The shares of a limit at which background work moves to the cheapest model, and waits. */
export const THRIFTY = 0.7;
export const CHAT_ONLY = 0.85;
const REVIEW = "review";

export interface Order {
  readonly payer: Payer;
  readonly tariff: Tariff;
  /** The prompt as estimated, and the longest answer that it may get. */
  readonly most: Tokens;
}

interface Reservation {
  settle(used: Parameters<Ledger["settle"]>[2]): void;
}

export interface Shortfall {
  readonly limit: Limit;
  /** Not even chat could make this call. Otherwise what is left is kept for chat. */
  readonly full: boolean;
}

/** `eased` says that whatever was put off may try again. Listeners run inside a transaction. */
export class Budget extends EventEmitter<{ eased: [] }> {
  readonly ledger: Ledger;
  readonly limits: Limits;
  readonly #reviews: Timetable;
  /** Rows of paid calls under way. */
  readonly #reserved = new Set<number>();
  readonly #awaitingSettlement = new Set<() => void>();

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      due: Due;
      audit: Audit;
      halt: Halt;
      timezone: () => string;
      config: () => Pick<Config, "budget" | "models" | "embeddings" | "voice" | "coders">;
    },
  ) {
    super();
    this.ledger = new Ledger(parts);
    this.limits = new Limits({ ...parts, ledger: this.ledger });
    this.#reviews = parts.due.timetable("budget", () => this.emit("eased"));
    this.limits.on("changed", () => this.emit("eased"));
    parts.halt.on("resumed", () => this.emit("eased"));
  }

  get currency(): string {
    return this.parts.config().budget.currency;
  }

  /** The config may have a higher cap or another model by now. */
  reconsider(): void {
    if (this.#reviews.get(REVIEW)) this.parts.store.transaction(() => this.emit("eased"));
  }

  /** Of today's limit, by calls that have ended. */
  share(limit: Limit): number {
    return shareOf(limit, this.ledger.spent(limit.person, [...this.#reserved]));
  }

  wantsCheapest({ person, background }: Payer): boolean {
    return background && this.limits.over(person).some((limit) => this.share(limit) >= THRIFTY);
  }

  /** Nothing, if the signal is aborted first. */
  async reserve(order: Order, signal: AbortSignal): Promise<Reservation | Shortfall | undefined> {
    while (!signal.aborted) {
      if (!this.#shortfall(order, [])) return this.#open(order);
      const shortfall = this.#shortfall(order, [...this.#reserved]);
      if (shortfall) {
        this.reviewBy(this.ledger.midnight());
        return shortfall;
      }
      // Only reservations stand in its way, and most of each will be given back.
      await this.#nextSettlement(signal);
    }
    return undefined;
  }

  reviewBy(at: number): void {
    if (at < (this.#reviews.get(REVIEW) ?? Number.POSITIVE_INFINITY)) this.#reviews.set(REVIEW, at);
  }

  #shortfall({ payer, tariff, most }: Order, except: readonly number[]): Shortfall | undefined {
    if (!tariff.paid) return undefined;
    const prompt = costOf(tariff, { ...most, output: 0 }) ?? 0;
    const shortfalls = this.limits.over(payer.person).flatMap((limit) => {
      const spent = this.ledger.spent(limit.person, except);
      const after = { tokens: spent.tokens + most.input, money: spent.money + prompt };
      const full = shareOf(limit, after) >= 1;
      const keptForChat = payer.background && shareOf(limit, spent) >= CHAT_ONLY;
      return full || keptForChat ? { limit, full } : [];
    });
    return shortfalls.find(({ full }) => full) ?? shortfalls[0];
  }

  #open({ payer, tariff, most }: Order): Reservation {
    const id = this.ledger.open(payer, tariff, most);
    if (tariff.paid) this.#reserved.add(id);
    return {
      settle: (used) => {
        this.#reserved.delete(id);
        for (const wake of this.#awaitingSettlement) wake();
        this.ledger.settle(id, tariff, used);
      },
    };
  }

  #nextSettlement(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        this.#awaitingSettlement.delete(wake);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      this.#awaitingSettlement.add(wake);
      signal.addEventListener("abort", wake);
    });
  }
}
