import { type Adapter, ChannelError, MAX_FILE_BYTES } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { EmailConfig } from "../../core/config-schema.ts";
import type { Log } from "../../core/log.ts";
import { Account } from "../../core/mail/account.ts";
import { normalizeAddress } from "../../core/mail/address.ts";
import { Listening } from "../listening.ts";
import { download } from "./attachments.ts";
import { type LookUp, lookUpInDns } from "./dkim.ts";
import { MAX_MAIL_LENGTH, MAX_UPLOAD_BYTES, renderEmail } from "./html.ts";
import { send } from "./sending.ts";
import { watch } from "./watching.ts";

interface EmailOptions {
  readonly settings: EmailConfig;
  /** Turns a credential's reference into its value, at each use. It may throw. */
  readonly resolve: (reference: string) => string;
  readonly clock: Clock;
  readonly log: Log;
  readonly lookUp?: LookUp;
}

export function createEmail(options: EmailOptions): Adapter {
  const { settings, resolve, clock, log, lookUp = lookUpInDns } = options;
  const { authServer } = settings;
  const address = normalizeAddress(settings.address) ?? settings.address;
  const account = new Account(settings, resolve, clock);
  const listening = new Listening("Email", log, "the mail server");
  const { report } = listening;

  async function unchangeable(): Promise<never> {
    throw new ChannelError("refused", "A mail can't be changed once it is sent.");
  }

  return {
    capabilities: {
      buttons: false,
      edits: false,
      threads: true,
      length: MAX_MAIL_LENGTH,
      dedupesFor: 0,
      files: { download: MAX_FILE_BYTES, upload: MAX_UPLOAD_BYTES },
      voice: { format: "mp3", alone: false },
      postal: true,
    },

    async start(inlet) {
      const reader = { address, authServer, lookUp, clock };
      listening.start((signal) => watch({ ...reader, signal, account, inlet, log, report }));
    },

    stop: () => listening.stop(),
    health: () => listening.health,
    render: renderEmail,
    send: (place, message) => send(account, address, place, message, listening.signal),
    edit: unchangeable,
    remove: unchangeable,
    download: (reference, signal) =>
      download(account, reference, AbortSignal.any([signal, listening.signal])),
  };
}
