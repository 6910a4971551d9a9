/** A mailbox's folders: finding a mail in them, and putting one there. */
import { ChannelError } from "../../core/channel.ts";
import { INBOX, type Mailbox } from "../../core/mail/imap.ts";
import { Problem } from "../../core/problem.ts";
import type { Whereabouts } from "./ids.ts";

/** Gmail has no archive but `All`, which holds every mail that isn't spam or deleted. */
export type Use = "Archive" | "All" | "Sent" | "Drafts" | "Junk" | "Trash";

export interface Folder {
  readonly path: string;
  readonly name: string;
  /** By the server's word, or else by its name in any common language. */
  readonly use?: string;
}

export async function foldersOf(mailbox: Mailbox): Promise<Folder[]> {
  const listed = await mailbox.run((client) => client.list());
  return listed
    .filter(({ flags }) => !flags.has("\\Noselect") && !flags.has("\\NonExistent"))
    .map(({ path, name, specialUse }) => ({ path, name, use: specialUse?.slice(1) }));
}

export function pathFor(folders: readonly Folder[], use: Use): string | undefined {
  const path = folders.find((folder) => folder.use === use)?.path;
  return path ?? (use === "Archive" ? pathFor(folders, "All") : undefined);
}

/** It is made if there is none. */
export async function folderFor(mailbox: Mailbox, use: Use): Promise<string> {
  const path = pathFor(await foldersOf(mailbox), use);
  return path ?? (await mailbox.run((client) => client.mailboxCreate(use))).path;
}

/** Opens the folder, and returns the mail's UID there if it holds it. */
export async function lookIn(
  mailbox: Mailbox,
  folder: string | undefined,
  messageId: string | null,
) {
  if (folder === undefined || !messageId) return undefined;
  await mailbox.select(folder);
  return (await mailbox.search({ header: { "message-id": messageId } }))[0];
}

/** Opens the folder that holds the mail now, and returns its UID there. */
export async function seek(mailbox: Mailbox, mail: Whereabouts): Promise<number | undefined> {
  const folders = await foldersOf(mailbox);
  const last = folders.find(({ path }) => path === mail.folder)?.path;
  if (last !== undefined) {
    await mailbox.select(last);
    // After a renumbering, this UID may be another mail's.
    const same = mailbox.validity === mail.validity;
    if (same && (await mailbox.search({ uid: String(mail.uid) })).length > 0) return mail.uid;
  }
  for (const folder of new Set([last, INBOX, pathFor(folders, "Archive")])) {
    const uid = await lookIn(mailbox, folder, mail.messageId);
    if (uid) return uid;
  }
  return undefined;
}

export const GONE = "That mail has been moved or deleted. Use mail_search to find it again.";

export async function locate(mailbox: Mailbox, mail: Whereabouts): Promise<number> {
  const uid = await seek(mailbox, mail);
  if (uid) return uid;
  throw new Problem(GONE);
}

export async function file(mailbox: Mailbox, use: Use, message: Buffer): Promise<string> {
  const folder = await folderFor(mailbox, use);
  const flags = use === "Drafts" ? ["\\Seen", "\\Draft"] : ["\\Seen"];
  // The client leaves out any flag that the open folder doesn't allow, and a read-only one allows none.
  await mailbox.select(folder, false);
  done(await mailbox.run((client) => client.append(folder, message, flags)));
  return folder;
}

/** From the open folder. Returns where the mail is now. */
export async function move(mailbox: Mailbox, uid: number, folder: string, mail: Whereabouts) {
  await toChange(mailbox, "MOVE", "UIDPLUS");
  const moved = done(await mailbox.run((client) => client.messageMove([uid], folder, BY_UID)));
  await mailbox.select(folder);
  const now = moved.uidMap?.get(uid);
  return {
    folder,
    validity: now ? mailbox.validity : "",
    uid: now ?? 0,
    messageId: mail.messageId,
  };
}

/** From the open folder. */
export async function remove(mailbox: Mailbox, uid: number): Promise<void> {
  await toChange(mailbox, "UIDPLUS");
  done(await mailbox.run((client) => client.messageDelete([uid], BY_UID)));
}

/** In the open folder. */
export async function markAnswered(mailbox: Mailbox, uid: number): Promise<void> {
  await mailbox.select(mailbox.folder, false);
  await mailbox.run((client) => client.messageFlagsAdd([uid], ["\\Answered"], BY_UID));
}

const BY_UID = { uid: true };

/** Without one of these, taking a mail out of a folder also wipes any that another program marked as deleted. */
async function toChange(mailbox: Mailbox, ...extensions: string[]): Promise<void> {
  const offered = await mailbox.run(async (client) => client.capabilities);
  if (![...extensions, "IMAP4rev2"].some((name) => offered.has(name)))
    throw new Problem("This mail server is too old to move a single mail safely.");
  await mailbox.select(mailbox.folder, false);
}

function done<Outcome>(outcome: Outcome | false | undefined): Outcome {
  if (outcome) return outcome;
  throw new ChannelError("failing", "The mail server refused the change. The mailbox may be full.");
}
