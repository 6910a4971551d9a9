/** The admin page as the rest of Reeve sees it: `/admin`, `reeve admin`, and a router that loads on first use. */
import type { Brain } from "../../brain/brain.ts";
import type { ChangingModels } from "../../brain/models/models.ts";
import { BLANK } from "../../brain/outbox/outbox.ts";
import type { CheckChannel } from "../../core/channel-check.ts";
import type { Command } from "../../core/command.ts";
import type { Calendars, Mailboxes } from "../../core/connector.ts";
import type { Connectors } from "../../core/connectors.ts";
import type { PageHandedTo } from "../../core/handed-page.ts";
import type { McpServers } from "../../core/mcp/servers.ts";
import { Problem } from "../../core/problem.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { Settings } from "../../core/settings.ts";
import type { WebChat } from "../../core/web-chat.ts";
import { count, span } from "../../core/words.ts";
import type { Scheduling } from "../../jobs/jobs.ts";
import type { SystemAgents } from "../../jobs/system/system-agents.ts";
import type { Api } from "../api/api.ts";
import type { OpenThrowaway } from "../eval/attempt.ts";
import { Evaluation } from "../eval/evaluation.ts";
import type { Mount, WebServer } from "./server.ts";
import { LINK_LIFE, SIGN_IN, SignIns } from "./sign-ins.ts";

export interface AdminParts {
  readonly brain: Brain;
  readonly api: Api;
  readonly scheduling: Scheduling;
  readonly agents: SystemAgents;
  readonly connectors: Connectors;
  readonly mailboxes: Mailboxes;
  readonly calendars: Calendars;
  readonly web: WebServer;
  readonly chat: WebChat;
  readonly mcp: McpServers;
  readonly handedTo: PageHandedTo;
  readonly settings: Settings;
  readonly secrets: Secrets;
  readonly env: NodeJS.ProcessEnv;
  readonly models: ChangingModels;
  readonly checkChannel: CheckChannel;
  readonly openThrowaway: OpenThrowaway;
  /** Markdown as markup, with no links. */
  readonly render: (markdown: string) => string;
}

export type Admin = ReturnType<typeof createAdmin>;

export function createAdmin(parts: AdminParts) {
  const { brain, web, render } = parts;
  const settings = () => parts.settings.current().admin;
  const stopping = new AbortController();
  const signIns = new SignIns({ ...brain.services, people: brain.people });
  const evaluation = new Evaluation(parts);
  brain.parts.outbox.fillBlanks(SIGN_IN, (id) => signIns.tokenToSend(id));

  function link(token: string): string {
    return `${settings().publicUrl ?? web.url()}${SIGN_IN}?token=${token}`;
  }

  function printedLink(): string {
    // The link would lead nowhere, or hand its token to the program that has the port.
    const server = brain.status.report().features.find(({ name }) => name === "HTTP");
    if (server?.state === "down") throw new Problem(server.detail);
    return link(signIns.link("printed"));
  }

  const command: Command = {
    name: "admin",
    summary: "Get a link to the admin page, or sign out of it",
    needs: "memory",
    run({ person, argument }) {
      if (/^(off|revoke|sign ?out)$/i.test(argument)) {
        return {
          markdown: `Signed you out of ${count(signIns.revokeAll(person.id, person), "browser")}.`,
        };
      }
      if (web.health().state !== "up")
        throw new Problem(`The admin page is down. ${web.health().detail}`);
      const url = link(BLANK);
      const where = settings().publicUrl ? "" : " It opens only on my own machine.";
      const markdown = `${url}\n\nThis signs you in once, within ${span(LINK_LIFE)}.${where} \`/admin off\` signs you out everywhere.`;
      return { markdown, links: [url], blank: [SIGN_IN, signIns.linkToSend(person)] };
    },
  };

  const mount: Mount = {
    path: "/",
    async load() {
      const [{ createSite }, { pagesFor }] = await Promise.all([
        import("./site.ts"),
        import("./pages/pages.ts"),
      ]);
      const pages = pagesFor({ ...parts, signIns, evaluation, signal: stopping.signal });
      return createSite({ ...brain.services, signIns, pages, render, settings });
    },
  };

  const feature = {
    commands: [command],
    stop() {
      stopping.abort();
      return evaluation.stop("Reeve was stopped, so there is no score.");
    },
  };
  return { signIns, evaluation, mount, feature, printedLink };
}
