/**
 * One connection to an account. A folder is opened read-only unless it is to be changed, so reading
 * sets no flag. It never reconnects: after any failure, which is a `ChannelError`, open another.
 */
import { type FetchMessageObject, ImapFlow, type ImapFlowError, type SearchObject } from "imapflow";
import { ChannelError } from "../channel.ts";
import { MINUTE, pause } from "../clock.ts";
import { strictlyWithin } from "../deadline.ts";
import { type Account, encryptionOf, inBrief, unreachable } from "./account.ts";

export const INBOX = "INBOX";
const COMMAND_TIMEOUT = MINUTE;
/** Small enough to cross a slow line within one command's time. */
const CHUNK_BYTES = 1024 * 1024;
const HEADERS_AT_ONCE = 200;

export interface Stored {
  readonly uid: number;
  /** When the server says that it arrived. Copying a mailbox can reset this. */
  readonly storedAt: number;
  readonly bytes: Buffer;
}

export class Mailbox {
  /** UIDs from one connection hold in another only while this is the same. */
  validity = "";
  folder = "";
  #changed = new AbortController();

  private constructor(
    private readonly client: ImapFlow,
    private readonly account: Account,
    private readonly signal: AbortSignal,
    private readonly user: string,
  ) {
    // An error also closes the connection, and fails the command that is running or comes next.
    client.on("error", () => {});
    client.on("close", () => this.#changed.abort());
    client.on("exists", () => this.#changed.abort());
  }

  static async open(account: Account, signal: AbortSignal): Promise<Mailbox> {
    const server = account.settings.imap;
    const auth = await account.login(server, signal);
    if (!auth) {
      throw new ChannelError("unreachable", `Set a password or oauth for ${server.host}.`);
    }
    const encryption = encryptionOf(server);
    const client = new ImapFlow({
      ...(await account.endpoint(server)),
      secure: encryption === "implicit",
      doSTARTTLS: encryption === "starttls",
      auth,
      logger: false,
      disableAutoIdle: true,
      disableBinary: true,
    });
    const mailbox = new Mailbox(client, account, signal, auth.user);
    try {
      await mailbox.run(() => client.connect());
      await mailbox.select(INBOX);
      return mailbox;
    } catch (error) {
      mailbox.close();
      throw error;
    }
  }

  close(): void {
    this.client.close();
  }

  async select(folder: string, readOnly = true): Promise<void> {
    const { uidValidity } = await this.run((client) => client.mailboxOpen(folder, { readOnly }));
    this.folder = folder;
    this.validity = `${this.user} ${this.account.settings.imap.host} ${uidValidity}`;
  }

  /** In rising order. `wait` returns for any mail that arrives once this has been called. */
  async uidsAfter(uid: number): Promise<number[]> {
    this.#changed = new AbortController();
    // Some servers show new mail to a search only after another command has announced it.
    await this.run(() => this.client.noop());
    // A range that ends in * includes the newest mail, however low its UID.
    return (await this.search({ uid: `${uid + 1}:*` })).filter((each) => each > uid);
  }

  /** The server compares whole days, in a time zone of its own. */
  uidsSince(time: number): Promise<number[]> {
    return this.search({ since: new Date(time) });
  }

  /** The named headers of each of these mails that still exists. */
  async headers(uids: readonly number[], names: string[]): Promise<Stored[]> {
    const found: Stored[] = [];
    const query = { internalDate: true, headers: names };
    for (let start = 0; start < uids.length; start += HEADERS_AT_ONCE) {
      const range = uids.slice(start, start + HEADERS_AT_ONCE).join(",");
      const rows = await this.run(() => this.client.fetchAll(range, query, { uid: true }));
      // The server may put in rows of its own, about flags that another program changed.
      for (const row of rows) if (row.headers) found.push(stored(row, row.headers));
    }
    return found;
  }

  /**
   * A mail, or one numbered part of it still in its transfer encoding. It stops once it has more
   * than `most` bytes. Undefined if the mail is gone.
   */
  async read(uid: number, most: number, part?: string): Promise<Stored | undefined> {
    const chunks: Buffer[] = [];
    for (let start = 0; ; start += CHUNK_BYTES) {
      const range = { start, maxLength: CHUNK_BYTES };
      const wanted = part ? { bodyParts: [{ key: part, ...range }] } : { source: range };
      const row = await this.run(() =>
        this.client.fetchOne(String(uid), { internalDate: true, ...wanted }, { uid: true }),
      );
      if (!row) return undefined;
      const chunk = (part ? row.bodyParts?.get(part) : row.source) ?? Buffer.alloc(0);
      chunks.push(chunk);
      if (chunk.length !== CHUNK_BYTES || start + chunk.length > most) {
        return stored(row, Buffer.concat(chunks));
      }
    }
  }

  /** Idles until mail arrives, the connection ends or the time is up. The next command ends IDLE. */
  async wait(longest: number): Promise<void> {
    const changed = this.#changed;
    if (changed.signal.aborted || this.signal.aborted) return;
    const wake = () => changed.abort();
    this.signal.addEventListener("abort", wake);
    this.client.idle().catch(wake);
    await pause(this.account.clock, longest, changed.signal);
    this.signal.removeEventListener("abort", wake);
  }

  /** In rising order. */
  search(query: SearchObject): Promise<number[]> {
    return this.run(async () => {
      const uids = await this.client.search(query, { uid: true });
      if (!Array.isArray(uids)) throw new Error("the folder could not be searched");
      return uids.sort((a, b) => a - b);
    });
  }

  /** Gives a command its time limit, and its failure a cause and a remedy. */
  async run<Result>(command: (client: ImapFlow) => Promise<Result>): Promise<Result> {
    const { account, client } = this;
    const server = account.settings.imap;
    try {
      const result = await strictlyWithin(account.clock, COMMAND_TIMEOUT, this.signal, () =>
        command(client),
      );
      // On a dead connection some commands answer with nothing, which must not pass for "gone".
      if (!client.usable) throw new Error("the connection was closed");
      return result;
    } catch (error) {
      const { authenticationFailed, responseText } = error as ImapFlowError;
      if (!responseText) throw unreachable(`${server.host}:${server.port}`, error);
      if (authenticationFailed) throw account.refused(server, responseText);
      const message = `${server.host} answered with an error (${inBrief(responseText)}).`;
      throw new ChannelError("failing", `${message} If this lasts, ask the mail provider.`);
    }
  }
}

function stored({ uid, internalDate }: FetchMessageObject, bytes: Buffer): Stored {
  return { uid, bytes, storedAt: new Date(internalDate ?? 0).getTime() || 0 };
}
