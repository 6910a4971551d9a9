/** Everything that is said and done in a run, saved as it happens. A run resumes from its steps. */
import type { Clock } from "../../core/clock.ts";
import type { Shortcut } from "../../core/command.ts";
import type { Due, Timetable } from "../../core/due.ts";
import { CODE, derive, type Label, trusted } from "../../core/label.ts";
import type { RunContext } from "../../core/person.ts";
import type { Store, Value } from "../../core/store.ts";
import type { Trace } from "../../core/tool.ts";
import { narrow } from "../../core/tool-limits.ts";
import { head } from "../../core/words.ts";
import { RecentSteps } from "./recent-steps.ts";
import type { AnswerStep, Call, CallStep, NewStep, Saved, Step } from "./step.ts";

export type { CallState, CallStep, Firing, NewStep, Said, Step } from "./step.ts";

export const stepTables = `
  CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    at INTEGER NOT NULL,
    detail TEXT NOT NULL,
    length INTEGER NOT NULL,
    text TEXT NOT NULL,
    -- Last in the row, so that SQLite reads it only for a caller who pages that far.
    rest TEXT NOT NULL
  ) STRICT;
  CREATE INDEX steps_by_run ON steps (run);
`;

export const localOnlyStepIndex = `
  CREATE INDEX steps_local_only ON steps (run) WHERE detail ->> '$.label.localOnly';
`;

/** How much of a step's text is loaded with it, which is also the most that one page can show. */
export const LOADED_LENGTH = 100_000;
const MAX_TRACES = 500;
const ERASED = "[No longer kept.]";

const OF_RUN = "SELECT id, run, at, detail, length, text FROM steps WHERE run = ? ORDER BY id";

type Row = Saved & { detail: string; text: string };

/** Stands in a transcript where a model's answer would. */
export function byCode(text: string, label: Label): NewStep {
  return { kind: "answer", text, label, model: CODE, took: 0 };
}

/** Code speaking to the model. */
export function note(text: string, label = trusted(CODE)): NewStep & { kind: "note" } {
  return { kind: "note", text, label };
}

/** A call that has yet to pass the gate. */
export function toDo(call: Pick<Call, "tool" | "arguments">, label: Label): NewStep {
  return { ...call, kind: "call", state: "planned", text: "", label };
}

/** The steps of a call that code makes. */
export function planned(shortcut: Shortcut, label: Label): NewStep[] {
  return [byCode("", trusted(CODE)), toDo(shortcut, label)];
}

export function isCall(step: Step): step is CallStep {
  return step.kind === "call";
}

export function isAnswer(step: Step): step is AnswerStep {
  return step.kind === "answer";
}

/** Leaves out the answers that code wrote in a model's place. */
export function modelAnswers(steps: readonly Step[]): AnswerStep[] {
  return steps.filter(isAnswer).filter(({ model }) => model !== CODE);
}

/** As far as the servers reported them. */
export function tokensUsed(answers: readonly Pick<AnswerStep, "usage">[]): number {
  return answers.reduce((sum, { usage }) => sum + (usage ? usage.input + usage.output : 0), 0);
}

/** The label of what `author` writes after reading these steps. */
export function labelAfter(author: string, steps: readonly NewStep[]): Label {
  return derive(
    author,
    steps.map(({ label }) => label),
  );
}

/** The run's context as its steps have narrowed it. */
export function contextAfter(context: RunContext, steps: readonly Step[]): RunContext {
  return steps.filter(isCall).reduce((each, call) => narrow(each, call.narrows), context);
}

export function isOpen(call: CallStep): boolean {
  return ["planned", "asking", "approved", "started"].includes(call.state);
}

/** Nothing else writes to the table, or `#recent` would go stale. A run's id is never used again. */
export class Steps {
  readonly #erasures: Timetable;
  readonly #recent = new RecentSteps();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    due: Due,
  ) {
    this.#erasures = due.timetable("step", (id) => this.blank(ERASED, "id = ?", Number(id)));
  }

  of(run: number): Step[] {
    return this.store.all<Row>(OF_RUN, run).map(parse);
  }

  /** For a turn that prompt after prompt will read. It is the very same list while nothing changes. */
  ofEarlier(run: number): readonly Step[] {
    const known = this.#recent.of(run);
    if (known) return known;
    const rows = this.store.all<Row>(OF_RUN, run);
    const steps = rows.map(parse);
    const characters = rows.reduce((sum, row) => sum + row.detail.length + row.text.length, 0);
    if (!this.store.inTransaction) this.#recent.keep(run, steps, characters);
    return steps;
  }

  get(id: number): Step | undefined {
    const sql = "SELECT id, run, at, detail, length, text FROM steps WHERE id = ?";
    const row = this.store.get<Row>(sql, id);
    return row && parse(row);
  }

  call(id: number): CallStep | undefined {
    const step = this.get(id);
    return step && isCall(step) ? step : undefined;
  }

  /** What these runs did or tried to do, with the work that they delegated. */
  actionsIn(runs: readonly number[] = []): CallStep[] {
    return runs
      .flatMap((run) => this.of(run).filter(isCall))
      .flatMap((call) => [...this.actionsIn(call.covers), ...(call.acts ? [call] : [])]);
  }

  tracesOf(person: string): (Trace & { run: number })[] {
    const rows = this.store.all<{ run: number; trace: string }>(
      `SELECT run, detail -> 'trace' AS trace FROM steps JOIN runs ON runs.id = run
       WHERE person = ? AND context -> 'task' IS NULL AND detail -> 'trace' IS NOT NULL
       ORDER BY steps.id DESC LIMIT ?`,
      person,
      MAX_TRACES,
    );
    return rows.reverse().map(({ run, trace }) => ({ ...(JSON.parse(trace) as Trace), run }));
  }

  wholeText(id: number): string {
    const sql = "SELECT text || rest AS whole FROM steps WHERE id = ?";
    return this.store.get<{ whole: string }>(sql, id)?.whole ?? "";
  }

  add(run: number, ...steps: NewStep[]): void {
    this.#recent.drop(run);
    this.store.transaction(() => {
      for (const step of steps) {
        const id = this.store.insert(
          "INSERT INTO steps (detail, length, text, rest, run, at) VALUES (?, ?, ?, ?, ?, ?)",
          ...columns(step),
          run,
          this.clock.now(),
        );
        if (step.kind === "quote" && step.keepUntil) this.#erasures.set(String(id), step.keepUntil);
        this.#progressed(run, id);
      }
    });
  }

  /** Only an open call, whose text is still empty, may be changed without giving a text. */
  update(call: CallStep, change: Partial<Call>): CallStep {
    const after = { ...call, ...change, length: change.text?.length ?? call.length };
    this.rewrite(call, after);
    return after;
  }

  rewrite({ id, run }: Step, step: NewStep): void {
    this.#recent.drop(run);
    this.store.transaction(() => {
      const sql = "UPDATE steps SET detail = ?, length = ?, text = ?, rest = ? WHERE id = ?";
      this.store.run(sql, ...columns(step), id);
      // Starting the same read over and over is not progress.
      if (step.kind !== "call" || step.state !== "started") this.#progressed(run, id);
    });
  }

  /** Puts `notice` in the place of the text of each step that meets the condition. */
  blank(notice: string, where: string, ...values: Value[]): void {
    this.#recent.dropAll();
    const sql = `UPDATE steps SET text = ?, length = ?, rest = '' WHERE ${where}`;
    this.store.run(sql, notice, notice.length, ...values);
  }

  /** Replaces some words in all that a tool has returned. */
  reword(tool: string, words: string, others: string): void {
    this.#recent.dropAll();
    this.store.run(
      `UPDATE steps SET text = replace(text, ?, ?), length = length(replace(text, ?, ?))
       WHERE detail ->> 'tool' = ? AND instr(text, ?)`,
      ...[words, others, words, others, tool, words],
    );
  }

  removeAll(run: number): void {
    this.#recent.drop(run);
    this.store.run("DELETE FROM steps WHERE run = ?", run);
  }

  #progressed(run: number, step: number): void {
    this.store.run(
      "UPDATE runs SET cutoffs = 0, last_step = max(last_step, ?), active_at = ? WHERE id = ?",
      step,
      this.clock.now(),
      run,
    );
  }
}

/** A step that was loaded can be given as it is: its place in the table is not part of it. */
function columns(step: NewStep & Partial<Saved>): [string, number, string, string] {
  const { text, id, run, at, length, ...detail } = step;
  const loaded = head(text, LOADED_LENGTH);
  return [JSON.stringify(detail), text.length, loaded, text.slice(loaded.length)];
}

function parse({ detail, id, run, at, length, text }: Row): Step {
  return Object.assign(JSON.parse(detail) as NewStep, { id, run, at, length, text });
}
