/** Everything that is said and done in a run, saved as it happens. A run resumes from its steps. */
import type { Upload } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Shortcut } from "../../core/command.ts";
import type { Due, Timetable } from "../../core/due.ts";
import { CODE, type Label, type Source, trusted } from "../../core/label.ts";
import type { RunContext } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import type { Deed, Effect, Trace } from "../../core/tool.ts";
import { narrow } from "../../core/tool-limits.ts";
import { head } from "../../core/words.ts";
import type { ToolCall } from "../models/model.ts";
import type { AttachedFile } from "./attached-file.ts";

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

/** How much of a step's text is loaded with it, which is also the most that one page can show. */
export const LOADED_LENGTH = 100_000;
const MAX_TRACES = 500;
const ERASED = "[No longer kept.]";

/** A watchdog rule that a step's text set off. */
export interface Firing {
  readonly rule: string;
  /** Markdown for `/why`, which follows the rule's name. */
  readonly outcome: string;
  readonly steered?: boolean;
}

interface Common {
  readonly text: string;
  readonly label: Label;
  /** Its line in the searchable history. */
  readonly line?: string;
  /** Set when the text itself is outside content, and not merely derived from some. */
  readonly source?: Source;
  readonly tripped?: readonly Firing[];
  /** Set when the text is a later stretch of another step's. */
  readonly continues?: { readonly step: number; readonly from: number; readonly length: number };
}

/** The requester's own words, or something that came with them. */
export interface Said extends Common {
  readonly kind: "said" | "quote";
  /** The inbox row that it came from. */
  readonly message?: number;
  readonly file?: AttachedFile;
  /** When its text is erased, since others wrote it who never chose to talk to Reeve. */
  readonly keepUntil?: number;
}

/** Code speaking to the model. */
interface Note extends Common {
  readonly kind: "note";
  /** The inbox row that it explains. */
  readonly message?: number;
}

interface Answer extends Common {
  readonly kind: "answer";
  readonly model: string;
  readonly took: number;
  readonly usage?: { readonly input: number; readonly output: number };
  readonly thinking?: string;
  readonly switched?: string;
}

/** The run stopped to have earlier turns summarised. The summary is stored by itself. */
interface Summarising extends Omit<Answer, "kind" | "thinking"> {
  readonly kind: "summary";
}

export type CallState =
  | "planned"
  | "asking"
  | "approved"
  /** The intent is on disk and the result is not. */
  | "started"
  | "done"
  | "failed"
  | "denied"
  | "expired"
  | "unknown"
  /** A dry run came this far. */
  | "rehearsed"
  | "undone";

/** One tool call. It follows the answer that made it, and its text is the result. */
interface Call extends Common {
  readonly kind: "call";
  readonly tool: string;
  readonly arguments: ToolCall["arguments"];
  readonly state: CallState;
  readonly effect?: Effect;
  readonly target?: string;
  /** Its own words for the action, for a receipt that it has not written. */
  readonly gist?: string;
  /** The gate's reason, at its last look. */
  readonly reason?: string;
  /** Of the action that was last shown on a card or started. */
  readonly digest?: string;
  /** True for an action, which is never repeated unasked; false for a read, which may be. */
  readonly acts?: boolean;
  /** An earlier attempt was cut off, and may have taken effect. */
  readonly inDoubt?: boolean;
  readonly approved?: boolean;
  /** To the tool's own questions, and when the last was typed. */
  readonly answers?: readonly string[];
  readonly amendedAt?: number;
  readonly carried?: unknown;
  readonly trace?: Trace;
  readonly ends?: boolean;
  readonly fault?: string;
  /** Runs whose actions get their receipts under this run's reply. */
  readonly covers?: readonly number[];
  /** By a workflow whose result this call takes in. */
  readonly spent?: { readonly answers: number; readonly tokens: number };
  readonly shown?: string;
  /** Its card approved a whole task. */
  readonly errand?: boolean;
  readonly receipt?: string;
  readonly stamp?: string;
  readonly undo?: string;
  readonly deeds?: readonly Deed[];
  readonly found?: readonly string[];
  readonly narrows?: readonly string[];
  readonly files?: readonly Upload[];
  readonly image?: Upload;
}

export type NewStep = Said | Note | Answer | Summarising | Call;

interface Saved {
  readonly id: number;
  readonly run: number;
  readonly at: number;
  /** Of the whole text, of which `text` may be only the start. */
  readonly length: number;
}

export type Step = NewStep & Saved;
export type CallStep = Call & Saved;
export type AnswerStep = Answer & Saved;

type Row = Saved & { detail: string; text: string };

/** Stands in a transcript where a model's answer would. */
export function byCode(text: string, label: Label): NewStep {
  return { kind: "answer", text, label, model: CODE, took: 0 };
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

/** The run's context as its steps have narrowed it. */
export function contextAfter(context: RunContext, steps: readonly Step[]): RunContext {
  return steps.filter(isCall).reduce((each, call) => narrow(each, call.narrows), context);
}

export function isOpen(call: CallStep): boolean {
  return ["planned", "asking", "approved", "started"].includes(call.state);
}

export class Steps {
  readonly #erasures: Timetable;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    due: Due,
  ) {
    this.#erasures = due.timetable("step", (id) => {
      const sql = "UPDATE steps SET text = ?, length = ?, rest = '' WHERE id = ?";
      store.run(sql, ERASED, ERASED.length, Number(id));
    });
  }

  of(run: number): Step[] {
    const sql = "SELECT id, run, at, detail, length, text FROM steps WHERE run = ? ORDER BY id";
    return this.store.all<Row>(sql, run).map(parse);
  }

  /** Every prompt reads a whole conversation, which is much quicker in one query. */
  ofEach(runs: readonly number[]): Map<number, Step[]> {
    const sql = `SELECT id, run, at, detail, length, text FROM steps
      WHERE run IN (SELECT value FROM json_each(?)) ORDER BY run, id`;
    const steps = new Map(runs.map((run) => [run, [] as Step[]]));
    for (const row of this.store.all<Row>(sql, JSON.stringify(runs)))
      steps.get(row.run)?.push(parse(row));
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
    this.store.transaction(() => {
      const sql = "UPDATE steps SET detail = ?, length = ?, text = ?, rest = ? WHERE id = ?";
      this.store.run(sql, ...columns(step), id);
      // Starting the same read over and over is not progress.
      if (step.kind !== "call" || step.state !== "started") this.#progressed(run, id);
    });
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
