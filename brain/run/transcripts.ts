/** What a run may see of the turns before it in its conversation. */
import { derive, isOutside, outside } from "../../core/label.ts";
import type { Store } from "../../core/store.ts";
import type { Said } from "../../core/tool.ts";
import type { History } from "../../memory/history/line.ts";
import type { Run } from "./runs.ts";
import type { Step, Steps } from "./steps.ts";

/** Reached only when summaries were removed or keep failing. Older turns are then left to search. */
const MAX_UNSUMMARISED = 300;
const MAX_TRACED = 100;

export interface EarlierTurn {
  readonly folded: boolean;
  /** It was stopped or withdrawn, so what it asked for is no longer wanted. */
  readonly stopped: boolean;
  readonly steps: readonly Step[];
  readonly lastStep: number;
}

interface Speaker {
  readonly person: string;
  readonly name: string;
}

interface TurnRow extends Speaker {
  readonly id: number;
  readonly shown: string;
  readonly state: Run["state"];
  readonly last_step: number;
}

const TURNS = `SELECT id, shown, state, last_step, person, context ->> '$.person.name' AS name
  FROM runs WHERE conversation = ? AND id <> ? AND shown <> 'hidden' AND state <> 'queued'`;

export class Transcripts {
  constructor(
    private readonly store: Store,
    private readonly steps: Steps,
    private readonly history: History,
  ) {}

  /** Lets a summary stand for the turns up to this step. One that resumes comes back by itself. */
  cover(conversation: number, lastStep: number, summary: number): void {
    this.store.run(
      `UPDATE runs SET summary = ? WHERE summary IS NULL AND conversation = ? AND last_step <= ?
       AND state NOT IN ('queued', 'running')`,
      summary,
      conversation,
      lastStep,
    );
  }

  unsummarisedSince(conversation: number): number {
    const sql = "SELECT min(created_at) AS at FROM runs WHERE summary IS NULL AND conversation = ?";
    return this.store.get<{ at: number | null }>(sql, conversation)?.at ?? 0;
  }

  /** Summarised turns need no look: each later answer has inherited their label. */
  holdsLocalOnly(conversation: number): boolean {
    const sql = `SELECT 1 FROM runs JOIN steps ON run = runs.id
      WHERE summary IS NULL AND conversation = ? AND detail ->> '$.label.localOnly' LIMIT 1`;
    return this.store.get(sql, conversation) !== undefined;
  }

  /** The whole turn goes with a line that is barred, since the reply and the calls repeat it. */
  isBarred(turn: readonly Step[]): boolean {
    return this.history.barredAmong(linesIn(turn)).length > 0;
  }

  /** False if it was hidden already. */
  hide(run: number): boolean {
    return (
      this.store.run("UPDATE runs SET shown = 'hidden' WHERE id = ? AND shown <> 'hidden'", run) > 0
    );
  }

  /** The turns before this one that no summary stands for, newest first. */
  earlierTurns(run: Run): EarlierTurn[] {
    const turns = this.#latest(run, MAX_UNSUMMARISED, "AND summary IS NULL");
    const barred = this.history.barredAmong(turns.flatMap((turn) => linesIn(turn.steps)));
    return turns.filter((turn) => !turn.steps.some(({ line }) => line && barred.includes(line)));
  }

  /** What the requester typed in this turn and the one before. */
  lastWords(run: Run): Said[] {
    const previous = this.#latest(run, 1).find((turn) => !this.isBarred(turn.steps));
    return [...(previous?.steps ?? []), ...this.steps.of(run.id)]
      .filter(({ kind, label }) => kind === "said" && !isOutside(label))
      .map(({ text, line }) => ({ text, line }));
  }

  /** A step of the same conversation, as this run may see it. */
  step(run: Run, id: number): Step | undefined {
    const step = this.steps.get(id);
    const speaker = this.store.get<Speaker>(
      "SELECT person, context ->> '$.person.name' AS name FROM runs WHERE id = ? AND conversation = ?",
      step?.run ?? 0,
      run.conversation,
    );
    if (!step || !speaker) return undefined;
    const barred = step.run !== run.id && this.isBarred(this.steps.of(step.run));
    return barred ? undefined : seenBy(run, speaker, step);
  }

  /** The steps of this run and the turns before it, in the order in which they happened. */
  record(run: Run): Step[] {
    const earlier = this.#latest(run, MAX_TRACED).flatMap((turn) => turn.steps);
    return [...earlier, ...this.steps.of(run.id)].sort((a, b) => a.id - b.id);
  }

  #latest(run: Run, limit: number, which = ""): EarlierTurn[] {
    const sql = `${TURNS} ${which} ORDER BY last_step DESC LIMIT ?`;
    const rows = this.store.all<TurnRow>(sql, run.conversation, run.id, limit);
    const steps = this.steps.ofEach(rows.map(({ id }) => id));
    return rows.map((row) => ({
      folded: row.shown === "folded",
      stopped: row.state === "cancelled",
      steps: (steps.get(row.id) ?? []).map((step) => seenBy(run, row, step)),
      lastStep: row.last_step,
    }));
  }
}

export function linesIn(steps: readonly Step[]): string[] {
  return steps.flatMap((step) => step.line ?? []);
}

/** In a group, another person's turn is outside content, and so is all that followed from it. */
function seenBy({ context }: Run, { person, name }: Speaker, step: Step): Step {
  if (person === context.person.id) return step;
  const source = { kind: "message from", name };
  const label = derive(step.label.author, [step.label, outside(source)]);
  return {
    ...step,
    label,
    source: step.source ?? (step.label.author === person ? source : undefined),
  };
}
