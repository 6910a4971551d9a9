import { type Adapter, type Health, MAX_FILE_BYTES } from "../../core/channel.ts";
import { Listening, type ServiceParts } from "../listening.ts";
import { Transport } from "../transport.ts";
import { download, MAX_DOWNLOAD } from "./attachments.ts";
import { currentBot } from "./bot.ts";
import { MAX_MESSAGE_LENGTH } from "./html.ts";
import { poll } from "./polling.ts";
import { createSending } from "./sending.ts";
import { renderWithFiles } from "./uploads.ts";

interface TelegramOptions extends ServiceParts {
  /** Read at each use, so that a mended token works without a restart. It may throw. */
  readonly token: () => string;
  readonly apiUrl: string;
}

export function createTelegram({ token, apiUrl, menu, clock, log }: TelegramOptions): Adapter {
  const transport = new Transport("Telegram");
  const bot = currentBot(token, apiUrl, transport, clock);
  const listening = new Listening("Telegram", log);

  function report(next: Health): void {
    // Whatever cut off the poll has probably killed the idle connections too.
    if (next.state === "down") transport.closeIdle();
    listening.report(next);
  }

  return {
    capabilities: {
      buttons: true,
      edits: true,
      threads: true,
      length: MAX_MESSAGE_LENGTH,
      dedupesFor: 0,
      files: { download: MAX_DOWNLOAD, upload: MAX_FILE_BYTES },
      voice: { format: "ogg", alone: true },
    },

    async start(inlet) {
      listening.start((signal) => poll({ bot, inlet, menu, clock, log, signal, report }));
    },

    async stop() {
      await listening.stop();
      transport.closeIdle();
    },

    health: () => listening.health,
    render: renderWithFiles,
    download: async (reference, signal) => download(bot(), reference, signal),
    ...createSending(bot, log),
  };
}
