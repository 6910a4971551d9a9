import type { Cli } from "./topic.ts";

export function evalVerbs(_: Cli): void {}
