/**
 * One connection to the gateway, used once. discord.js speaks the protocol and keeps the heartbeat.
 * Left to itself it would also reconnect, twice a second for ever and even after a stop, so each of
 * its recoveries is turned into an end, and `gateway.ts` decides what follows.
 */
import type { EventEmitter } from "node:events";
import { setImmediate } from "node:timers/promises";
import {
  CloseCodes,
  DefaultWebSocketManagerOptions,
  type IContextFetchingStrategy,
  type SessionInfo,
  WebSocketShard,
  type WebSocketShardDestroyOptions,
  WebSocketShardDestroyRecovery,
  WebSocketShardEvents,
} from "@discordjs/ws";
import { type Clock, SECOND } from "../../core/clock.ts";
import { messageOf } from "../../core/problem.ts";
import type { Gateway } from "./payloads.ts";

const HANDSHAKE_TIMEOUT = 30 * SECOND;

interface Dialling {
  readonly token: string;
  readonly intents: number;
  readonly gateway: Gateway;
  /** The session to resume. Without one, it identifies. */
  readonly session: SessionInfo | undefined;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  /** `ready` is absent after a resume. If either listener throws, the session is given up. */
  opened(ready: unknown): void;
  heard(type: string, data: unknown): void;
}

export interface Ending {
  readonly code?: number;
  readonly reason: string;
  /** What a listener threw. */
  readonly error?: unknown;
  /** Present if Discord would resume it. */
  readonly session?: SessionInfo;
}

class SingleUseShard extends WebSocketShard {
  constructor(
    context: IContextFetchingStrategy,
    private readonly ended: (why: WebSocketShardDestroyOptions) => void,
  ) {
    super(context, 0);
  }

  override async destroy(why: WebSocketShardDestroyOptions = {}): Promise<void> {
    this.ended(why);
  }

  /** discord.js leaves a half-open socket behind, and waits 30 seconds for a dead one to close. */
  async hangUp(code: CloseCodes): Promise<void> {
    const socket: (EventEmitter & { terminate(): void }) | null = Reflect.get(this, "connection");
    socket?.on("error", () => {});
    const closed = super.destroy({ code });
    await setImmediate();
    socket?.terminate();
    await closed;
  }
}

/** Resolves when the connection has ended and nothing is left of it. */
export async function connect(dialling: Dialling): Promise<Ending> {
  const { token, intents, gateway, clock, signal } = dialling;
  let { session } = dialling;
  let end: (ending: Omit<Ending, "session"> & { resumable?: boolean }) => void = () => {};
  const ended = new Promise<Parameters<typeof end>[0]>((resolve) => (end = resolve));
  let trouble: string | undefined;
  let failure: { error: unknown } | undefined;

  const shard = new SingleUseShard(
    {
      options: {
        ...DefaultWebSocketManagerOptions,
        token,
        intents,
        gatewayInformation: gateway,
        shardCount: 1,
        handshakeTimeout: null,
        helloTimeout: null,
        readyTimeout: null,
      },
      retrieveSessionInfo: () => session ?? null,
      updateSessionInfo(_, next) {
        session = next ?? undefined;
      },
      waitForIdentify: async () => {},
    },
    ({ code, reason = `code ${code}`, recover }) => {
      const resumable = recover === WebSocketShardDestroyRecovery.Resume;
      end({ code, reason: trouble ?? reason, resumable });
    },
  );

  function tell(listen: () => void): void {
    try {
      if (!signal.aborted && !failure) listen();
    } catch (error) {
      failure = { error };
      end({ reason: messageOf(error) });
    }
  }
  const stop = () => end({ reason: "stopped" });
  const cancel = clock.after(HANDSHAKE_TIMEOUT, () => end({ reason: "no answer in time" }));
  const open = (ready?: unknown) => {
    cancel();
    tell(() => dialling.opened(ready));
  };
  shard.on(WebSocketShardEvents.Ready, ({ data }) => open(data));
  shard.on(WebSocketShardEvents.Resumed, () => open());
  shard.on(WebSocketShardEvents.Dispatch, ({ data }) => tell(() => dialling.heard(data.t, data.d)));
  shard.on(WebSocketShardEvents.Error, ({ error }) => (trouble ??= messageOf(error)));
  signal.addEventListener("abort", stop);
  // Whatever makes this fail also ends the connection.
  shard.connect().catch(() => {});

  const { resumable, ...ending } = await ended;
  cancel();
  signal.removeEventListener("abort", stop);
  // Events that the session has counted are still on their way to the listener.
  await setImmediate();
  const kept = resumable && !failure ? session : undefined;
  await shard.hangUp(kept ? CloseCodes.Resuming : CloseCodes.Normal);
  return { ...ending, ...failure, session: kept };
}
