/** One part is one mail, to the chat's own address and no other. */
import {
  ChannelError,
  type Outgoing,
  type Part,
  type Place,
  type Upload,
} from "../../core/channel.ts";
import type { Account } from "../../core/mail/account.ts";
import { domainOf, normalizeAddress } from "../../core/mail/address.ts";
import { sendMail } from "../../core/mail/smtp.ts";
import { oneLine, shorten } from "../../core/words.ts";
import { noteOf, readUpload } from "../outgoing.ts";
import { page } from "./html.ts";
import { envelopeOf, messageIdFor } from "./thread.ts";

const NEW_SUBJECT_LENGTH = 70;

/** Returns the mail's Message-ID. */
export async function send(
  account: Account,
  address: string,
  place: Place,
  message: Outgoing,
  signal: AbortSignal,
): Promise<string> {
  const { kind, part, key } = message;
  const to = normalizeAddress(place.chat);
  if (!to) throw new ChannelError("refused", "That is not a mail address.");
  const envelope = envelopeOf(place);
  const note = noteOf(message);
  const draft = {
    from: { name: "Reeve", address },
    to: [to],
    subject: envelope ? `Re: ${envelope.subject.replace(/^(?:re: *)+/i, "")}` : subjectOf(part),
    messageId: messageIdFor(place, key, domainOf(address)),
    references: envelope?.references ?? [],
    headers: {
      "Auto-Submitted": envelope && kind !== "notice" ? "auto-replied" : "auto-generated",
      "X-Auto-Response-Suppress": "All",
    },
    text: [part.plain, note].filter(Boolean).join("\n\n"),
    html: page(part.rich, note),
    files: await Promise.all((part.files ?? []).map(load)),
  };
  await sendMail(account, draft, signal);
  return draft.messageId;
}

function subjectOf({ plain, files }: Part): string {
  const line = /\S.*/.exec(plain)?.[0] ?? files?.[0]?.name ?? "";
  return shorten(oneLine(line), NEW_SUBJECT_LENGTH);
}

async function load(file: Upload) {
  return { name: file.name, type: file.type, bytes: await readUpload(file) };
}
