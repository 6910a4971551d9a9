/**
 * What may go once it is older than `cutoff`. These are records about the work. What people said or
 * stored is not among them, nor is the audit log, whose chain must stay whole.
 */
import { WEB } from "../../core/channel.ts";
import { OPEN } from "../scheduler/occurrences.ts";

export interface Rule {
  readonly table: string;
  /** A condition on one of its rows. */
  readonly spent: string;
}

/** So that `/why` can still explain a job that seldom runs, and a clock set back repeats nothing. */
const OCCURRENCES_KEPT = 10;

const SPENT_JOB = `jobs.state IN ('ended', 'deleted') AND changed_at < @cutoff
  AND NOT EXISTS (SELECT 1 FROM occurrences WHERE job = jobs.id AND (at >= @cutoff OR ${OPEN}))`;

/** In order: a row goes before those that would take it along, so that no one step is large. */
export const RULES: readonly Rule[] = [
  {
    table: "inbox",
    // Whoever holds a copy of a signed mail can send it again at any time, so its id stays for good.
    // For the other channels, a deletion moves the horizon.
    spent: `received_at < @cutoff AND held IS NULL AND NOT (channel = 'email' AND person IS NOT NULL)
      AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = run AND ended_at IS NULL)`,
  },
  {
    table: "outbox",
    // The Chat page has no service behind it, and shows what Reeve said from here.
    spent: `created_at < @cutoff AND state NOT IN ('held', 'pending')
      AND letter ->> '$.to.channel' <> '${WEB}'
      AND NOT EXISTS (SELECT 1 FROM workflow_runs WHERE ended_at IS NULL AND course ->> 'board' = outbox.id)
      AND NOT EXISTS (SELECT 1 FROM decisions WHERE decisions.id = decision AND expires_at >= @cutoff)`,
  },
  {
    table: "previews",
    spent: `NOT EXISTS (SELECT 1 FROM runs WHERE id = run AND coalesce(ended_at >= @cutoff, TRUE))
      AND NOT EXISTS (SELECT 1 FROM outbox WHERE outbox.run = previews.run AND state = 'pending')`,
  },
  {
    table: "strangers",
    spent: `NOT blocked AND replied_at < @cutoff
      AND NOT EXISTS (SELECT 1 FROM decisions WHERE id = decision AND state = 'pending')`,
  },
  {
    table: "decisions",
    spent: `state <> 'pending' AND expires_at < @cutoff
      AND NOT EXISTS (SELECT 1 FROM strangers WHERE decision = decisions.id)`,
  },
  {
    table: "grants",
    spent: `expires_at < @cutoff OR (task GLOB 'job *'
      AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = substr(task, 5) AND NOT (${SPENT_JOB})))`,
  },
  {
    table: "occurrences",
    spent: `at < @cutoff AND NOT ${OPEN} AND id < (SELECT id FROM occurrences AS later
      WHERE later.job = occurrences.job ORDER BY id DESC LIMIT 1 OFFSET ${OCCURRENCES_KEPT - 1})`,
  },
  { table: "jobs", spent: SPENT_JOB },
  { table: "tasks", spent: "ended_at < @cutoff" },
  { table: "workflow_runs", spent: "ended_at < @cutoff" },
  {
    table: "passes",
    spent: `at < @cutoff AND id < (SELECT max(id) FROM passes AS later WHERE later.watch = passes.watch)`,
  },
  {
    // A background run, with its steps. What it reported is in its person's conversation, but the
    // answer that they gave to a question of its own is nowhere else. A workflow that is under way
    // has yet to give its receipts.
    table: "conversations",
    spent: `key GLOB 'task *' AND created_at < @cutoff
      AND NOT EXISTS (SELECT 1 FROM workflow_runs AS open WHERE open.ended_at IS NULL
        AND key = 'task workflow ' || open.name || ' #' || open.id)
      AND NOT EXISTS (SELECT 1 FROM runs WHERE conversation = conversations.id
        AND (coalesce(ended_at >= @cutoff, TRUE) OR EXISTS (SELECT 1 FROM steps WHERE run = runs.id
          AND detail ->> 'kind' = 'call' AND detail ->> '$.label.author' = runs.person)))`,
  },
  { table: "usage", spent: "day < date(@cutoff / 1000, 'unixepoch')" },
];

/** `statement` ends in a condition, to which the rule's is added. The first value is the cutoff. */
export function limitedBy({ spent }: Rule, statement: string): string {
  const condition = spent.replaceAll("@cutoff", "(SELECT at FROM cutoff)");
  return `WITH cutoff (at) AS (SELECT ?) ${statement} AND (${condition})`;
}
