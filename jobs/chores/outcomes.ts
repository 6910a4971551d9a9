/** When each chore is next due and how it last went, for `/status` and the doctor. */
import type { Health } from "../../core/channel.ts";
import { SECOND } from "../../core/clock.ts";
import { prose } from "../../core/markdown.ts";
import type { Store } from "../../core/store.ts";
import { count, span } from "../../core/words.ts";

export const choreTables = `
  CREATE TABLE chores (
    name TEXT PRIMARY KEY,
    -- The cron line and zone from which next was worked out.
    schedule TEXT NOT NULL,
    next INTEGER NOT NULL,
    -- Set while it runs, so that a start can tell that it was cut off.
    began_at INTEGER,
    ended_at INTEGER,
    succeeded_at INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    outcome TEXT
  ) STRICT;
`;

export interface ChoreState {
  readonly name: string;
  readonly next: number;
  readonly beganAt: number | null;
  readonly endedAt: number | null;
  readonly succeededAt: number | null;
  /** In a row. */
  readonly failures: number;
  /** Plain sentences about its last run: what it did, or what is wrong and how to mend it. */
  readonly outcome: string | null;
}

/** It needs only the store, so it works while Reeve is stopped. */
export function choreStates(store: Store): ChoreState[] {
  return store.all(
    `SELECT name, next, began_at AS beganAt, ended_at AS endedAt,
     succeeded_at AS succeededAt, failures, outcome FROM chores ORDER BY rowid`,
  );
}

export function healthOf(states: readonly ChoreState[], now: number): Health {
  const ago = ({ endedAt }: ChoreState) => `${span(Math.max(SECOND, now - (endedAt ?? 0)))} ago`;
  const faults = states
    .filter(({ failures }) => failures > 0)
    .map((state) => {
      const times = state.failures > 1 ? `${count(state.failures, "time")}, last ` : "";
      return `The ${state.name} failed ${times}${ago(state)}. ${prose(state.outcome ?? "")}`;
    });
  if (faults.length > 0) return { state: "down", detail: faults.join(" ") };
  const ran = states.filter(({ endedAt }) => endedAt !== null);
  const detail = ran.map((state) => `${state.name} ${ago(state)}`).join(", ");
  return { state: "up", detail: detail || "none has run yet" };
}
