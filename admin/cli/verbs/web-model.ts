import type { Cli } from "./topic.ts";

export function webModelVerbs(_: Cli): void {}
