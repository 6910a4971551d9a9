/**
 * The contract for tools. A call has two halves: `prepare` looks and changes nothing, and the
 * action that it returns is performed only if the gate, or a person, allows it. `prepare` runs
 * again when an approved call resumes, and the person is asked anew if the action then differs.
 */
import type { z } from "zod";
import type { Upload } from "./channel.ts";
import type { Shortcut } from "./command.ts";
import type { Label, Outside } from "./label.ts";
import type { Ability, RunContext } from "./person.ts";

/** From the mildest to the gravest. */
export const EFFECTS = ["read", "self", "fetch", "write", "send", "danger"] as const;
export type Effect = (typeof EFFECTS)[number];

/** What a reply may truthfully say was done, once the action has succeeded. */
export type Deed = "saved" | "sent" | "scheduled" | "remembered" | "deleted" | "bought" | "ran";

export interface Said {
  readonly text: string;
  /** Its line in the history. A private conversation has none. */
  readonly line?: string;
}

export interface Call {
  readonly run: number;
  readonly context: RunContext;
  /** The label of the arguments, which whatever the tool stores must carry. */
  readonly label: Label;
  /** What the requester typed in this turn and the one before, oldest first. */
  readonly said: readonly Said[];
  /** The largest file that can go with the reply, in bytes. Zero if the channel carries none. */
  readonly uploadLimit: number;
  /** When the call was made or last amended. It stays the same while a card waits. */
  readonly at: number;
  /** To the tool's own questions about this call, oldest first. */
  readonly answers: readonly string[];
  /** From the call before, if this one was its `next`. */
  readonly carried?: unknown;
  readonly signal: AbortSignal;
}

/** An exact target that a grant can name, and a few plain words for it. */
export interface Destination {
  readonly target: string;
  readonly name: string;
  /** A sentence for the card of a job that may reach it. */
  readonly caution?: string;
  /** Its host, if it is a web site. */
  readonly site?: string;
}

export interface Proposal {
  /** Exactly what is acted on: an address, a real path, a recipient. It goes in the audit log. */
  readonly target: string;
  /** Markdown such as "merging task #3", for a receipt where the target would mean nothing to a person. */
  readonly gist?: string;
  /** The mail addresses that it reaches. The card says if one was read, and not typed. */
  readonly recipients?: readonly string[];
  /** A graver effect than the tool's own, for these arguments. A milder one is ignored. */
  readonly effect?: Effect;
  /** Markdown for the card, with the real arguments whole. Pass them through `markdown.ts`. */
  readonly card: string;
  /** Whatever else the approval rests on, such as a hash of the file that would be replaced. */
  readonly state?: string;
  /** What a grant would cover. Without it, no grant for an hour applies. */
  readonly scope?: Destination;
  /** It is one step of a task, which its card approves whole. Paying and deleting never are. */
  readonly errand?: Errand;
  /** It controls the person's own screen or browser, and so waits while any card of theirs does. */
  readonly onScreen?: boolean;
  /** Shown with the card, such as a screenshot. `state` has to cover whatever matters in them. */
  readonly files?: readonly Upload[];
  /** The card offers Edit, which asks this. The answer goes to the tool, and a new card follows. */
  readonly edit?: Omit<Question, "amends">;
}

/** A task in a browser or on the desktop. Its grant ends with the run, or sooner. */
export interface Errand {
  readonly tools: readonly string[];
  /** The action's own scope is one of them. */
  readonly destinations: readonly Destination[];
  readonly life: number;
}

export interface Action extends Proposal {
  perform(): Promise<Result | Question>;
  /** After an attempt that was cut off: its result, if it can be seen to have taken effect. */
  lookUp?(): Promise<Success | undefined>;
}

/** Touches only the database, so it is stored with its result and is never in doubt after a crash. */
export interface Change extends Proposal {
  commit(): Result;
}

/** What a step in a page or a window did, in terms that mean the same another day. */
export interface Trace {
  /** A browser's profile, or "desktop". */
  readonly place: string;
  /** As a sequence's file would hold it. */
  readonly step: { readonly do: string } & Readonly<Record<string, unknown>>;
  /** The addresses at which it acted, or to which it led. */
  readonly reached?: readonly (string | undefined)[];
  /** Afterwards: the page's address or the window's title, and a digest of what it showed. */
  readonly after?: { readonly at: string; readonly shows?: string };
}

export interface Success {
  readonly ok: true;
  /** A string only if Reeve's own code wrote all of it, apart from the call's own arguments. */
  readonly output: string | Outside;
  /** One short line of Markdown, shown under the reply. Every action gives one. */
  readonly receipt?: string;
  /** Markdown on what code measured. It heads the reply, and begins with a receipt's mark. */
  readonly stamp?: string;
  /** Handed to the tool's `undo` if the person presses Undo. */
  readonly undo?: string;
  /** Addresses that a search returned, which an exposed run may open without asking. */
  readonly found?: readonly string[];
  /** Sent with the reply. */
  readonly files?: readonly Upload[];
  /** Shown to a model that can see, until the run has a newer one. Make `output` outside content. */
  readonly image?: Upload;
  readonly localOnly?: boolean;
  /** Of the stored texts that the output quotes. */
  readonly label?: Label;
  /** What was done, if it is less than the tool's own deeds. */
  readonly deeds?: readonly Deed[];
  /** Markdown for the person, where code made the call and no model will tell them the output. */
  readonly shown?: string;
  /** A call that follows with no model asked. It is saved with this result, and passes the gate. */
  readonly next?: Shortcut;
  readonly trace?: Trace;
  /** How a command that had its effect ended badly, such as with an exit code. */
  readonly fault?: string;
  /** The run ends here, with no reply. */
  readonly ends?: boolean;
  /** Names of tools. The rest of the run may use no other. */
  readonly narrows?: readonly string[];
  /** The output is a stretch of a stored step's text, and keeps that step's label. */
  readonly rereads?: {
    readonly step: number;
    readonly from: number;
    readonly length: number;
    readonly label: Label;
  };
}

export interface Failure extends Pick<Success, "shown" | "files" | "trace" | "label" | "stamp"> {
  readonly ok: false;
  /** What went wrong and how to put it right, under the same rule as a success's output. */
  readonly output: string | Outside;
  /** What was done before it failed. Without it, the person is told that nothing was. */
  readonly receipt?: string;
}

export type Result = Success | Failure;

/** Makes the run wait for the requester, whose answer becomes the call's result. */
export interface Question {
  readonly question: string;
  readonly options: readonly string[];
  /** The answer goes to the tool instead, which prepares the call again. */
  readonly amends?: boolean;
}

/**
 * Arguments may repeat whatever the model has read. If that was local only and they would leave the
 * machine, the action is a `send` that no grant covers, so the person sees them first.
 */
export function leaving(
  { label }: Call,
  card: string,
  risk = "these words may leave this machine",
): Pick<Proposal, "card" | "effect" | "scope"> {
  if (!label.localOnly) return { card };
  const warning = `⚠️ I've read something that is local only, and ${risk}.`;
  return { effect: "send", scope: undefined, card: `${card}\n\n${warning}` };
}

export function failure(output: string | Outside): Failure {
  return { ok: false, output };
}

export interface Tool<Arguments extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  /** `core` tools are always offered; the others once `open_tools` has loaded their set. */
  readonly set: string;
  /** Another set, which is of use once this tool has been called. */
  readonly opens?: string;
  /** Read by a small model on every turn, so keep it to a line. */
  readonly description: string;
  /** Flat: strings, numbers, booleans, enums and lists of strings. Only an MCP server's may nest. */
  readonly arguments: Arguments;
  /** A tool that declares none counts as `danger`. */
  readonly effect?: Effect;
  readonly needs: Ability;
  readonly deeds?: readonly Deed[];
  /** The status line while it runs, such as "Reading a page". */
  readonly activity: string;
  /** Fails here, not in `perform`, whatever would be refused anyway: nobody is asked about it. */
  prepare(args: z.output<Arguments>, call: Call): Promise<Action | Change | Question | Failure>;
  /** Whether typed words answer a question that `amends`. Any others are a message of their own. */
  takes?(answer: string): boolean;
  /** The scope that its actions would have for a recipient or folder. "" asks for its usual one. */
  destination?(named: string, context: RunContext): Destination | undefined;
  /** Takes back a success. Returns a line of Markdown, or throws a `Problem` saying why not. */
  undo?(token: string, context: RunContext): string;
}

/** Infers the type of `prepare`'s arguments from the schema. */
export function defineTool<Arguments extends z.ZodObject>(tool: Tool<Arguments>): Tool {
  return tool;
}
