/** What Reeve keeps about calendars: short ids for events, its own changes, and what triage last saw. */
import { type Clock, DAY } from "../../core/clock.ts";
import { digestOf } from "../../core/digest.ts";
import type { Store } from "../../core/store.ts";

const KEPT = 90 * DAY;

/** Where an event is. `occurrence` is its key within a series, and 0 if it doesn't repeat. */
export interface Whereabouts {
  readonly connector: number;
  readonly calendar: string;
  readonly series: string;
  readonly occurrence: number;
  readonly href: string;
}

/** Stands for a UID, which others write and which may be of any length. */
export const seriesKey = (uid: string) => digestOf(uid).slice(0, 24);

export class Ledger {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** The same event has the same id each time, until it has gone unseen for months. */
  idsOf(events: readonly Whereabouts[]): string[] {
    const { store } = this;
    const now = this.clock.now();
    const where = "connector = ? AND calendar = ? AND series = ? AND occurrence = ?";
    return store.transaction(() => {
      store.run("DELETE FROM calendar_events WHERE seen_at < ?", now - KEPT);
      return events.map(({ connector, calendar, series, occurrence, href }) => {
        const key = [connector, calendar, series, occurrence];
        // An upsert would use up an id each time, and they would not stay short.
        const update = `UPDATE calendar_events SET href = ?, seen_at = ? WHERE ${where} RETURNING id`;
        const insert = "INSERT INTO calendar_events VALUES (NULL, ?, ?, ?, ?, ?, ?)";
        const known = store.get<{ id: number }>(update, href, now, ...key);
        return `e${known?.id ?? store.insert(insert, ...key, href, now)}`;
      });
    });
  }

  find(id: string): Whereabouts | undefined {
    const [, digits = 0] = /^\W*e?(\d{1,12})\W*$/i.exec(id) ?? [];
    return this.store.get("SELECT * FROM calendar_events WHERE id = ?", Number(digits));
  }

  /** Before the write, so that it is known as Reeve's own whenever the process dies. */
  intend(call: string, connector: number, series: string, outcome: string): void {
    const now = this.clock.now();
    const sql = "INSERT OR REPLACE INTO calendar_changes VALUES (?, ?, ?, ?, ?)";
    this.store.run("DELETE FROM calendar_changes WHERE at < ?", now - KEPT);
    this.store.run(sql, call, connector, series, outcome, now);
  }

  withdraw(call: string): void {
    this.store.run("DELETE FROM calendar_changes WHERE call = ?", call);
  }

  intended(call: string): string | undefined {
    const sql = "SELECT outcome FROM calendar_changes WHERE call = ?";
    return this.store.get<{ outcome: string }>(sql, call)?.outcome;
  }

  /** How Reeve last left each series that it has changed since then. */
  changedSince(connector: number, since: number): Map<string, string> {
    const sql = "SELECT * FROM calendar_changes WHERE connector = ? AND at >= ? ORDER BY rowid";
    const rows = this.store.all<{ series: string; outcome: string }>(sql, connector, since);
    return new Map(rows.map(({ series, outcome }) => [series, outcome]));
  }

  snapshot(connector: number, cursor: string | undefined): string | undefined {
    const sql = "SELECT snapshot FROM calendar_snapshots WHERE connector = ? AND id = ?";
    return this.store.get<{ snapshot: string }>(sql, connector, Number(cursor) || 0)?.snapshot;
  }

  /** A few before it stay, since a pass that fails after several looks comes back to the first. */
  keepSnapshot(connector: number, before: string | undefined, snapshot: string): string {
    const { store } = this;
    return store.transaction(() => {
      const others = `DELETE FROM calendar_snapshots WHERE connector = ? AND id NOT IN
        (SELECT id FROM calendar_snapshots WHERE connector = ? AND id <= ? ORDER BY id DESC LIMIT 8)`;
      store.run(others, connector, connector, Number(before) || 0);
      const sql = "INSERT INTO calendar_snapshots VALUES (NULL, ?, ?)";
      return String(store.insert(sql, connector, snapshot));
    });
  }
}
