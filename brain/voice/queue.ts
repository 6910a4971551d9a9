/**
 * Holds a message with sound in it until that is text, and behind it whatever the same person sends
 * in that chat meanwhile. A row goes in the transaction that acts on it, so each is answered once.
 */
import { type Clock, MINUTE, pause } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import type { Store } from "../../core/store.ts";
import type { Admitted } from "../inbox/screening.ts";
import type { Venue } from "../run/conversations.ts";
import type { Offer } from "./matching.ts";

export interface Held extends Admitted {
  /** As they stood when it was sent. Nothing that is shown later can be answered by it. */
  readonly offers: readonly Offer[];
}

/** Does the slow part, and resolves to the part that changes anything. */
export type Work = (held: Held, signal: AbortSignal) => Promise<() => void>;

export class VoiceQueue {
  readonly #busy = new Map<string, { stopping: AbortController; done: Promise<void> }>();
  #open = false;

  constructor(
    private readonly parts: { store: Store; clock: Clock; log: Log },
    private readonly work: Work,
  ) {}

  start(): void {
    this.#open = true;
    const sql = "SELECT DISTINCT lane FROM voice_queue";
    for (const { lane } of this.parts.store.all<{ lane: string }>(sql)) this.#wake(lane);
  }

  async stop(): Promise<void> {
    this.#open = false;
    for (const { stopping } of this.#busy.values()) stopping.abort();
    await Promise.all([...this.#busy.values()].map(({ done }) => done));
  }

  holdsAny(venue: Venue): boolean {
    return this.#first(laneOf(venue)) !== undefined;
  }

  add(held: Held): void {
    const { store } = this.parts;
    const lane = laneOf(held.venue);
    store.run("INSERT INTO voice_queue (lane, held) VALUES (?, ?)", lane, JSON.stringify(held));
    store.afterCommit(() => this.#wake(lane));
  }

  /** Calls off what came before this row of the inbox, in the person's direct chats or in this group. */
  clear(venue: Venue, before = Number.MAX_SAFE_INTEGER): Held[] {
    const { store } = this.parts;
    const rows = store.all<{ lane: string; held: string }>(
      `DELETE FROM voice_queue WHERE held ->> 'id' < ? AND (lane = ?
         OR (? AND held ->> '$.venue.person.id' = ? AND held ->> '$.venue.audience' = 'private'))
       RETURNING lane, held`,
      ...[before, laneOf(venue), Number(venue.audience === "private"), venue.person.id],
    );
    for (const { lane } of rows) store.afterCommit(() => this.#busy.get(lane)?.stopping.abort());
    return rows.map(({ held }) => JSON.parse(held) as Held);
  }

  #first(lane: string) {
    const sql = "SELECT id, held FROM voice_queue WHERE lane = ? ORDER BY id LIMIT 1";
    return this.parts.store.get<{ id: number; held: string }>(sql, lane);
  }

  #wake(lane: string): void {
    if (!this.#open || this.#busy.has(lane) || !this.#first(lane)) return;
    const stopping = new AbortController();
    const done = Promise.resolve().then(async () => {
      await this.#serve(lane, stopping.signal);
      this.#busy.delete(lane);
      this.#wake(lane);
    });
    this.#busy.set(lane, { stopping, done });
  }

  async #serve(lane: string, signal: AbortSignal): Promise<void> {
    const { store, clock, log } = this.parts;
    try {
      const row = signal.aborted ? undefined : this.#first(lane);
      if (!row) return;
      const act = await this.work(JSON.parse(row.held) as Held, signal);
      if (signal.aborted) return;
      store.transaction(() => {
        if (store.run("DELETE FROM voice_queue WHERE id = ?", row.id)) act();
      });
    } catch (err) {
      if (!signal.aborted) log.error({ err }, "a voice note cannot be stored");
      await pause(clock, MINUTE, signal);
    }
  }
}

function laneOf({ person, address }: Venue): string {
  return JSON.stringify([address.channel, address.chat, person.id]);
}
