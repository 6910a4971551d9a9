/** `mail_archive`. It moves mail out of the inbox, and deletes nothing. */
import { INBOX } from "../../core/mail/imap.ts";
import { code } from "../../core/markdown.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import type { Action, Call, Result } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import { folderFor, lookIn, move, seek } from "./folders.ts";
import type { Whereabouts } from "./ids.ts";
import type { MailParts } from "./parts.ts";
import { inboxOf } from "./places.ts";
import { type Summary, summarise } from "./summary.ts";

export async function archive(
  { office, ids }: MailParts,
  { ids: named }: { ids: readonly string[] },
  call: Call,
): Promise<Action> {
  const { signal } = call;
  const known = named.map((id) => ids.toActOn(call, id));
  const connector = known[0]?.connector;
  if (!connector || known.some((each) => each.connector.id !== connector.id))
    throw new Problem("Archive the mail of one account at a time.");
  const mails = await office.visit(connector, signal, async (mailbox) => {
    const uids = new Set<number>();
    for (const each of known) {
      let uid = await seek(mailbox, each);
      // At Gmail, a mail that was found among all mail may be in the inbox as well.
      if (mailbox.folder !== INBOX) uid = await lookIn(mailbox, INBOX, each.messageId);
      if (uid) uids.add(uid);
    }
    await mailbox.select(INBOX);
    return summarise(mailbox, [...uids]);
  });
  if (mails.length === 0) throw new Problem("None of those is in the inbox any more.");

  const perform = () =>
    office.visit(connector, signal, async (mailbox): Promise<Result> => {
      const folder = await folderFor(mailbox, "Archive");
      const moved: Whereabouts[] = [];
      const receipt = () => `Archived ${count(moved.length, "mail")} in ${code(connector.name)}`;
      try {
        for (const mail of mails) {
          await mailbox.select(INBOX);
          if (mailbox.validity !== mail.validity) throw new Problem("The inbox was renumbered.");
          moved.push(await move(mailbox, mail.uid, folder, mail));
        }
      } catch (error) {
        if (moved.length === 0) throw error;
        const output = {
          source: { kind: "mail server", name: connector.name },
          content: messageOf(error),
        };
        return { ok: false, output, receipt: `${receipt()}, and failed at the next` };
      }
      const undo = JSON.stringify([connector.id, { do: "restore", mails: moved }]);
      return {
        ok: true,
        output: `Archived ${count(moved.length, "mail")}.`,
        receipt: receipt(),
        undo,
      };
    });

  return {
    target: `inbox of ${connector.name}`,
    card: `**Archive ${count(mails.length, "mail")} in ${code(connector.name)}?**\n\n${mails.map(lineFor).join("\n")}`,
    scope: inboxOf(connector),
    perform,
  };
}

function lineFor({ title, from }: Summary): string {
  return `- ${code(title)} from ${code(from)}`;
}
