/** V8's defaults suit a busy page. These flags are plain numbers that it reads anew, so they can be set late. */
import { setFlagsFromString } from "node:v8";

export function tuneEngine(): void {
  // Under steady work it would let a hundred MiB of garbage lie.
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
  // Node.js 20 optimises whatever a few dozen turns have run, which costs more than it ever saves.
  // Later versions wait longer by themselves, and don't know the flag.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=400000");
}
