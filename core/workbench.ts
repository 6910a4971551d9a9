/** The contract for all that projects do on the disk. Each member may throw a `Problem`. */
import type { Coder } from "./config-coders.ts";
import type { RunContext } from "./person.ts";

/** Unlike a `Problem`, its message is outside content: git quotes names that a worker chose. */
export class GitTrouble extends Error {}

export type Reader = Pick<RunContext, "person" | "abilities" | "bounds">;

/** A project's folder, as the fence has just judged it. */
export interface Ground {
  readonly path: string;
  /** As a person would write it. */
  readonly name: string;
  readonly holds: "repository" | "folder" | "nothing";
  readonly localOnly: boolean;
}

/** What has changed in a copy since it was made, as git measured it. */
export interface Changes {
  readonly branch: string;
  /** Absent if the repository had no commit. */
  readonly base?: string;
  readonly commit: string;
  readonly files: readonly string[];
  readonly added: number;
  readonly removed: number;
  /** Absent if it is too large to keep. */
  readonly patch?: Buffer;
}

export interface Ran {
  readonly output: string;
  /** Such as "exit code 1". */
  readonly fault?: string;
}

/** A task's own copy of a project. It is made on first use. */
export interface Copy {
  read(path: string): Promise<string>;
  /** With an empty `old`, it makes a new file. */
  edit(path: string, old: string, replacement: string): Promise<void>;
  search(pattern: string): Promise<Ran>;
  run(command: string, network?: boolean): Promise<Ran>;
  runCoder(coder: Coder, prompt: string): Promise<Ran>;
  /** Commits it. From then until `reopen` it holds that commit alone, and nothing more is recorded. */
  record(message: string): Promise<Changes>;
  reopen(): Promise<void>;
  /** Puts the branch into the project's repository, and leaves its checkout alone. */
  publish(changes: Changes): Promise<void>;
}

export interface Merge {
  /** The branch that is checked out, and its commit. A plain folder has neither. */
  readonly into: string;
  readonly head: string;
  readonly isDone: boolean;
  /** Returns the commit that the branch is at afterwards. */
  perform(): Promise<string>;
}

export interface Push {
  /** Without any password that it holds. */
  readonly remote: string;
  perform(commit: string, branch: string): Promise<Ran>;
}

export type Landing = Pick<Changes, "branch" | "base" | "commit" | "patch">;

export interface Workbench {
  /** Only within the workspace or a grant, which for `write` has to allow writing. */
  ground(written: string, use: "read" | "write", reader: Reader): Ground;
  /** Whether it, or any folder in it, is local only. A worker could read them all. */
  holdsLocalOnly(ground: Ground): Promise<boolean>;
  /** Throws unless this machine has git and a sandbox. */
  ready(): Promise<void>;
  /** Throws unless its program is installed and its secrets are there. */
  checkCoder(coder: Coder): void;
  create(ground: Ground, signal: AbortSignal): Promise<void>;
  notes(ground: Ground, reader: Reader): { name: string; text: string }[];
  /** Returns the name of the file. */
  addNote(ground: Ground, reader: Reader, line: string): string;
  copy(task: number, ground: Ground, reader: Reader, signal: AbortSignal): Copy;
  /** Removes the copy of every task that is no longer under way. */
  sweep(isUnderWay: (task: number) => boolean): Promise<void>;
  /** Each looks, and changes nothing until its `perform`. */
  merge(ground: Ground, landing: Landing, signal: AbortSignal): Promise<Merge>;
  push(ground: Ground, reader: Reader, signal: AbortSignal): Promise<Push>;
}
