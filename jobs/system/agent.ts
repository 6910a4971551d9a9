/**
 * The contract for a system agent. A pass has two halves: `look` needs no run and no model, and only
 * if it returns work does a run begin. Neither half changes anything: the outcome is stored for them.
 */
import type { Answer, Shortcut } from "../../core/command.ts";
import type { Label } from "../../core/label.ts";
import type { Person } from "../../core/person.ts";
import type { Job } from "../scheduler/job.ts";
import type { Schedule } from "../time/schedule.ts";
import type { Sieve } from "./sieve.ts";

/** As commands and tools spell them. Each is also its runs' task id, and its name under /usage. */
export const AGENT_NAMES = ["triage", "lint", "shared-lint", "review", "brief"] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

export interface Settings {
  readonly on: boolean;
  /** A number is the time from one pass to the next. */
  readonly when: number | Schedule;
  /** For the weather. */
  readonly place?: string;
}

/** What keeps going wrong, by a key that the agent chooses, and in how many passes in a row. */
export type Faults = Readonly<Record<string, { readonly count: number; readonly why: string }>>;

export interface Pass<Cursor> {
  readonly watch: number;
  readonly person: Person;
  readonly subject: string;
  readonly settings: Settings;
  readonly cursor: Cursor | undefined;
  /** The person pressed Run now. */
  readonly asked: boolean;
  /** When its last pass was, or else when it was set up. */
  readonly since: number;
  readonly faults: Faults;
  readonly signal: AbortSignal;
}

/** Code writes all of it. */
export interface Report extends Pick<Answer, "markdown" | "buttons" | "withoutButtons"> {
  readonly label: Label;
  /** For the model, if the person goes on to talk about it. */
  readonly aside?: string;
}

export interface Outcome<Cursor> {
  readonly cursor?: Cursor;
  /** A sentence for the history, which quotes nothing. */
  readonly summary: string;
  /** Markdown on each part that failed, and whose share of the cursor has not moved. */
  readonly troubles?: Readonly<Record<string, string>>;
  /** The next pass should follow at once. */
  readonly more?: boolean;
  /** Runs in the transaction that moves the cursor. Without a report, the pass is silent. */
  report?(pass: number): Report | undefined;
}

export interface Work<Cursor> {
  /** A call that the run makes first, through the gate. */
  readonly first?: Shortcut;
  judge(
    sieve: Sieve,
    first?: { ok: boolean; text: string; label: Label },
  ): Promise<Outcome<Cursor>>;
}

export interface Agent<Cursor = unknown> {
  readonly name: AgentName;
  readonly title: string;
  readonly about: string;
  /** It can be neither changed nor run on request. */
  readonly fixed?: boolean;
  /** It comes at a time that the person chose, so quiet hours do not hold it back. */
  readonly punctual?: boolean;
  /** The least time between passes that a person may choose. */
  readonly soonest?: number;
  defaults(person: Person): Settings;
  /** Those whom it looks at for this person. By default, only their own things. */
  subjects?(person: Person): string[];
  /** A sentence on why it has nothing to do for now. No pass is then due. */
  idle?(person: Person): string | undefined;
  /** Both halves throw a `Problem` if the pass fails. */
  look(pass: Pass<Cursor>): Promise<Omit<Outcome<Cursor>, "report"> | Work<Cursor>>;
}

export function agentNamed(word: string): AgentName | undefined {
  const written = word
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/, "-");
  return AGENT_NAMES.find((name) => name === written);
}

/** After `/why`, a word that one of the person's jobs holds means that job. */
export function meansAgent(word: string, jobs: readonly Job[]): boolean {
  const name = agentNamed(word);
  return name !== undefined && !jobs.some(({ text }) => text.toLowerCase().includes(name));
}
