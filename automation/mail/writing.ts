/** The ways in which a mail comes to be: new, as a reply, as a draft, and from a draft. */
import { basename } from "node:path";
import { detectMimeType } from "nodemailer/lib/mime-funcs";
import { MAX_FILE_BYTES } from "../../core/channel.ts";
import { explain, readBytes } from "../../core/disk.ts";
import { ifThere } from "../../core/held-folder.ts";
import { MailHeaders } from "../../core/mail/headers.ts";
import { compose } from "../../core/mail/smtp.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Action, type Call, leaving, type Success } from "../../core/tool.ts";
import { shorten, size } from "../../core/words.ts";
import { isMarked } from "../files/reading.ts";
import { blanksIn } from "./amending.ts";
import { file, foldersOf, GONE, locate, lookIn, pathFor } from "./folders.ts";
import { describe, type Letter, MAX_SUBJECT, oneLine, readAddresses, stateOf } from "./letter.ts";
import type { MailParts } from "./parts.ts";
import { draftsOf } from "./places.ts";
import type { Own } from "./post-office.ts";
import { fetchFile, fetchMail } from "./reading.ts";
import { messageIdFor, type Sending, sending } from "./sending.ts";
import { addressesIn } from "./summary.ts";

const MAX_REFERENCES = 20;
const THREAD_HEADERS = ["from", "reply-to", "to", "cc", "subject", "message-id", "references"];
/** Encoding makes files a third larger, and most providers take 25 MB. */
const MAX_ATTACHED = Math.floor(MAX_FILE_BYTES * 0.72);

interface Words {
  readonly body: string;
  readonly to?: string;
  readonly cc?: string;
  readonly subject?: string;
  readonly attach?: readonly string[];
  readonly account?: string;
}

export function send(parts: MailParts, words: Words, call: Call) {
  const { office } = parts;
  const { id } = call.context.person;
  const connector = office.has(id) ? office.mailboxesOf(id, words.account)[0] : undefined;
  return sending(parts, { letter: letterOf(parts, words, call), connector }, call);
}

export async function reply(parts: MailParts, words: Words & Answering, call: Call) {
  return sending(parts, await answerTo(parts, words, call), call);
}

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
  const letter = { ...written, subject: mask(written.subject), text: mask(written.text) };
  const { address, name, localOnly } = connector;
  const messageId = messageIdFor(call, letter, address);
  const blanks = blanksIn(letter).map(code).join(", ");

  /** A second attempt finds the first one's draft, and makes no other. */
  const store = (unlessMissing: boolean) =>
    office.visit(connector, signal, async (mailbox): Promise<Success | undefined> => {
      let uid = await lookIn(mailbox, pathFor(await foldersOf(mailbox), "Drafts"), messageId);
      if (!uid && unlessMissing) return undefined;
      if (!uid) {
        const from = { name: context.person.name, address };
        const message = await compose({ ...letter, from, messageId, headers: {} }, call.at, true);
        uid = await lookIn(mailbox, await file(mailbox, "Drafts", message), messageId);
      }
      const at = { folder: mailbox.folder, validity: mailbox.validity, uid: uid ?? 0, messageId };
      return {
        ok: true,
        output: `Saved as a draft, with the id ${ids.name(connector, [at])[0]?.id}. It is not sent.`,
        receipt: `Saved a draft in ${code(name)}${blanks && `. For you to fill in: ${blanks}`}`,
        undo: JSON.stringify([connector.id, { do: "discard", mails: [at] }]),
        localOnly,
      };
    });

  const card = `**Save this draft?** It won't be sent.\n\n${describe(letter, code(address))}`;
  return {
    target: `drafts of ${name}`,
    state: stateOf(letter),
    scope: draftsOf(connector),
    ...leaving(call, card),
    perform: () => store(false) as Promise<Success>,
    lookUp: () => store(true),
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

interface Answering {
  readonly id: string;
  readonly all?: boolean;
}

/** Code takes the recipients and the thread from the mail, so the model can't get them wrong. */
async function answerTo(
  parts: MailParts,
  words: Words & Answering,
  call: Call,
): Promise<Sending & { connector: Own }> {
  const { office, ids } = parts;
  const { connector, ...at } = ids.toActOn(call, words.id);
  const [stored] = await office.visit(connector, call.signal, async (mailbox) =>
    mailbox.headers([await locate(mailbox, at)], [...THREAD_HEADERS, "in-reply-to"]),
  );
  if (!stored) throw new Problem(GONE);
  const headers = new MailHeaders(stored.bytes);
  const named = (name: string) => addressesIn(headers, name);
  const [from, asked] = [named("from"), named("reply-to")];
  const isOwn = from.includes(connector.address);
  const to = isOwn ? named("to") : asked.length > 0 ? asked : from;
  const others = words.all ? [...named("to"), ...named("cc")] : [];
  const isNew = (each: string) =>
    ![...to, connector.address].includes(each) && !office.isReeves(each);
  const subject = (await headers.text("subject")).replace(/^(?:(?:re|aw|sv|res|antw) ?: *)+/i, "");
  const chain = ["references", "in-reply-to", "message-id"].flatMap((name) => headers.ids(name));
  const [first, ...later] = new Set(chain);
  const letter = letterOf(parts, { body: words.body, attach: words.attach }, call);
  const diverted = !isOwn && to.some((each) => !from.includes(each));
  return {
    connector,
    letter: {
      ...letter,
      to,
      cc: [...new Set(others.filter(isNew))],
      subject: shorten(`Re: ${subject}`.trim(), MAX_SUBJECT),
      references: first ? [first, ...later.slice(1 - MAX_REFERENCES)] : [],
    },
    warning: diverted
      ? `⚠️ The mail came from ${code(from[0] ?? "nobody")}, and asks for replies to go elsewhere.`
      : undefined,
    afterwards: { do: "mark", mails: [at] },
  };
}

function letterOf(
  parts: MailParts,
  { to, cc, subject = "", body, attach = [] }: Words,
  call: Call,
) {
  const files = attach.map((path) => attachmentAt(parts, path, call));
  if (files.reduce((sum, { bytes }) => sum + bytes.length, 0) > MAX_ATTACHED)
    throw new Problem(`A mail can carry ${size(MAX_ATTACHED)} of files.`);
  return {
    to: readAddresses(to),
    cc: readAddresses(cc),
    bcc: [],
    subject: oneLine(subject),
    text: body.replace(/\r\n?/g, "\n"),
    files,
    references: [],
  } satisfies Letter;
}

function attachmentAt({ fence }: MailParts, written: string, { context, label }: Call) {
  if (!context.abilities.includes("files")) throw new Problem("Files can't be attached here.");
  try {
    const { path, holds, inWorkspace } = fence(written, "read", context);
    const bytes = holds === "file" && ifThere(path, (held) => readBytes(held, MAX_ATTACHED));
    if (!bytes) throw new Problem("There is no such file to attach. Use file_list to find it.");
    // Only a run that carries the mark asks before the file leaves this machine.
    if (!label.localOnly && isMarked({ path, inWorkspace }, bytes))
      throw new Problem("That file is local only. Look at it first, with file_read.");
    return { name: basename(path), type: detectMimeType(path), bytes };
  } catch (error) {
    throw new Problem(explain(error));
  }
}
