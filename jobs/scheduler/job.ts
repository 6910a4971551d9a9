/** Something that Reeve does for a person later: at a time, again and again, or when something happens. */
import type { Address } from "../../core/channel.ts";
import type { Shortcut } from "../../core/command.ts";
import type { Label } from "../../core/label.ts";
import type { RunContext } from "../../core/person.ts";
import type { Destination } from "../../core/tool.ts";
import type { Schedule } from "../time/schedule.ts";

export const MISSED_RULES = ["run", "skip", "ask"] as const;

export interface Plan {
  readonly person: string;
  /** A reminder is delivered as it stands, a to-do also stays until it is done, and a task is a prompt. */
  readonly kind: "remind" | "todo" | "task";
  readonly text: string;
  readonly label: Label;
  /** Set when a task's text is a command, which then runs with no model. */
  readonly call?: Shortcut;
  /** It has a schedule or a trigger. Only a to-do or an agent's may have neither. */
  readonly schedule?: Schedule;
  readonly trigger?: Cue;
  /** Where it was asked for. */
  readonly address: Address;
  readonly audience: RunContext["audience"];
  /** Of the run that made it, which its own runs can only narrow. */
  readonly inherited: Pick<
    RunContext,
    "abilities" | "tools" | "bounds" | "instructions" | "unrecalled"
  > &
    Partial<Pick<RunContext, "budget">>;
  /** The name of the agent whose wakes these are. Only that agent's setup changes the job. */
  readonly agent?: string;
  /** The job of the agent that made this task, whose pause, quiet hours and budget hold for it too. */
  readonly keptBy?: number;
  /** What its card named. The grant itself is kept by the gate, and can be revoked there. */
  readonly tools: readonly string[];
  readonly destinations: readonly Destination[];
  readonly missed: (typeof MISSED_RULES)[number];
  /** Quiet hours do not hold it back. */
  readonly urgent: boolean;
  /** How soon and how late it may put its own next run. Without it, it may not. */
  readonly leeway?: { readonly soonest: number; readonly latest: number };
}

/** What a trigger waits for. */
export interface Cue {
  readonly kind: string;
  readonly target: string;
  /** Markdown that follows the job's name: "on a change to `example.com`, checked every hour". */
  readonly words: string;
  /** When to look, for a trigger that has to. */
  readonly looks?: Schedule;
  /** What the trigger made of `target`, for its own use. */
  readonly filter?: unknown;
}

export interface Job extends Plan {
  readonly id: number;
  /** One that has `ended` is kept for its history, until it is pruned. */
  readonly state: "active" | "paused" | "ended" | "deleted";
  /** Its schedule's next occurrence, unless a snooze or the job itself has moved it. */
  readonly next?: number;
  /** In a row. */
  readonly failures: number;
}

/** Names it in its runs, its grant and its costs. */
export function taskOf({ id, agent }: Pick<Job, "id" | "agent">): string {
  return agent ? `agent ${id} (${agent})` : `job ${id}`;
}
