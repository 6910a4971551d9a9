/** The contract for something that sets a job off. It calls `Dispatch.setOff` when it does. */
import type { Call } from "../../core/tool.ts";
import type { Cue, Job } from "../scheduler/job.ts";
import type { Present, Schedule } from "../time/schedule.ts";

/** The values of `on` in `job_create`. */
export const TRIGGER_KINDS = ["page", "feed", "file", "message", "job", "webhook"] as const;

/** Characters of a change or a message that go along. */
export const MAX_CARRIED = 8000;

export interface Wanted {
  readonly target: string;
  readonly looks?: Schedule;
  /** The job that is to have it, unless that is new. */
  readonly job?: number;
}

export interface Trigger {
  readonly kind: (typeof TRIGGER_KINDS)[number];
  /** A few words for the model on what `target` is. */
  readonly target: string;
  /** Whether it has to look for itself, so that `when` says how often. */
  readonly looks?: boolean;
  /** Changes nothing and starts no traffic. Throws a `Problem` that says what is wrong. */
  read(wanted: Wanted, call: Call): Cue;
  /** Runs in the transaction that gives a job this trigger. It may tell the person something. */
  installed?(job: Job): void;
  /** Sentences of Markdown for `/why`. A model reads them as trusted, so they quote nothing outside. */
  standing?(job: Job, present: Present): string | undefined;
}

export function triggerOf({ trigger }: Job, among: readonly Trigger[]): Trigger | undefined {
  return among.find(({ kind }) => kind === trigger?.kind);
}
