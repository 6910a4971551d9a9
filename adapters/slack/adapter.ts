import { type Adapter, MAX_FILE_BYTES } from "../../core/channel.ts";
import { Listening, type ServiceParts } from "../listening.ts";
import { createApi } from "./api.ts";
import { createFiles } from "./files.ts";
import { receive } from "./receiving.ts";
import { MAX_MESSAGE_LENGTH, renderSlack } from "./rich-text.ts";
import { createSending } from "./sending.ts";
import { createTransport } from "./transport.ts";

interface SlackOptions extends ServiceParts {
  /** Both are read at each use, so that a mended token works without a restart. They may throw. */
  readonly botToken: () => string;
  readonly appToken: () => string;
  readonly apiUrl: string;
}

export function createSlack(options: SlackOptions): Adapter {
  const { botToken, appToken, apiUrl, menu, clock, log } = options;
  const transport = createTransport(clock);
  const api = createApi(apiUrl, { bot: botToken, app: appToken }, transport);
  const files = createFiles(api, transport, clock);
  const listening = new Listening("Slack", log);
  const { report } = listening;

  return {
    capabilities: {
      buttons: true,
      edits: true,
      threads: true,
      length: MAX_MESSAGE_LENGTH,
      // A repeat is looked up and dropped if it is found, but Slack itself promises nothing.
      dedupesFor: 0,
      commandMark: "!",
      files: { download: MAX_FILE_BYTES, upload: MAX_FILE_BYTES },
      voice: { format: "mp3", alone: true },
    },

    async start(inlet) {
      listening.start((signal) =>
        receive({ api, transport, inlet, menu, clock, log, signal, report }),
      );
    },

    async stop() {
      await listening.stop();
      transport.closeIdle();
    },

    health: () => listening.health,
    render: renderSlack,
    download: files.download,
    ...createSending(api, files, log),
  };
}
