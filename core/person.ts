import type { Bounds } from "./bounds.ts";
import type { Address } from "./channel.ts";

export const ROLES = ["owner", "member", "guest"] as const;
export type Role = (typeof ROLES)[number];

export interface Person {
  /** Fixed for good, never reused, and safe as a folder name. */
  readonly id: string;
  readonly name: string;
  readonly role: Role;
  readonly timezone: string;
  /** What the owner has let a member do beyond their role. */
  readonly allowed?: readonly Ability[];
  /** Their conversations are reviewed for someone else. */
  readonly supervised?: true;
}

/**
 * What a tool or command needs of whoever uses it. `shared` is reading the household's memory,
 * `schedule` is making a job and `jobs` seeing or changing one, `accounts` is one's own mail and
 * calendars, `private` is starting a private conversation, and `host` is this machine beyond the
 * workspace. Only background runs have `task`, only a system agent's has `pass`, and only the runs
 * of a person's own agent have `agent`.
 */
export type Ability =
  | "talk"
  | "search"
  | "web"
  | "files"
  | "memory"
  | "shared"
  | "schedule"
  | "jobs"
  | "task"
  | "message"
  | "accounts"
  | "private"
  | "pass"
  | "agent"
  | "host"
  | "shell"
  | "mcp"
  | "profile"
  | "desktop"
  | "manage";

/** The owner's, and a member's only by the owner's leave. `profile` is the owner's signed-in browser. */
export const ALLOWABLE = ["shell", "mcp", "profile", "desktop"] as const satisfies Ability[];

const MEMBER: readonly Ability[] = [
  "talk",
  "search",
  "web",
  "files",
  "memory",
  "shared",
  "schedule",
  "jobs",
  "message",
  "accounts",
  "private",
];

export const ABILITIES: Readonly<Record<Role, readonly Ability[]>> = {
  owner: [...MEMBER, "host", ...ALLOWABLE, "manage"],
  member: MEMBER,
  guest: ["talk", "search"],
};

export function abilitiesOf({ role, allowed = [], supervised }: Person): readonly Ability[] {
  const all = role === "member" ? [...ABILITIES.member, ...allowed] : ABILITIES[role];
  return supervised ? all.filter((ability) => ability !== "private") : all;
}

/** All that even the owner can do where others see the answer. */
export const GROUP_ABILITIES: readonly Ability[] = ["talk", "search", "web", "schedule"];

/** What a run serves, if no message began it. */
export interface Task {
  /** Such as "job 3". Its grant and its costs go by this. */
  readonly id: string;
  /** Markdown that names it within a sentence. */
  readonly title: string;
  /** What it was approved for. When present, any tool that its grant does not name asks. */
  readonly tools?: readonly string[];
  /** A dry run: it reads, and is only told what it would have done. */
  readonly trial?: boolean;
  /** Its run is a worker's, and never speaks to the person. */
  readonly delegated?: boolean;
  /** The task whose grant it has, if that isn't its own. */
  readonly under?: string;
}

/** A model that was asked for, by its name in the config or by a need such as "deep". */
export interface ModelChoice {
  readonly name: string;
  /** No other may answer in its place. */
  readonly only?: true;
  /** An owner chose it, so it may be hosted though the usual model is their own. */
  readonly approved?: true;
}

/** Bound by code when a run is made, and never changed or taken from a tool's arguments. */
export interface RunContext {
  readonly person: Person;
  /** Where the answer goes. */
  readonly address: Address;
  /** Who will see the answer. */
  readonly audience: "private" | "group";
  /** Whether someone is waiting for it. */
  readonly attended: boolean;
  readonly abilities: readonly Ability[];
  readonly task?: Task;
  /** Code has planned its calls, and no model is asked. */
  readonly scripted?: boolean;
  /** When present, no other tool may be used. Set it with `narrow`. */
  readonly tools?: readonly string[];
  /** Nothing of a `private` conversation is remembered or indexed. `unrecalled` recalls nothing. */
  readonly private?: boolean;
  readonly unrecalled?: boolean;
  /** The name of the persona that the conversation has taken on. */
  readonly persona?: string;
  readonly model?: ModelChoice;
  /** Trusted text that follows the rules in every prompt. */
  readonly instructions?: string;
  readonly bounds?: Bounds;
  readonly budget: {
    readonly steps: number;
    /** Of a worker, with all that it delegates in its turn. */
    readonly allowance?: { readonly answers: number; readonly tokens: number };
  };
}
