/** What the drills share. `npm test` runs them short, and `npm run drill` at full size. */
import { inject } from "vitest";
import { table } from "../bench/table.ts";

export const { full: FULL, seed: SEED } = inject("drill");

export const sized = ({ short, full }) => (FULL ? full : short);

/** Takes figures as a benchmark gives them: `{ measure, value, unit?, atMost?, atLeast? }`. */
export function report(name, figures) {
  if (!FULL) return;
  const rows = figures.map((figure) => ({ name, ...figure }));
  process.stdout.write(`\n${table(rows, "Drill")}\n\nSEED=${SEED}\n`);
}
