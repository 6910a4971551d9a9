/** When something happens. It is stored as JSON. */
import type { Call } from "../../core/tool.ts";

export type Schedule =
  | { readonly kind: "once"; readonly at: number }
  /** From `first` on. Whole days keep the time on the wall clock, and anything else is exact. */
  | {
      readonly kind: "interval";
      readonly every: number;
      readonly first: number;
      readonly zone?: string;
    }
  /** Without a `zone`, it follows its person's. */
  | { readonly kind: "cron"; readonly cron: string; readonly zone?: string };

/** The moment and the place from which words such as "tomorrow" are read. */
export interface Present {
  readonly now: number;
  readonly zone: string;
}

/** As of the call, so that "in an hour" means the same when its card is answered later. */
export function presentOf({ at, context }: Call): Present {
  return { now: at, zone: context.person.timezone };
}

export type Reading =
  | { readonly schedule: Schedule }
  /** Missing, unclear or past. Each option reads, as an answer, to one schedule. */
  | { readonly question: string; readonly options: readonly string[] }
  /** Impossible: a sentence of Markdown that gives the reason. */
  | { readonly refusal: string };
