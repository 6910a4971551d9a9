import type { Checking, Contact } from "../../core/channel-check.ts";
import type { EmailConfig } from "../../core/config-schema.ts";
import { Account } from "../../core/mail/account.ts";
import { Mailbox } from "../../core/mail/imap.ts";
import { checkSending } from "../../core/mail/smtp.ts";

/** Signs in to both servers, and neither reads nor sends a mail. */
export async function checkEmail(
  settings: EmailConfig,
  { resolve, clock, signal }: Checking,
): Promise<Contact> {
  const account = new Account(settings, resolve, clock);
  await checkSending(account, signal);
  (await Mailbox.open(account, signal)).close();
  const to = encodeURIComponent(settings.address).replace("%40", "@");
  return { name: settings.address, chat: (code) => `mailto:${to}?subject=Pairing&body=${code}` };
}
