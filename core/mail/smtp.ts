/** Hands one mail to the account's server, on a connection of its own, and never tries twice. */
import { Readable } from "node:stream";
import MailComposer from "nodemailer/lib/mail-composer";
import SMTPConnection from "nodemailer/lib/smtp-connection";
import XOAuth2 from "nodemailer/lib/xoauth2";
import { ChannelError } from "../channel.ts";
import { HOUR, MINUTE } from "../clock.ts";
import { strictlyWithin } from "../deadline.ts";
import { type Account, encryptionOf, inBrief, type Login, unreachable } from "./account.ts";
import { domainOf } from "./address.ts";

const STEP_TIMEOUT = MINUTE;
const SLOWEST_BYTES_A_MINUTE = 2 * 1024 * 1024;

export interface Draft {
  readonly from: { readonly name: string; readonly address: string };
  /** Each address is from `normalizeAddress`. */
  readonly to: readonly string[];
  readonly cc?: readonly string[];
  /** They get it, and stand in no header. */
  readonly bcc?: readonly string[];
  readonly subject: string;
  readonly messageId: string;
  /** The thread's ids, ending with that of the mail that this answers. */
  readonly references: readonly string[];
  readonly headers: Readonly<Record<string, string>>;
  readonly text: string;
  readonly html?: string;
  readonly files: readonly { name: string; type: string; bytes: Buffer }[];
}

type Done = (error?: Error | null) => void;

/** Returns the mail as it went, and those whom the server turned down. Fails with a `ChannelError`. */
export async function sendMail(account: Account, draft: Draft, signal: AbortSignal) {
  const message = await compose(draft, account.clock.now());
  const to = [...new Set([...draft.to, ...(draft.cc ?? []), ...(draft.bcc ?? [])])];
  return { message, refused: await session(account, draft.from.address, signal, { to, message }) };
}

/**
 * Signs in, and leaves without sending. Fails with a `ChannelError`. Check this before the mailbox:
 * it sees swapped ports at once, where the IMAP client would wait for its own kind of greeting.
 */
export async function checkSending(account: Account, signal: AbortSignal): Promise<void> {
  await session(account, account.settings.address, signal);
}

async function session(
  account: Account,
  from: string,
  signal: AbortSignal,
  mail?: { to: string[]; message: Buffer },
): Promise<string[]> {
  const server = account.settings.smtp;
  const login = await account.login(server, signal);
  const encryption = encryptionOf(server);
  const connection = new SMTPConnection({
    ...(await account.endpoint(server)),
    secure: encryption === "implicit",
    requireTLS: encryption === "starttls",
    ignoreTLS: encryption === "none",
    // The default is the machine's name, which every recipient could then read.
    name: domainOf(from),
    socketCloseTimeout: 0,
  });
  const step = (limit: number, begin: (done: Done) => void) =>
    strictlyWithin(account.clock, limit, signal, () => {
      return new Promise<void>((resolve, reject) => {
        connection.on("error", reject);
        begin((error) => (error ? reject(error) : resolve()));
      });
    });

  // The stream is read only once the server has said that it will take the mail.
  const data = Readable.from(mail ? [mail.message] : []);
  let refused: string[] = [];
  try {
    await step(STEP_TIMEOUT, (done) => connection.connect(done));
    if (login && connection.allowsAuth) {
      await step(STEP_TIMEOUT, (done) => connection.login(credentialsOf(login), done));
    }
    if (mail) {
      const size = mail.message.length;
      const allowed = STEP_TIMEOUT * (2 + Math.floor(size / SLOWEST_BYTES_A_MINUTE));
      await step(allowed, (done) =>
        connection.send({ from, to: mail.to, size }, data, (error, info) => {
          refused = info?.rejected ?? [];
          done(error);
        }),
      );
    }
    connection.quit();
    return refused;
  } catch (error) {
    throw faultOf(error as SMTPConnection.SMTPError, account, data.readableDidRead);
  } finally {
    connection.close();
  }
}

/** Only a copy for the sender's own folders may name those in `bcc`. */
export function compose(draft: Draft, now: number, keepBcc = false): Promise<Buffer> {
  const { to, cc, bcc, references, files, ...fields } = draft;
  const listed = (addresses: readonly string[] = []) =>
    addresses.map((address) => ({ name: "", address }));
  const root = new MailComposer({
    ...fields,
    to: listed(to),
    cc: listed(cc),
    bcc: listed(bcc),
    date: new Date(now),
    inReplyTo: references.at(-1),
    references: [...references],
    attachments: files.map(({ name, type, bytes }) => ({
      filename: name,
      // A part of a composite type is sent unencoded, and read as more parts.
      contentType: /^(?!multipart|message)[\w.+-]+\/[\w.+-]+$/i.test(type)
        ? type
        : "application/octet-stream",
      contentDisposition: "attachment",
      contentTransferEncoding: "base64",
      content: bytes,
    })),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
  root.keepBcc = keepBcc;
  return root.build();
}

function credentialsOf(login: Login): SMTPConnection.AuthenticationType {
  return "pass" in login ? { ...login } : { user: login.user, oauth2: new XOAuth2(login) };
}

function faultOf(error: SMTPConnection.SMTPError, account: Account, begun: boolean): ChannelError {
  const server = account.settings.smtp;
  const { code, command, responseCode, response = error.message } = error;
  const answered = `${server.host} answered: ${inBrief(response)}`;
  if (code === "EPROTOCOL" && response.startsWith("* ")) {
    const place = `${server.host}:${server.port}`;
    return new ChannelError("unreachable", `${place} is IMAP, not SMTP. Are the two swapped?`);
  }
  if (code === "ETLS") return unreachable(`${server.host}:${server.port}`, error);
  if (responseCode && responseCode >= 400 && responseCode < 500) {
    return new ChannelError("unreachable", answered);
  }
  if (code === "EAUTH" || responseCode === 530) return account.refused(server, response);
  // Gmail's daily quota, which passes although its code says that it will not.
  if (/^550[ -]5\.4\.5\b/.test(response)) return new ChannelError("rate-limit", answered, HOUR);
  if (code === "EMESSAGE" || responseCode === 552) return new ChannelError("refused", answered);
  if (responseCode && responseCode >= 500) {
    // Anything earlier is about the account or the server, and can be mended.
    const aboutThisMail = command === "RCPT TO" || command === "DATA";
    return new ChannelError(aboutThisMail ? "refused" : "unreachable", answered);
  }
  if (!begun) return unreachable(`${server.host}:${server.port}`, error);
  return new ChannelError("unknown", `${server.host} did not say whether it took the mail.`);
}
