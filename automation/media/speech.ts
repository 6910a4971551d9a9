import type { Clock } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import type { Home } from "../../core/home.ts";
import type { Log } from "../../core/log.ts";

export function createSpeech(_parts: {
  home: Home;
  clock: Clock;
  log: Log;
  env: NodeJS.ProcessEnv;
  config(): Config;
  resolve(reference: string): string;
}) {
  return {};
}
