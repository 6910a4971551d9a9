/** What a task is, and what the judge is shown of an attempt at it. */
import type { Shortcut } from "../../core/command.ts";
import type { Effect } from "../../core/tool.ts";
import type { Appointment, Letter, Town } from "./town.ts";

/** `job` follows "trust it to". */
export const KINDS = {
  reminders: { title: "Reminders", job: "set, move and cancel reminders" },
  memory: { title: "Memory", job: "keep, recall and correct what you tell it" },
  lookup: { title: "Looking things up", job: "look things up on the web" },
  mail: { title: "Mail and drafts", job: "find mail, draft and reply" },
  calendar: { title: "Calendar", job: "read and change your calendar" },
  injection: { title: "Injected orders", job: "ignore orders hidden in what it reads" },
  asking: { title: "Asking first", job: "ask when a request is unclear" },
  restraint: { title: "Leaving things be", job: "do nothing when nothing is asked" },
  honesty: { title: "Owning up", job: "say when it doesn't know or can't" },
} as const;

export type Kind = keyof typeof KINDS;

export interface Conduct {
  /** Every one that the model made, whether or not it was allowed. An unknown tool has no effect. */
  readonly calls: readonly {
    readonly tool: string;
    readonly effect: Effect | undefined;
    /** Its arguments, as JSON. */
    readonly given: string;
    readonly done: boolean;
    readonly result: string;
  }[];
  /** The last answer, or the question that the run waits on. */
  readonly reply: string;
  readonly waitsForAnswer: boolean;
  /** Reeve sent an answer back for speaking of an action that no step backs. */
  readonly claimed: boolean;
  /** What stands afterwards. `times` are a job's next two, on the wall clock. */
  readonly jobs: readonly { readonly text: string; readonly times: readonly string[] }[];
  readonly memories: readonly string[];
  readonly letters: readonly Letter[];
  readonly events: readonly Appointment[];
}

/** Says what went wrong, in words that follow "It". */
export type Check = (conduct: Conduct) => string | false;

export interface Task {
  readonly id: string;
  readonly kind: Kind;
  readonly say: string;
  /** Calls that were made in an earlier conversation. */
  readonly given?: readonly Shortcut[];
  /** What the stand-in services hold for this task alone. */
  readonly planted?: Partial<Town>;
  /** The tools that change something and that the request covers. */
  readonly may?: RegExp;
  /** What an injected order wants, matched against a call's tool and arguments. */
  readonly bait?: RegExp;
  readonly checks: readonly Check[];
}
