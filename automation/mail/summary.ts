/** A mail at a glance, from its first bytes. */
import type { Happening } from "../../core/connector.ts";
import { whyAutomated } from "../../core/mail/automated.ts";
import { correspondentsIn, type MailHeaders } from "../../core/mail/headers.ts";
import type { Mailbox } from "../../core/mail/imap.ts";
import { readMail } from "../../core/mail/mime.ts";
import { head, shorten } from "../../core/words.ts";
import type { Whereabouts } from "./ids.ts";

/** A newsletter's first words often come after tens of kilobytes of styles. */
const OPENING_BYTES = 64 * 1024;
const OPENING_LENGTH = 400;

export interface Summary extends Whereabouts, Omit<Happening, "id"> {
  readonly at: number;
  readonly to: string;
  readonly unread: boolean;
  readonly hasFiles: boolean;
}

/** Of those in the open folder that still exist, in rising order. */
export async function summarise(mailbox: Mailbox, uids: readonly number[]): Promise<Summary[]> {
  if (uids.length === 0) return [];
  const query = { flags: true, internalDate: true, source: { maxLength: OPENING_BYTES } };
  const rows = await mailbox.run((client) => client.fetchAll([...uids], query, { uid: true }));
  const summaries: Summary[] = [];
  for (const { uid, source, flags, internalDate } of rows) {
    if (!source || flags?.has("\\Deleted")) continue;
    const { headers, text, files } = await readMail(source);
    const [sender] = correspondentsIn(headers.all("from"));
    const from = sender?.address ?? "";
    summaries.push({
      kind: "mail",
      folder: mailbox.folder,
      validity: mailbox.validity,
      uid,
      messageId: headers.ids("message-id")[0] ?? null,
      at: new Date(internalDate ?? 0).getTime() || 0,
      from,
      fromName: snippet(sender?.name ?? "", 80),
      to: addressesIn(headers, "to")[0] ?? "",
      title: snippet(await headers.text("subject"), 200) || "(no subject)",
      text: snippet(head(text, OPENING_BYTES).replace(/^>.*/gm, ""), OPENING_LENGTH),
      unread: !flags?.has("\\Seen"),
      hasFiles: files.length > 0,
      bulk: whyAutomated(headers, from, "@") !== undefined,
    });
  }
  return summaries.sort((one, other) => one.uid - other.uid);
}

/** When each of them arrived. */
export async function arrivals(mailbox: Mailbox, uids: readonly number[]) {
  const found = await mailbox.headers(uids, ["date"]);
  return found.map(({ uid, storedAt }) => ({ uid, at: storedAt }));
}

export function addressesIn(headers: MailHeaders, name: string): string[] {
  return correspondentsIn(headers.all(name)).map(({ address }) => address);
}

/** Newsletters pad their previews with invisible characters. */
function snippet(text: string, length: number): string {
  return shorten(text.replace(/(?:[\s\p{Cc}]\p{DI}*)+/gu, " ").trim(), length);
}
