import type { Cli } from "./topic.ts";

export function apiVerbs(_: Cli): void {}
