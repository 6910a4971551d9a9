/**
 * A restored database believes that work is still to be done which may have been done since. So all
 * of it is called off before anything runs. The restore leaves a row that asks for this, and no
 * crash can come between the two.
 */
import { join } from "node:path";
import type { Brain } from "../../brain/brain.ts";
import { moveHorizons } from "../../brain/inbox/horizon.ts";
import type { Feature } from "../../core/feature.ts";
import { CODE } from "../../core/label.ts";
import type { Store } from "../../core/store.ts";
import { moment } from "../../core/words.ts";
import type { Scheduling } from "../../jobs/jobs.ts";
import type { Manifest } from "./contents.ts";
import { pausedJobs } from "./paused-jobs.ts";

export const restoreTables = `
  -- A row lasts from a restore until the start after it.
  CREATE TABLE restores (
    at INTEGER NOT NULL,
    taken_at INTEGER NOT NULL,
    -- The ids of the jobs that it paused, as JSON. NULL until the work has been called off.
    paused TEXT
  ) STRICT;
`;

const WHY = "Cancelled, because a backup was restored";

/** Each may have been used or revoked since, or would be taken up again by itself. */
const DROPPED = [
  "pairing_codes",
  "sign_ins",
  "api_requests",
  "api_tokens",
  "note_fetches",
  "chores",
  "voice_queue",
  "mail_tidying",
  "workflow_runs",
];

/** Columns that name files in a workspace by their whole path. */
const PATHS = { steps: "detail", grants: "targets", jobs: "plan" };

interface Row {
  readonly at: number;
  readonly taken_at: number;
  readonly paused: string | null;
}

/** On the unpacked copy, before it takes the place of the old data. */
export function markRestored(store: Store, manifest: Manifest, root: string, now: number): void {
  const inJson = (home: string) => JSON.stringify(join(home, "workspace")).slice(0, -1);
  const [from, to] = [inJson(manifest.root), inJson(root)];
  store.transaction(() => {
    store.run("INSERT INTO restores VALUES (?, ?, NULL)", now, Date.parse(manifest.takenAt));
    for (const table of DROPPED) store.run(`DELETE FROM ${table}`);
    moveHorizons(store, now);
    for (const [table, column] of from === to ? [] : Object.entries(PATHS)) {
      const sql = `UPDATE ${table} SET ${column} = replace(${column}, ?, ?) WHERE instr(${column}, ?)`;
      store.run(sql, from, to, from);
    }
  });
}

/** Call it once every kind of card is defined, and before the brain starts. */
export function settleRestore(brain: Brain, scheduling: Scheduling): Feature {
  const { store, audit, notify } = brain.services;
  const { people, runs, decisions, grants, background } = brain.parts;
  const jobs = pausedJobs(brain, scheduling);

  function callOff({ taken_at }: Row): void {
    const paused = jobs.pause();
    for (const { id } of decisions.pending()) decisions.cancel(id, WHY);
    for (const { id } of runs.unfinished()) background.cancel(id);
    for (const grant of people.all().flatMap(({ id }) => grants.of(id))) {
      if (grant.task === null) grants.revoke(CODE, grant);
    }
    // Last, to take along what all that has written: a card may since have been answered, and a
    // preview have become the reply, so neither is to be edited.
    store.run("UPDATE outbox SET state = 'dropped' WHERE state IN ('held', 'pending')");
    store.run("DELETE FROM previews");
    store.run("UPDATE restores SET paused = ? WHERE paused IS NULL", JSON.stringify(paused));
    const target = new Date(taken_at).toISOString();
    audit.record({ actor: "@cli", action: "restore", target, outcome: "done" });
  }

  const unsettled = () =>
    store.get<Row>("SELECT * FROM restores WHERE paused IS NULL ORDER BY rowid DESC");
  if (unsettled()) {
    store.transaction(() => {
      const row = unsettled();
      if (row) callOff(row);
    });
  }

  return {
    start: () =>
      store.transaction(() => {
        const rows = store.all<Row>("DELETE FROM restores RETURNING *");
        const last = rows.at(-1);
        if (!last) return;
        const paused = rows.flatMap((row) => JSON.parse(row.paused ?? "[]") as number[]);
        for (const person of people.all()) {
          const news = `**I was restored from a backup of ${moment(last.taken_at, person.timezone)}.** I know nothing of what happened after that, and have cancelled what was unfinished then.`;
          const asked = jobs.ask(person, paused, last.at, news);
          if (!asked && person.role !== "guest") notify(person.id, { markdown: news });
        }
      }),
  };
}
