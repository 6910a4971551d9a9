/** What the HTTP server serves for jobs. The API and the admin page each bring their own mount. */
import { HOOKS, type Webhooks } from "../../jobs/triggers/webhooks.ts";
import type { Mount } from "./server.ts";

export function mountsFor({ webhooks }: { webhooks: Webhooks }): Mount[] {
  return [{ path: HOOKS, load: async () => (await import("./hooks.ts")).hookRouter(webhooks) }];
}
