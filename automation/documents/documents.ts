import type { Clock } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";

export function documentOpener(_parts: { clock: Clock; log: Log; env: NodeJS.ProcessEnv }) {
  return async () => ({ kind: "other" }) as const;
}
