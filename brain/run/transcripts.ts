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

interface TurnRow {
  readonly id: number;
  readonly shown: string;
  readonly state: Run["state"];
  readonly lastStep: number;
  readonly person: string;
}

const TURNS = `SELECT id, shown, state, last_step AS lastStep, person FROM runs
  WHERE conversation = ? AND id <> ? AND shown <> 'hidden' AND state <> 'queued'`;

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
    const sql = `SELECT 1 FROM runs CROSS JOIN steps INDEXED BY steps_local_only ON run = runs.id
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
    const barred = this.history.barredAmong(linesIn(...turns.map((turn) => turn.steps)));
    if (barred.length === 0) return turns;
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
    const speaker = step && this.#speakerOf(step.run, run.conversation);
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
    return this.store.all<TurnRow>(sql, run.conversation, run.id, limit).map((row) => ({
      folded: row.shown === "folded",
      stopped: row.state === "cancelled",
      steps: this.#stepsSeenBy(run, row),
      lastStep: row.lastStep,
    }));
  }

  #stepsSeenBy(run: Run, { id, person }: TurnRow): readonly Step[] {
    const steps = this.steps.ofEarlier(id);
    if (person === run.context.person.id) return steps;
    const speaker = this.#speakerOf(id, run.conversation);
    return speaker ? steps.map((step) => seenBy(run, speaker, step)) : [];
  }

  #speakerOf(turn: number, conversation: number): Speaker | undefined {
    const sql = `SELECT person, context ->> '$.person.name' AS name FROM runs
      WHERE id = ? AND conversation = ?`;
    return this.store.get<Speaker>(sql, turn, conversation);
  }
}

export function linesIn(...turns: (readonly Step[])[]): string[] {
  const lines: string[] = [];
  for (const steps of turns) for (const { line } of steps) if (line) lines.push(line);
  return lines;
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
