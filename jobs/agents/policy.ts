/** What an agent is for and may do. All of it is plain data, so that one hash covers an approval. */
import { parseQuietHours, type QuietHours } from "../../brain/trust/quiet-hours.ts";
import { allowsPath, allowsSite } from "../../core/bounds.ts";
import { digestOf } from "../../core/digest.ts";
import { paragraphs } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import type { Effect } from "../../core/tool.ts";
import { narrow } from "../../core/tool-limits.ts";

export const ANY_SITE = "any";

/** An empty list grants nothing. */
export interface Setup {
  readonly instructions: string;
  /** Empty if it has none, as `when` and `quiet` may be. */
  readonly objective: string;
  readonly autonomy: boolean;
  /** In the person's words. Without them, it chooses its own times. */
  readonly when: string;
  readonly quiet: string;
  /** Single tools, so that one which a set or a server gains later is not granted. */
  readonly tools: readonly string[];
  readonly servers: readonly string[];
  readonly effects: readonly Effect[];
  readonly folders: readonly string[];
  readonly sites: readonly string[];
  readonly to: readonly string[];
  /** Unasked, in 24 hours. */
  readonly wakes: number;
  /** These two are for one wake, with all that it delegates. */
  readonly steps: number;
  readonly tokens: number;
  readonly depth: number;
}

/** Its keys stand in the order of the file. */
export const BLANK: Setup = {
  instructions: "",
  objective: "",
  autonomy: false,
  when: "",
  quiet: "",
  tools: [],
  servers: [],
  effects: [],
  folders: [],
  sites: [],
  to: [],
  wakes: 24,
  steps: 20,
  tokens: 200_000,
  depth: 0,
};

export const KEYS = Object.keys(BLANK) as (keyof Setup)[];

export function changesBetween(one: Setup, other: Setup): string[] {
  return KEYS.filter((key) => digestOf(one[key]) !== digestOf(other[key]));
}

/** Otherwise its wakes are shown none of the person's memories, not even by automatic recall. */
export function readsMemories({ tools }: Setup): boolean {
  return tools.some((name) => /^(?:recall$|memory_)/.test(name));
}

export function hashOf(setup: Setup): string {
  return digestOf(KEYS.map((key) => setup[key]));
}

export function shortHashOf(setup: Setup): string {
  return hashOf(setup).slice(0, 12);
}

/** Whether `next` allows nothing that `now` does not. New words count as more: nobody can weigh them. */
export function isNarrower(next: Setup, now: Setup): boolean {
  const among = (key: "tools" | "servers" | "effects" | "to") =>
    next[key].every((each) => (now[key] as readonly string[]).includes(each));
  const [inner, outer] = [boundsOf(next), boundsOf(now)];
  return (
    next.instructions === now.instructions &&
    [now.objective, ""].includes(next.objective) &&
    (!next.autonomy || (now.autonomy && next.when === now.when && isQuieter(next, now))) &&
    (["tools", "servers", "effects", "to"] as const).every(among) &&
    next.folders.every((folder) => allowsPath(outer, folder)) &&
    (inner.sites?.every((site) => allowsSite(outer, site)) ?? !outer.sites) &&
    (["wakes", "steps", "tokens", "depth"] as const).every((key) => next[key] <= now[key])
  );
}

function isQuieter(next: Setup, now: Setup): boolean {
  const [outer, inner] = [parseQuietHours(next.quiet), parseQuietHours(now.quiet)];
  if (!outer || !inner) return !inner;
  const length = ({ from, to }: QuietHours) => (to - from + 24 * 60) % (24 * 60);
  return length({ from: outer.from, to: inner.from }) + length(inner) <= length(outer);
}

export function boundsOf({ effects, folders, sites, depth }: Setup) {
  return { effects, folders, sites: sites.includes(ANY_SITE) ? undefined : sites, depth };
}

/** The context, kept to the policy. It must not have bounds already. */
export function keptTo(context: RunContext, name: string, setup: Setup): RunContext {
  const { instructions, objective, steps, tokens } = setup;
  const aim = objective && `Your objective: ${objective}`;
  return {
    ...narrow(context, setup.tools),
    instructions: paragraphs(`You are the agent "${name}".`, instructions, aim),
    bounds: boundsOf(setup),
    budget: { steps, allowance: { answers: steps, tokens } },
  };
}
