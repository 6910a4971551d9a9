/** From a mail as the server stores it to a message for the inlet. */
import type { IncomingMessage } from "../../core/channel.ts";
import { digestOf } from "../../core/digest.ts";
import type { Outside } from "../../core/label.ts";
import { whyAutomated } from "../../core/mail/automated.ts";
import { correspondentsIn, MailHeaders } from "../../core/mail/headers.ts";
import { type Mail, readMail } from "../../core/mail/mime.ts";
import { oneLine, shorten } from "../../core/words.ts";
import { attachmentOf, voiceIn } from "./attachments.ts";
import { ownWords } from "./own-words.ts";
import { FORWARD_PREFIX, REPLY_PREFIX } from "./phrases.ts";
import { type Checker, type Proof, prove } from "./proof.ts";
import { MAX_SUBJECT_LENGTH, threadOf } from "./thread.ts";

/** The most that Gmail accepts. A file of 25 MB takes 35 in a mail. */
export const MAX_MAIL_BYTES = 50 * 1024 * 1024;
const MAX_NAME_LENGTH = 100;

const LACKS = {
  encrypted: "encrypted mail",
  "too long": "the rest of a very long mail",
  huge: "attachments of a mail over 50 MB",
};

export interface Arrival {
  readonly validity: string;
  readonly uid: number;
  readonly at: number;
  /** Cut short if it is over `MAX_MAIL_BYTES`. */
  readonly source: Buffer;
}

export type Translation =
  /** `reason` says why the sender is unproven. */
  | { readonly kind: "message"; readonly event: IncomingMessage; readonly reason?: string }
  | { readonly kind: "skip" | "later"; readonly event?: never; readonly reason: string };

/** Unless it is `patient`, a sender who cannot be checked just now is unproven. */
export async function translate(
  arrival: Arrival,
  checker: Checker,
  patient: boolean,
): Promise<Translation> {
  const { source, at } = arrival;
  const headers = new MailHeaders(source);
  const [from] = correspondentsIn(headers.all("from"));
  if (!from) return { kind: "skip", reason: "it names no sender" };
  const automated = whyAutomated(headers, from.address, checker.address);
  if (automated) return { kind: "skip", reason: automated };
  const proof = await prove({ source, headers, at, from: from.address }, checker);
  if (proof.kind === "undecided" && patient) return { kind: "later", reason: proof.reason };

  const mail = await readMail(source);
  const lack = source.length > MAX_MAIL_BYTES ? "huge" : mail.lack;
  const files = lack === "huge" ? [] : mail.files;
  const subject = shorten(await headers.text("subject"), MAX_SUBJECT_LENGTH);
  const id = idOf(mail, proof);
  const { replyTo, follows, ...thread } = threadOf(headers, subject, id);
  const forward = FORWARD_PREFIX.test(subject);
  const carriedOver = follows || forward || REPLY_PREFIX.test(subject);
  const name = shorten(oneLine(from.name), MAX_NAME_LENGTH);

  const words = ownWords(mail.text, { name, forward: forward && mail.attached.length === 0 });
  const kind = forward ? "forwarded message" : "quoted text";
  const quoted = [
    ...(words.quoted ? [{ source: { kind, name: subject || kind }, content: words.quoted }] : []),
    ...(await attachedTo(mail)),
  ];
  const speaks = !forward && mail.attached.length === 0 && !words.text;
  const voice = speaks ? voiceIn(files, subject, carriedOver) : undefined;
  const attachments = files.map((file) => ({
    ...attachmentOf(arrival, file),
    ...(voice && { voice }),
  }));
  const event: IncomingMessage = {
    kind: "message",
    id,
    at,
    place: { chat: from.address, ...thread },
    sender: {
      id: from.address,
      name: name || from.address,
      ...(proof.kind !== "proven" && { unproven: true }),
    },
    text: words.text,
    ...(subject && !carriedOver && !voice && { subject }),
    ...(quoted.length > 0 && { quoted }),
    ...(replyTo && { replyTo }),
    ...(files.length > 0 && { attachments }),
    ...(lack && { unreadable: LACKS[lack] }),
  };
  return { kind: "message", event, reason: proof.kind === "proven" ? undefined : proof.reason };
}

/**
 * The inlet ignores an id that it has seen. So a forgery must not be able to take a real mail's id
 * ahead of it, and a copy of a real mail must not be able to get a new one.
 */
function idOf({ headers, text, files }: Mail, proof: Proof): string {
  const [messageId] = headers.ids("message-id");
  const content = [headers.first("date"), headers.first("subject"), text].map((value) =>
    value?.replace(/\s/g, ""),
  );
  if (proof.kind !== "proven") return `unproven:${digestOf(messageId, content, files)}`;
  return (proof.coversId && messageId) || `content:${digestOf(content, files)}`;
}

async function attachedTo({ attached }: Mail): Promise<Outside[]> {
  const found: Outside[] = [];
  for (const mail of attached) {
    const lines: string[] = [];
    for (const name of ["From", "To", "Date", "Subject"]) {
      const value = await mail.headers.text(name.toLowerCase());
      if (value) lines.push(`${name}: ${value}`);
    }
    const name = correspondentsIn(mail.headers.all("from"))[0]?.address ?? "an unknown sender";
    const content = `${lines.join("\n")}\n\n${mail.text.trim()}`;
    found.push({ source: { kind: "forwarded message", name }, content });
    found.push(...(await attachedTo(mail)));
  }
  return found;
}
