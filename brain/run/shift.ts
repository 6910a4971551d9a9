import type { Progress } from "./progress.ts";
import type { Run } from "./runs.ts";

/** A run while it is being worked on. */
export interface Shift {
  readonly run: Run;
  readonly signal: AbortSignal;
  readonly progress: Progress;
}
