/**
 * What follows in a mailbox from a send or an Undo. Each task can be done twice with no harm, so it
 * is simply tried until it works, and a slow or broken IMAP server never puts a send in doubt.
 */
import { HOUR, MINUTE, SECOND } from "../../core/clock.ts";
import type { Connectors } from "../../core/connectors.ts";
import type { Timetable } from "../../core/due.ts";
import type { Services } from "../../core/feature.ts";
import type { Mailbox } from "../../core/mail/imap.ts";
import { code, prose } from "../../core/markdown.ts";
import { messageOf } from "../../core/problem.ts";
import type { Whereabouts } from "./ids.ts";
import type { Own, PostOffice } from "./post-office.ts";

export type Task =
  /** Puts a copy of a sent mail, by its Message-ID, into Sent. */
  | { readonly do: "file"; readonly id: string }
  | { readonly do: "mark" | "discard" | "restore"; readonly mails: readonly Whereabouts[] };

/** Some providers file the copy themselves, and need a moment for it. */
const BEFORE_FILING = 10 * SECOND;
const RETRIES = [5 * MINUTE, HOUR, 6 * HOUR];
const UNDONE = {
  file: "A mail went out, but I couldn't put a copy into the Sent folder",
  mark: "I couldn't mark a mail as answered",
  discard: "I couldn't remove a draft",
  restore: "I couldn't move archived mail back to the inbox",
};

interface Row {
  connector: number;
  task: string;
  message: Buffer | null;
  tries: number;
}

export class Tidying {
  readonly #times: Timetable;
  readonly #stopping = new AbortController();
  #queue = Promise.resolve();

  constructor(
    private readonly parts: Pick<Services, "store" | "clock" | "due" | "log" | "notify"> & {
      connectors: Connectors;
      office: PostOffice;
    },
  ) {
    this.#times = parts.due.timetable("mail tidying", (key) => this.#begin(key));
  }

  add({ id }: Own, task: Task, message: Buffer | null = null): void {
    const { store, clock } = this.parts;
    store.transaction(() => {
      // The account may have been removed while its mail went out.
      const row = store.get<{ id: number }>(
        `INSERT INTO mail_tidying (connector, task, message)
         SELECT id, ?, ? FROM connectors WHERE id = ? RETURNING id`,
        ...[JSON.stringify(task), message, id],
      );
      if (row && message) this.#times.set(String(row.id), clock.now() + BEFORE_FILING);
      else if (row) this.#begin(String(row.id));
    });
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#queue;
  }

  /** The next try is booked before this one starts, so a crash loses nothing. */
  #begin(key: string): void {
    const { store, clock, log } = this.parts;
    const sql = "UPDATE mail_tidying SET tries = tries + 1 WHERE id = ? RETURNING tries";
    const row = store.get<Row>(sql, key);
    if (!row) return;
    this.#times.set(key, clock.now() + (RETRIES[row.tries - 1] ?? HOUR));
    store.afterCommit(() => {
      this.#queue = this.#queue
        .then(() => this.#try(key))
        .catch((err: unknown) => log.error({ err }, "a mailbox could not be tidied"));
    });
  }

  async #try(key: string): Promise<void> {
    const { store, connectors, office, notify } = this.parts;
    const { signal } = this.#stopping;
    if (signal.aborted) return;
    const row = store.get<Row>("SELECT * FROM mail_tidying WHERE id = ?", key);
    const connector = connectors.all().find(({ id }) => id === row?.connector);
    if (!row || connector?.kind !== "mailbox") return;
    const task: Task = JSON.parse(row.task);
    const trouble = await office
      .visit(connector, signal, (mailbox) => carryOut(mailbox, task, row.message))
      .catch(messageOf);
    if (signal.aborted || (trouble && row.tries <= RETRIES.length)) return;
    store.transaction(() => {
      store.run("DELETE FROM mail_tidying WHERE id = ?", key);
      this.#times.clear(key);
      if (!trouble || task.do === "mark") return;
      const markdown = `${UNDONE[task.do]} of ${code(connector.name)}. ${prose(trouble)}`;
      notify(connector.person, { markdown });
    });
  }
}

async function carryOut(mailbox: Mailbox, task: Task, message: Buffer | null): Promise<void> {
  const { file, folderFor, lookIn, markAnswered, move, remove, seek } = await import(
    "./folders.ts"
  );
  if (task.do === "file") {
    const filed = await lookIn(mailbox, await folderFor(mailbox, "Sent"), task.id);
    if (!filed && message) await file(mailbox, "Sent", message);
    return;
  }
  for (const mail of task.mails) {
    const uid = await seek(mailbox, mail);
    if (!uid) continue;
    if (task.do === "mark") await markAnswered(mailbox, uid);
    // Anywhere else it is no longer the draft, or has been put there by the person.
    else if (mailbox.folder !== mail.folder) continue;
    else if (task.do === "discard") await remove(mailbox, uid);
    else await move(mailbox, uid, "INBOX", mail);
  }
}
