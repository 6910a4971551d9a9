import { setFlagsFromString } from "node:v8";

/**
 * V8 trades memory for speed as if it had the machine to itself: under steady work it lets a hundred
 * MiB of garbage lie. Both flags are plain numbers that each collection reads, so they can be set late.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
}
