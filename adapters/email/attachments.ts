/** An attachment stays in the mailbox, and is fetched alone, on a connection of its own. */
import { parse } from "node:path";
import { type Attachment, ChannelError, MAX_FILE_BYTES } from "../../core/channel.ts";
import { digestOf } from "../../core/digest.ts";
import type { Account } from "../../core/mail/account.ts";
import { Mailbox } from "../../core/mail/imap.ts";
import { decodeTransfer, type MailFile } from "../../core/mail/mime.ts";
import { isSound } from "../../core/speech.ts";
import { type Arrival, MAX_MAIL_BYTES } from "./incoming.ts";
import { REPLY_PREFIX } from "./phrases.ts";

const REFERENCE = /^(\w+) (\d+) ([\d.]+) (\d+) ([\w-]*)$/;

export function attachmentOf({ validity, uid }: Arrival, file: MailFile): Attachment {
  const { name, type, size, part } = file;
  const encoding = file.encoding.replace(/[^\w-]/g, "");
  return { name, type, size, reference: [brief(validity), uid, part, size, encoding].join(" ") };
}

/**
 * Whether a mail with no words is a voice note. A recorder names the mail after its file, but so does
 * an app that shares somebody's voicemail, so only a subject that says so makes it certain.
 */
export function voiceIn(
  files: readonly MailFile[],
  subject: string,
  isReply: boolean,
): Attachment["voice"] {
  const [file, ...more] = files;
  if (!file || more.length > 0 || !isSound(file)) return undefined;
  if (/^voice note$/i.test(subject.replace(REPLY_PREFIX, "").trim())) return "own";
  return isReply || [file.name, parse(file.name).name, ""].includes(subject) ? "likely" : undefined;
}

export async function download(
  account: Account,
  reference: string,
  signal: AbortSignal,
): Promise<Buffer> {
  const gone = new ChannelError("refused", "That mail is no longer in the inbox.");
  const [, validity, uid, part, size, encoding = ""] = REFERENCE.exec(reference) ?? [];
  if (!part) throw gone;
  if (Number(size) > MAX_FILE_BYTES) throw new ChannelError("refused", "That file is over 25 MB.");
  const mailbox = await Mailbox.open(account, signal);
  try {
    // After a renumbering, this UID may be somebody else's mail.
    if (brief(mailbox.validity) !== validity) throw gone;
    const stored = await mailbox.read(Number(uid), MAX_MAIL_BYTES, part);
    if (!stored) throw gone;
    const bytes = await decodeTransfer(stored.bytes, encoding);
    // A server may differ over line ends, but by more only if it numbers the parts another way.
    if (Math.abs(bytes.length - Number(size)) > 2) {
      throw new ChannelError("refused", "That file arrived damaged.");
    }
    return bytes;
  } finally {
    mailbox.close();
  }
}

function brief(validity: string): string {
  return digestOf(validity).slice(0, 16);
}
