/** From a model's words to a letter: a new one, or a reply. */
import { basename } from "node:path";
import { detectMimeType } from "nodemailer/lib/mime-funcs";
import { MAX_FILE_BYTES } from "../../core/channel.ts";
import { explain, readBytes } from "../../core/disk.ts";
import { ifThere } from "../../core/held-folder.ts";
import { MailHeaders } from "../../core/mail/headers.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import type { Call } from "../../core/tool.ts";
import { oneLine, shorten, size } from "../../core/words.ts";
import { isMarked } from "../files/reading.ts";
import { GONE, locate } from "./folders.ts";
import { type Letter, MAX_SUBJECT, readAddresses } from "./letter.ts";
import type { MailParts } from "./parts.ts";
import type { Own } from "./post-office.ts";
import { type Sending, sending } from "./sending.ts";
import { addressesIn } from "./summary.ts";

const MAX_REFERENCES = 20;
const THREAD_HEADERS = [
  "from",
  "reply-to",
  "to",
  "cc",
  "subject",
  "message-id",
  "references",
  "in-reply-to",
];
/** Encoding makes files a third larger, and most providers take 25 MB. */
const MAX_ATTACHED = Math.floor(MAX_FILE_BYTES * 0.72);

export interface Words {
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

interface Answering {
  readonly id: string;
  readonly all?: boolean;
}

/** Code takes the recipients and the thread from the mail, so the model can't get them wrong. */
export async function answerTo(
  parts: MailParts,
  words: Words & Answering,
  call: Call,
): Promise<Sending & { connector: Own }> {
  const { office, ids } = parts;
  const { connector, ...at } = ids.toActOn(call, words.id);
  const [stored] = await office.visit(connector, call.signal, async (mailbox) =>
    mailbox.headers([await locate(mailbox, at)], THREAD_HEADERS),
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

export function letterOf(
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
