/** What a kill cut off, read from a copy of the database so that Reeve finds its own as it was left. */
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";

export const STARTING = "the start-up under way";
const UNSTORED = "a message written and not yet stored";

const STORED = `SELECT 1 FROM steps WHERE instr(text || detail, :token)
  UNION SELECT 1 FROM inbox WHERE instr(held, :token)`;
const CALLS = `SELECT 1 FROM steps JOIN runs ON runs.id = steps.run
  WHERE runs.state IN ('queued', 'running')`;

const IN_FLIGHT = {
  "a message stored and not yet read": "SELECT 1 FROM inbox WHERE held IS NOT NULL",
  "a run at or near its model call": `SELECT 1 FROM runs WHERE state = 'running' AND NOT EXISTS
    (SELECT 1 FROM steps WHERE run = runs.id AND detail ->> 'state' IN ('started', 'approved'))`,
  "a press stored and not yet acted on": `${CALLS} AND detail ->> 'state' = 'approved'`,
  "an action under way": `${CALLS} AND detail ->> 'state' = 'started' AND detail ->> 'acts'`,
  "a send under way": `SELECT 1 FROM outbox WHERE state = 'pending' AND unsure > 0
    AND lane NOT IN (SELECT key FROM due WHERE kind LIKE 'outbox%')`,
  "a card pending": "SELECT 1 FROM decisions WHERE state = 'pending'",
};

export const PLACES = [STARTING, UNSTORED, ...Object.keys(IN_FLIGHT)];

/** `tokens` are those of the messages that have no answer yet. One kill may cut off several things. */
export function inFlight(home, scratch, tokens) {
  for (const name of ["reeve.db", "reeve.db-wal"]) {
    rmSync(join(scratch, name), { force: true });
    if (existsSync(join(home, name))) copyFileSync(join(home, name), join(scratch, name));
  }
  const database = new Database(join(scratch, "reeve.db"));
  try {
    const stored = database.prepare(STORED);
    const found = Object.keys(IN_FLIGHT).filter((what) => database.prepare(IN_FLIGHT[what]).get());
    return tokens.every((token) => stored.get({ token })) ? found : [UNSTORED, ...found];
  } finally {
    database.close();
  }
}
