/**
 * Keeps a connection open. An envelope is acknowledged only once the inlet has stored it, and any
 * failure ends the connection: the next one catches up, so nothing is lost or out of order.
 */

import { once } from "node:events";
import { ChannelError, type Inlet } from "../../core/channel.ts";
import { backoff, MINUTE, pause, SECOND } from "../../core/clock.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { storing } from "../faults.ts";
import type { Loop } from "../listening.ts";
import { type Api, MissingScope } from "./api.ts";
import { createDirectory } from "./directory.ts";
import { createHistory } from "./history.ts";
import { type Desk, takeCommand, takePress } from "./interactions.ts";
import { createMessages, type Messages } from "./messages.ts";
import { commandSchema, eventSchema, messageSchema, pressSchema } from "./payloads.ts";
import { connect, type Envelope, HungUp } from "./socket.ts";
import type { Transport } from "./transport.ts";

const LONGEST_BACKOFF = 30 * SECOND;
/** A connection that was up for this long has wiped the slate clean. */
const STEADY = MINUTE;

/** Without a scope Slack leaves out the events that need it, and says nothing. */
const SCOPES = [
  ...["channels", "groups", "im", "mpim"].flatMap((kind) => [`${kind}:history`, `${kind}:read`]),
  ...["chat:write", "files:read", "files:write", "im:write", "users:read"],
];

interface Receiving extends Loop {
  readonly api: Api;
  readonly transport: Transport;
}

/** Runs until the signal aborts. It never rejects. */
export async function receive(receiving: Receiving): Promise<void> {
  const { clock, signal, report } = receiving;
  let failures = 0;
  let hangUps = 0;
  while (!signal.aborted) {
    const ender = new AbortController();
    signal.addEventListener("abort", () => ender.abort(), { signal: ender.signal });
    const upAt = await open(receiving, ender).catch((error: unknown) => ender.abort(error));
    if (!ender.signal.aborted) await once(ender.signal, "abort");
    if (signal.aborted) return;

    const reason: unknown = ender.signal.reason;
    if (upAt !== undefined && clock.now() - upAt >= STEADY) failures = hangUps = 0;
    if (upAt !== undefined && reason instanceof HungUp && ++hangUps === 1) continue;
    report({ state: "down", detail: messageOf(reason) });
    const asked = reason instanceof ChannelError ? reason.retryAfter : undefined;
    await pause(clock, asked ?? backoff(++failures, LONGEST_BACKOFF), signal);
  }
}

/** Connects and catches up, and returns the time at which that was done. */
async function open(receiving: Receiving, ender: AbortController): Promise<number> {
  const { api, transport, menu, clock, log, report } = receiving;
  const { signal } = ender;
  const { me, detail } = await identify(api, signal);
  const inlet = guarded(receiving.inlet, signal);
  const directory = createDirectory(api, signal);
  let isUp = false;
  // While it catches up, the connection stays, and serves the chats that can be read.
  const onTrouble = (fault: ChannelError) =>
    isUp ? ender.abort(fault) : report({ state: "down", detail: fault.message });
  const history = createHistory({ api, clock, log, signal, onTrouble });
  const reader = { me, menu, directory, history };
  const messages = createMessages(reader, inlet, transport.answeredAt(), clock, signal);
  const desk = { api, directory, inlet, clock, log, signal };
  const onEnvelope = (envelope: Envelope) =>
    void take(envelope, desk, messages).catch((error: unknown) => ender.abort(error));

  await connect({ api, clock, log, ender, onEnvelope });
  await messages.catchUp();
  signal.throwIfAborted();
  isUp = true;
  report({ state: "up", detail });
  receiving.inlet.reachable();
  return clock.now();
}

export async function identify(api: Api, signal: AbortSignal) {
  const answer = await api.call(({ auth }) => auth.test(), { signal });
  const { user_id: me, user, team, team_id = "", response_metadata } = answer;
  if (!me) throw new Problem("Slack's answer made no sense. Check channels.slack.apiUrl.");
  const missing = SCOPES.filter((scope) => response_metadata?.scopes?.includes(scope) === false);
  if (missing.length > 0) throw new MissingScope(missing);
  return { me, team: team_id, detail: `@${user} in ${team}` };
}

async function take({ type, body, ack }: Envelope, desk: Desk, messages: Messages): Promise<void> {
  const pressed = type === "interactive" && pressSchema.safeParse(body).data;
  if (pressed) return takePress(desk, pressed, ack);
  const command = type === "slash_commands" && commandSchema.safeParse(body).data;
  if (command) return takeCommand(desk, command, ack);

  const event = eventSchema.safeParse(body).data?.event;
  if (event?.type === "message" || event?.type === "app_mention") {
    const message = messageSchema.safeParse(event).data;
    if (message && event.channel) await messages.take(event.channel, message);
    else desk.log.warn({ type: event.type }, "Skipped a malformed event");
  }
  ack();
  // The socket has a token of its own and may outlive the bot's. A new connection checks both.
  if (event?.type === "tokens_revoked" || event?.type === "app_uninstalled") {
    throw new HungUp("a token was revoked");
  }
}

/** The inlet for one connection. It takes nothing after the end, and its faults name the remedy. */
function guarded(inlet: Inlet, signal: AbortSignal): Pick<Inlet, "receive" | "skip" | "cursor"> {
  function use<Result>(action: () => Result): Result {
    signal.throwIfAborted();
    return storing("the message waits in Slack", action);
  }
  return {
    receive: (event, cursor) => use(() => inlet.receive(event, cursor)),
    skip: (cursor) => use(() => inlet.skip(cursor)),
    cursor: (name) => use(() => inlet.cursor(name)),
  };
}
