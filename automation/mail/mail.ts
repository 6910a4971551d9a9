/** Joins the parts that serve people's own mailboxes. Nothing in a mailbox is ever a command. */
import type { Command } from "../../core/command.ts";
import type { Mailboxes } from "../../core/connector.ts";
import type { Feature, Services } from "../../core/feature.ts";
import { outgoingShelf } from "../files/shelf.ts";
import { MailIds } from "./ids.ts";
import type { MailParts } from "./parts.ts";
import { asProblem, PostOffice, type PostOfficeParts } from "./post-office.ts";
import { Tidying } from "./tidying.ts";
import { mailTools } from "./tools.ts";

const searchFor = (words: string) => ({
  tool: "mail_search",
  arguments: { query: words || "unread" },
});

const command: Command = {
  name: "mail",
  summary: "List your unread mail, or search it",
  needs: "accounts",
  asCall: searchFor,
  run: ({ argument }) => searchFor(argument),
};

export function createMail(
  services: Services,
  given: Omit<PostOfficeParts, "clock"> & Pick<MailParts, "fence" | "mask">,
): { feature: Feature; mailboxes: Mailboxes } {
  const base = { ...services, ...given };
  const office = new PostOffice(base);
  const tidying = new Tidying({ ...base, office });
  const outgoing = outgoingShelf(services);
  const parts = { ...base, office, tidying, outgoing, ids: new MailIds(base) };
  const load = async () => (await import("./watching.ts")).watching(parts);
  return {
    feature: { tools: mailTools(parts), commands: [command], stop: () => tidying.stop() },
    mailboxes: {
      check: async (...asked) => (await load()).check(...asked).catch(asProblem),
      news: async (...asked) => (await load()).news(...asked).catch(asProblem),
      unread: async (...asked) => (await load()).unread(...asked).catch(asProblem),
    },
  };
}
