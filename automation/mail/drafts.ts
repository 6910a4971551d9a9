/** `mail_draft` and `mail_send_draft`. A draft lives in the person's Drafts folder, and nowhere else. */
import type { Mailbox } from "../../core/mail/imap.ts";
import { compose } from "../../core/mail/smtp.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Action, type Call, leaving, type Success } from "../../core/tool.ts";
import { blanksIn } from "./amending.ts";
import { file, foldersOf, lookIn, pathFor } from "./folders.ts";
import { describe, masked, stateOf } from "./letter.ts";
import type { MailParts } from "./parts.ts";
import { draftsOf } from "./places.ts";
import { fetchFile, fetchMail } from "./reading.ts";
import { messageIdFor, sending } from "./sending.ts";
import { addressesIn } from "./summary.ts";
import { answerTo, letterOf, type Words } from "./writing.ts";

export async function saveDraft(
  parts: MailParts,
  words: Words & { reply_to?: string },
  call: Call,
): Promise<Action> {
  const { office, ids, mask } = parts;
  const { context, signal } = call;
  const { letter: written, connector } = words.reply_to
    ? await answerTo(parts, { ...words, id: words.reply_to }, call)
    : {
        letter: letterOf(parts, words, call),
        connector: office.mailboxesOf(context.person.id, words.account)[0],
      };
  const letter = masked(written, mask);
  const { address, name, localOnly } = connector;
  const messageId = messageIdFor(call, letter, address);
  const blanks = blanksIn(letter).map(code).join(", ");

  const find = async (mailbox: Mailbox) =>
    lookIn(mailbox, pathFor(await foldersOf(mailbox), "Drafts"), messageId);

  async function put(mailbox: Mailbox) {
    const from = { name: context.person.name, address };
    const message = await compose({ ...letter, from, messageId, headers: {} }, call.at, true);
    return lookIn(mailbox, await file(mailbox, "Drafts", message), messageId);
  }

  function saved({ folder, validity }: Mailbox, uid = 0): Success {
    const at = { folder, validity, uid, messageId };
    return {
      ok: true,
      output: `Saved as a draft, with the id ${ids.name(connector, [at])[0]?.id}. It is not sent.`,
      receipt: `Saved a draft in ${code(name)}${blanks && `. For you to fill in: ${blanks}`}`,
      undo: JSON.stringify([connector.id, { do: "discard", mails: [at] }]),
      localOnly,
    };
  }

  const card = `**Save this draft?** It won't be sent.\n\n${describe(letter, code(address))}`;
  return {
    target: `drafts of ${name}`,
    state: stateOf(letter),
    scope: draftsOf(connector),
    ...leaving(call, card),
    // A second attempt finds the first one's draft, and makes no other.
    perform: () =>
      office.visit(connector, signal, async (mailbox) =>
        saved(mailbox, (await find(mailbox)) ?? (await put(mailbox))),
      ),
    lookUp: () =>
      office.visit(connector, signal, async (mailbox) => {
        const uid = await find(mailbox);
        return uid ? saved(mailbox, uid) : undefined;
      }),
  };
}

/** It is read as it stands now, with whatever the person changed in their own mail program. */
export async function sendDraft(parts: MailParts, { id }: { id: string }, call: Call) {
  const known = parts.ids.toActOn(call, id);
  const { connector, ...at } = known;
  const letter = await parts.office.visit(connector, call.signal, async (mailbox) => {
    const drafts = pathFor(await foldersOf(mailbox), "Drafts");
    const { mail, uid } = await fetchMail(mailbox, known);
    if (mailbox.folder !== drafts) throw new Problem("That is not a draft. Search with in:drafts.");
    if (mail.lack || mail.attached.length > 0)
      throw new Problem("I can't show all of that draft, so it must be sent from a mail program.");
    const { headers } = mail;
    const files = [];
    for (const each of mail.files)
      files.push({ ...each, bytes: await fetchFile(mailbox, uid, each) });
    return {
      to: addressesIn(headers, "to"),
      cc: addressesIn(headers, "cc"),
      bcc: addressesIn(headers, "bcc"),
      subject: await headers.text("subject"),
      text: mail.text.trim(),
      files,
      references: [...new Set([...headers.ids("references"), ...headers.ids("in-reply-to")])],
    };
  });
  return sending(parts, { letter, connector, afterwards: { do: "discard", mails: [at] } }, call);
}
