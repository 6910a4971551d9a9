/** The sign-ins that owners have begun on the admin page: one for each of its sessions. */
import { randomBytes } from "node:crypto";
import type { Audit } from "../../core/audit.ts";
import { MINUTE } from "../../core/clock.ts";
import type { McpServer } from "../../core/config-mcp.ts";
import type { McpServers } from "../../core/mcp/servers.ts";
import { Problem } from "../../core/problem.ts";
import type { Reaching } from "./connection.ts";
import type { Attempt } from "./oauth.ts";

export const SIGN_IN_LIFE = 10 * MINUTE;

export function signIns(
  reaching: Reaching,
  audit: Audit,
  { find, hangUp }: { find(name: string): McpServer; hangUp(name: string): void },
): Pick<McpServers, "beginSignIn" | "finishSignIn" | "signOut"> {
  const { clock, keys } = reaching;
  const attempts = new Map<number, Attempt & { name: string; state: string; until: number }>();

  return {
    async beginSignIn(name, session, back) {
      const { url, ...server } = find(name);
      if (!url || server.token) throw new Problem(`${name} takes no sign-in.`);
      const { beginSignIn } = await import("./oauth.ts");
      const state = randomBytes(24).toString("base64url");
      const attempt = await beginSignIn({ ...server, url }, reaching, { back, state });
      attempts.set(session, { ...attempt, name, state, until: clock.now() + SIGN_IN_LIFE });
      return attempt.url;
    },

    async finishSignIn(actor, session, field) {
      const attempt = attempts.get(session);
      if (attempt?.state !== field("state") || attempt.until < clock.now()) {
        throw new Problem("That sign-in is over, or began in another browser. Start it again.");
      }
      attempts.delete(session);
      await attempt.finish(field);
      hangUp(attempt.name);
      audit.record({
        actor,
        action: "sign in to MCP server",
        target: attempt.name,
        outcome: "done",
      });
      return attempt.name;
    },

    signOut(actor, name) {
      hangUp(find(name).name);
      keys.forget(name);
      audit.record({ actor, action: "sign out of MCP server", target: name, outcome: "done" });
    },
  };
}
