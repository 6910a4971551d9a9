/** What the CLI can ask for. It is the same function whether Reeve is running or the CLI opens the store. */
import { z } from "zod";
import type { Brain } from "../brain/brain.ts";
import type { Models } from "../brain/models/model.ts";
import type { Audit } from "../core/audit.ts";
import type { Caller } from "../core/local-socket.ts";
import type { McpServers } from "../core/mcp/servers.ts";
import { ROLES } from "../core/person.ts";
import type { Api } from "./api/api.ts";
import { tokenOperations } from "./api/operations.ts";
import { mcpOperations } from "./mcp-operations.ts";
import { memoryOperations } from "./memory-operations.ts";
import { peopleOperations } from "./people-operations.ts";
import type { Admin } from "./web/admin.ts";
import { type WebModelParts, webModelOperations } from "./web-model-operations.ts";

const CLI = "@cli";

const pairInput = z.object({ role: z.enum(ROLES).optional(), name: z.string().optional() });

export type Operations = ReturnType<typeof createOperations>;

export function createOperations(
  parts: WebModelParts & {
    brain: Brain;
    admin: Admin;
    api: Api;
    mcp: McpServers;
    models: Models;
    audit: Audit;
    running: boolean;
    timezone: () => string;
    mask: (text: string) => string;
  },
) {
  const { brain, admin, models, audit, running } = parts;
  const report = async () => ({
    running,
    pid: running ? process.pid : undefined,
    ...brain.status.report(),
  });
  return {
    ...memoryOperations(parts),
    ...mcpOperations(parts.mcp, CLI),
    ...webModelOperations(parts, CLI),
    ...peopleOperations(brain.parts, CLI),
    ...tokenOperations(parts.api.tokens, brain.people, CLI),

    async pair(input?: unknown) {
      const { expiresAt, ...invitation } = brain.pairing.invite(CLI, pairInput.parse(input ?? {}));
      return { ...invitation, expiresAt: new Date(expiresAt).toISOString() };
    },

    /** As last seen, at no cost. */
    report,

    /** After a fresh look at the models. */
    async status() {
      await models.check(new AbortController().signal);
      return report();
    },

    evaluate: (input: unknown, caller: Caller) => admin.evaluation.follow(input, caller),

    signInLink: async () => ({ url: admin.printedLink(), running }),
    signOut: async () => ({ ended: admin.signIns.revokeAll(CLI) }),

    halt: async () => ({ halted: true, changed: brain.halt.set(CLI, true) }),
    resume: async () => ({ halted: false, changed: brain.halt.set(CLI, false) }),

    async verifyAudit() {
      return audit.verify();
    },
  };
}
