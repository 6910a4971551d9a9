import { HOOKS, type Webhooks } from "../../jobs/triggers/webhooks.ts";
import type { Mount } from "./server.ts";

/** Apart from its router, so that express is loaded only when a webhook is called. */
export function hookMount(webhooks: Webhooks): Mount {
  return { path: HOOKS, load: async () => (await import("./hooks.ts")).hookRouter(webhooks) };
}
