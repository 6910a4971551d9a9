/** `mail_read` and `mail_attachment`. Neither marks anything as read. */
import { MAX_FILE_BYTES } from "../../core/channel.ts";
import { imageTypeOf, safeName } from "../../core/file-kinds.ts";
import type { Mailbox } from "../../core/mail/imap.ts";
import { decodeTransfer, type Mail, type MailFile, readMail } from "../../core/mail/mime.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Action, type Call, failure, type Result } from "../../core/tool.ts";
import { moment, shorten, size } from "../../core/words.ts";
import { resultOf } from "../documents/result.ts";
import { GONE, locate } from "./folders.ts";
import type { Known } from "./ids.ts";
import type { MailParts } from "./parts.ts";
import { addressesIn } from "./summary.ts";

const MAX_MAIL_BYTES = 50 * 1024 * 1024;
const LACKS = {
  encrypted: "[It is encrypted, so its text can't be read here.]",
  "too long": "[It is too long, so this is only its start.]",
};

export interface Fetched {
  readonly mail: Mail;
  readonly uid: number;
  readonly at: number;
}

export async function fetchMail(mailbox: Mailbox, known: Known): Promise<Fetched> {
  const uid = await locate(mailbox, known);
  const stored = await mailbox.read(uid, MAX_MAIL_BYTES);
  if (!stored) throw new Problem(GONE);
  const mail = await readMail(stored.bytes);
  if (stored.bytes.length > MAX_MAIL_BYTES) mail.lack = "too long";
  return { mail, uid, at: stored.storedAt };
}

export async function fetchFile(mailbox: Mailbox, uid: number, file: MailFile): Promise<Buffer> {
  const tooLarge = new Problem(
    `That attachment is over ${size(MAX_FILE_BYTES)}, which is my limit.`,
  );
  if (file.size > MAX_FILE_BYTES) throw tooLarge;
  const stored = await mailbox.read(uid, MAX_MAIL_BYTES, file.part);
  if (!stored) throw new Problem(GONE);
  const bytes = await decodeTransfer(stored.bytes, file.encoding);
  if (bytes.length > MAX_FILE_BYTES) throw tooLarge;
  return bytes;
}

export function read({ office, ids }: MailParts, { id }: { id: string }, call: Call): Action {
  const { person } = call.context;
  const known = ids.find(person.id, id);
  const { connector } = known;
  async function perform(): Promise<Result> {
    const { mail, at } = await office.visit(connector, call.signal, (box) => fetchMail(box, known));
    const files = mail.files.map(
      (file, index) => `${index + 1}. ${file.name} (${size(file.size)})`,
    );
    const content = [
      `Arrived: ${moment(at, person.timezone)}\n${await textOf(mail, files)}`,
      ...(await Promise.all(attachedTo(mail).map((each) => textOf(each)))),
    ].join("\n\n[An attached mail:]\n");
    const from = senderOf(mail);
    return {
      ok: true,
      output: { source: { kind: "mail", name: `from ${from}` }, content },
      localOnly: connector.localOnly,
      receipt: `Read the mail from ${code(from)}`,
    };
  }
  return { target: `mailbox ${connector.name}`, card: `Read the mail ${code(id)}`, perform };
}

export function readAttachment(
  { office, ids, open, outgoing }: MailParts,
  {
    id,
    file: wanted = "1",
    give,
    page,
  }: { id: string; file?: string; give?: boolean; page?: number },
  { context: { person }, signal, uploadLimit }: Call,
): Action {
  const known = ids.find(person.id, id);
  const { connector } = known;
  const { localOnly } = connector;

  async function perform(): Promise<Result> {
    const { bytes, name, type } = await office.visit(connector, signal, async (mailbox) => {
      const { mail, uid } = await fetchMail(mailbox, known);
      const file =
        mail.files.find((each) => each.name.toLowerCase() === wanted.toLowerCase()) ??
        mail.files[Number(wanted) - 1];
      if (!file) throw new Problem("It has no such attachment. mail_read lists them by number.");
      return { ...file, name: shorten(file.name, 200), bytes: await fetchFile(mailbox, uid, file) };
    });
    if (give) {
      if (bytes.length === 0) return failure("That attachment is empty.");
      if (bytes.length > uploadLimit) return failure("This chat can't carry that file.");
      const receipt = `Attached ${code(name)} (${size(bytes.length)})`;
      const output = "It will be sent with your reply.";
      const upload = {
        name: safeName(name),
        type: imageTypeOf(bytes) ?? "application/octet-stream",
        size: bytes.length,
        path: outgoing.put(bytes).path,
      };
      return { ok: true, output, receipt, files: [upload], deeds: ["sent"], localOnly };
    }
    const reader = { timezone: person.timezone, signal, page };
    const reading = await open.document({ name, bytes, type }, reader);
    if (reading.kind === "other")
      return failure(
        "That kind of file holds no text. With give, the person gets the file itself.",
      );
    const result = resultOf(reading, {
      source: { kind: "attachment", name },
      bytes,
      shelf: outgoing,
    });
    const receipt = result.receipt ?? `Read the attachment ${code(name)}`;
    return result.ok ? { ...result, receipt, localOnly } : result;
  }

  return {
    target: `mailbox ${connector.name}`,
    card: `Open an attachment of ${code(id)}`,
    perform,
  };
}

export function senderOf({ headers }: Pick<Mail, "headers">): string {
  return addressesIn(headers, "from")[0] ?? "an unknown sender";
}

function attachedTo(mail: Mail): Mail[] {
  return mail.attached.flatMap((each) => [each, ...attachedTo(each)]);
}

async function textOf({ headers, text, lack }: Mail, files: readonly string[] = []) {
  const lines = [];
  for (const name of ["From", "Reply-To", "To", "Cc", "Subject"]) {
    const value = await headers.text(name.toLowerCase());
    if (value) lines.push(`${name}: ${shorten(value, 1000)}`);
  }
  if (files.length > 0) lines.push("Attachments, which mail_attachment opens:", ...files);
  return paragraphs(lines.join("\n"), lack && LACKS[lack], text.trim());
}
