/** The kinds of step, and what each holds. */
import type { Upload } from "../../core/channel.ts";
import type { Label, Source } from "../../core/label.ts";
import type { Deed, Effect, Trace } from "../../core/tool.ts";
import type { ToolCall } from "../models/model.ts";
import type { AttachedFile } from "./attached-file.ts";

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
export interface Call extends Common {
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

export interface Saved {
  readonly id: number;
  readonly run: number;
  readonly at: number;
  /** Of the whole text, of which `text` may be only the start. */
  readonly length: number;
}

export type Step = NewStep & Saved;
export type CallStep = Call & Saved;
export type AnswerStep = Answer & Saved;
