/** The mail tools. What does the work is loaded at the first call, with its libraries. */
import { z } from "zod";
import { ChannelError } from "../../core/channel.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem, unlessProblem } from "../../core/problem.ts";
import { type Call, type Destination, defineTool, failure, type Tool } from "../../core/tool.ts";
import { MAX_BODY, MAX_SUBJECT, readAddresses } from "./letter.ts";
import type { MailParts } from "./parts.ts";
import { draftsOf, inboxOf, mailTo } from "./places.ts";
import type { Own } from "./post-office.ts";
import type { Task } from "./tidying.ts";

const id = z.string().trim();
const body = z
  .string()
  .trim()
  .min(1)
  .max(MAX_BODY)
  .describe("Write [[what]] for a fact that only they know");
const subject = z.string().max(MAX_SUBJECT);
const attach = z.array(z.string()).max(20).optional().describe("Paths of files");
const account = z.string().trim().optional();

type Prepared = Awaited<ReturnType<Tool["prepare"]>>;

export function mailTools(parts: MailParts): Tool[] {
  const { office, tidying } = parts;
  const common = { set: "mail", needs: "accounts" } as const;
  const reads = { ...common, effect: "read", activity: "Reading your mail" } as const;
  const sends = {
    ...common,
    effect: "send",
    deeds: ["sent"],
    activity: "Writing a mail",
    destination: (named: string) =>
      unlessProblem(() => (named ? mailTo(readAddresses(named)) : undefined)),
  } as const;
  const changes = (placeIn: (connector: Own) => Destination) =>
    ({
      ...common,
      effect: "write",
      destination: (named: string, { person }: RunContext) =>
        unlessProblem(() => placeIn(office.mailboxesOf(person.id, named)[0])),
      undo(token: string, { person }: RunContext) {
        const [mailbox, task] = JSON.parse(token) as [number, Task];
        const connector = office.mailboxesOf(person.id).find((each) => each.id === mailbox);
        if (!connector) throw new Problem("That account has been removed.");
        tidying.add(connector, task);
        return task.do === "discard"
          ? "I'm removing the draft."
          : "I'm moving it back to the inbox.";
      },
    }) as const;

  function loading<Arguments>(
    load: () => Promise<
      (parts: MailParts, given: Arguments, call: Call) => Prepared | Promise<Prepared>
    >,
  ) {
    return async (given: Arguments, call: Call): Promise<Prepared> => {
      const prepare = await load();
      const action = await (async () => prepare(parts, given, call))().catch(fromServer);
      if (!("perform" in action)) return action;
      return { ...action, perform: () => action.perform().catch(fromServer) };
    };
  }

  return [
    defineTool({
      ...reads,
      name: "mail_search",
      description:
        "List the person's mail. Query: words, unread, from:, to:, subject:, since:7d, in:FOLDER, account:.",
      arguments: z.object({
        query: z.string().trim().max(500).optional(),
        page: z.int().min(1).max(40).optional(),
      }),
      prepare: loading(async () => (await import("./searching.ts")).search),
    }),
    defineTool({
      ...reads,
      name: "mail_read",
      description: "Read one mail whole, by its id.",
      arguments: z.object({ id }),
      prepare: loading(async () => (await import("./reading.ts")).read),
    }),
    defineTool({
      ...reads,
      name: "mail_attachment",
      description: "Read a mail's attachment. With give, hand the file itself to the person.",
      arguments: z.object({
        id,
        file: z.string().trim().optional().describe("Its number or name"),
        give: z.boolean().optional(),
        page: z.int().min(1).optional().describe("Of a scan"),
      }),
      prepare: loading(async () => (await import("./reading.ts")).readAttachment),
    }),
    defineTool({
      ...sends,
      name: "mail_send",
      description: "Send a new mail. The person checks it first.",
      arguments: z.object({
        to: z.string(),
        subject,
        body,
        cc: z.string().optional(),
        attach,
        account,
      }),
      prepare: loading(async () => (await import("./writing.ts")).send),
    }),
    defineTool({
      ...sends,
      name: "mail_reply",
      description: "Answer a mail in its thread. The person checks it first.",
      arguments: z.object({ id, body, all: z.boolean().optional(), attach }),
      prepare: loading(async () => (await import("./writing.ts")).reply),
    }),
    defineTool({
      ...changes(draftsOf),
      name: "mail_draft",
      description: "Save a draft in their mailbox, to be sent later.",
      arguments: z.object({
        body,
        to: z.string().optional(),
        subject: subject.optional(),
        reply_to: id.optional().describe("The id of the mail that it answers"),
        attach,
        account,
      }),
      deeds: ["saved"],
      activity: "Saving a draft",
      prepare: loading(async () => (await import("./drafts.ts")).saveDraft),
    }),
    defineTool({
      ...sends,
      name: "mail_send_draft",
      description: "Send a saved draft, by its id.",
      arguments: z.object({ id }),
      prepare: loading(async () => (await import("./drafts.ts")).sendDraft),
    }),
    defineTool({
      ...changes(inboxOf),
      name: "mail_archive",
      description: "Move mails from the inbox to the archive.",
      arguments: z.object({ ids: z.array(id).min(1).max(50) }),
      activity: "Archiving mail",
      prepare: loading(async () => (await import("./archiving.ts")).archive),
    }),
  ];
}

/** It may quote the server, so it is outside content. */
function fromServer(error: unknown) {
  if (!(error instanceof ChannelError)) throw error;
  return failure({ source: { kind: "mail server", name: "its answer" }, content: error.message });
}
