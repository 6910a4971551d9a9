/**
 * One Socket Mode connection. Bolt's app would acknowledge an event before anything is stored, and
 * would reconnect on timers of its own, so only the client underneath it is used.
 */

import { setMaxListeners } from "node:events";
import { SocketModeReceiver, type webApi } from "@slack/bolt";
import { Agent, buildConnector } from "undici";
import { z } from "zod";
import { ChannelError } from "../../core/channel.ts";
import { type Clock, SECOND } from "../../core/clock.ts";
import { parseJson } from "../../core/json.ts";
import type { Log } from "../../core/log.ts";
import { Problem } from "../../core/problem.ts";
import { CHECK_NETWORK } from "../faults.ts";
import { type Api, classify, SILENT } from "./api.ts";

const HELLO_TIMEOUT = 30 * SECOND;
/** The client pings three times within this, and hangs up if no pong has come. */
const PONG_TIMEOUT = 15 * SECOND;
const SWITCHED_OFF = "Socket Mode is off for this Slack app. Turn it on in the app's settings.";

const frameSchema = z.object({
  type: z.string(),
  reason: z.string().optional(),
  num_connections: z.number().optional(),
});

/** Words given for a slash command are shown to whoever typed it. */
export type Acknowledge = (words?: string) => void;

export interface Envelope {
  readonly type: string;
  readonly body: unknown;
  readonly ack: Acknowledge;
}

/** The connection ended. Slack does that every few hours, so once is no fault. */
export class HungUp extends ChannelError {
  constructor(why: string) {
    super("unreachable", `Lost the connection to Slack (${why}). ${CHECK_NETWORK}`);
  }
}

export interface Line {
  readonly api: Api;
  readonly clock: Clock;
  readonly log: Log;
  /** The connection lasts until this aborts, and it aborts this with the reason if it ends first. */
  readonly ender: AbortController;
  readonly onEnvelope: (envelope: Envelope) => void;
}

/** Resolves when Slack has said hello. */
export async function connect({ api, clock, log, ender, onEnvelope }: Line): Promise<void> {
  const { signal } = ender;
  signal.throwIfAborted();
  const { client } = new SocketModeReceiver({
    appToken: api.token("app"),
    logger: SILENT,
    autoReconnectEnabled: false,
    clientPingTimeout: PONG_TIMEOUT,
    dispatcher: agentUntil(signal),
    installerOptions: { clientOptions: api.options({ signal }) },
  });
  signal.addEventListener("abort", () => void client.disconnect());

  client.on("authenticated", ({ response_metadata }: webApi.WebAPICallResult) => {
    // Slack hands out an address all the same, and then sends nothing to it.
    if (response_metadata?.messages?.some((line) => /Socket Mode is not turned on/.test(line))) {
      ender.abort(new Problem(SWITCHED_OFF));
    }
  });
  client.on("ws_message", (data: unknown) => {
    const frame = frameSchema.safeParse(parseJson(String(data))).data;
    const { type, reason, num_connections = 1 } = frame ?? {};
    if (type === "hello" && num_connections > 1) {
      log.warn("Another program may be connected as this Slack app, and take some of its events");
    }
    if (type !== "disconnect") return;
    ender.abort(
      reason === "link_disabled" ? new Problem(SWITCHED_OFF) : new HungUp("Slack hung up"),
    );
  });
  client.on("disconnected", () => ender.abort(new HungUp("it closed or went silent")));
  client.on(
    "slack_event",
    (event: Omit<Envelope, "ack"> & { ack(words?: string): Promise<void> }) => {
      // A lost acknowledgement only makes Slack offer the event again.
      onEnvelope({ ...event, ack: (words) => void event.ack(words).catch(() => {}) });
    },
  );

  const cancel = clock.after(HELLO_TIMEOUT, () => ender.abort(new HungUp("no answer in time")));
  try {
    await client.start();
  } catch (error) {
    throw classify(error, "app");
  } finally {
    cancel();
  }
}

/** Every socket that the agent opens is destroyed when the signal aborts. */
function agentUntil(signal: AbortSignal): Agent {
  setMaxListeners(0, signal);
  // The options go to `net.connect` or `tls.connect`, though only some of them are declared.
  return new Agent({ connect: buildConnector({ signal } as buildConnector.BuildOptions) });
}
