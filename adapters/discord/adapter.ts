/**
 * Discord, through the REST and gateway clients of discord.js. Its `Client` is left out: that
 * mirrors every server in memory, and retries on timers that a stop cannot reach.
 */
import { type Adapter, MAX_FILE_BYTES } from "../../core/channel.ts";
import { MINUTE } from "../../core/clock.ts";
import { messageOf } from "../../core/problem.ts";
import { Listening, type ServiceParts } from "../listening.ts";
import { Transport } from "../transport.ts";
import { Api } from "./api.ts";
import { download } from "./attachments.ts";
import { GatewayLoop } from "./gateway.ts";
import { MAX_MESSAGE_LENGTH, renderDiscord } from "./markup.ts";
import { Receiver } from "./receiver.ts";
import { createSending } from "./sending.ts";

interface DiscordOptions extends ServiceParts {
  /** Read at each use, so that a mended token works without a restart. It may throw. */
  readonly token: () => string;
  readonly apiUrl: string;
}

const MAX_UPLOAD_BYTES = 10 * 1024 * 1024;
/** Discord promises only "a few minutes". */
const NONCE_LIFE = 2 * MINUTE;

export function createDiscord({ token, apiUrl, menu, clock, log }: DiscordOptions): Adapter {
  const transport = new Transport("Discord");
  const api = new Api(apiUrl, token, transport, clock);
  const listening = new Listening("Discord", log);
  let receiving: Receiver | undefined;

  /** Someone may answer this while Reeve is off, so the chat has to be one that is caught up on. */
  function sent(channel: string, id: string): void {
    try {
      receiving?.cursors.begin(channel, id);
    } catch (error) {
      log.warn({ reason: messageOf(error) }, "A Discord chat was not noted for catching up");
    }
  }

  return {
    capabilities: {
      buttons: true,
      edits: true,
      threads: true,
      privateThreads: true,
      length: MAX_MESSAGE_LENGTH,
      dedupesFor: NONCE_LIFE,
      files: { download: MAX_FILE_BYTES, upload: MAX_UPLOAD_BYTES },
      voice: { format: "ogg", alone: true },
    },

    async start(inlet) {
      listening.start((signal) => {
        const parts = { api, inlet, menu, clock, log, signal };
        const receiver = new Receiver(parts);
        if (!signal.aborted) receiving = receiver;
        return new GatewayLoop({
          ...parts,
          identified: (ready) => receiver.identified(ready),
          heard: (type, data) => receiver.heard(type, data),
          report(next) {
            listening.report(next);
            if (next.state === "up") inlet.reachable();
            // Whatever cut off the gateway has probably killed the idle connections too.
            else transport.closeIdle();
          },
        }).run();
      });
    },

    async stop() {
      receiving = undefined;
      await listening.stop();
      transport.closeIdle();
    },

    health() {
      const { health } = listening;
      const problem = health.state === "up" && receiving?.backlog.problem();
      return problem ? { state: "down", detail: problem } : health;
    },

    render: renderDiscord,
    download: (reference, signal) => download({ api, apiUrl, transport, clock }, reference, signal),
    ...createSending(api, log, sent),
  };
}
