/**
 * Keeps one gateway connection open. A lost one is resumed, which replays what was missed. Failing
 * that it identifies afresh, which replays nothing, and which Discord allows only so often a day.
 */

import type { SessionInfo } from "@discordjs/ws";
import { GatewayCloseCodes, GatewayIntentBits, Routes } from "discord.js";
import { ChannelError, type Health } from "../../core/channel.ts";
import { backoff, type Clock, MINUTE, pause, SECOND } from "../../core/clock.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { span } from "../../core/words.ts";
import { CHECK_NETWORK } from "../faults.ts";
import { type Api, expecting } from "./api.ts";
import { connect, type Ending } from "./connection.ts";
import { BAD_TOKEN } from "./faults.ts";
import { type Gateway, gatewaySchema, type Ready, readySchema } from "./payloads.ts";

const { Guilds, GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
const BASIC_INTENTS = Guilds | GuildMessages | DirectMessages;

const LONGEST_BACKOFF = 30 * SECOND;
/** For attempts that reach the gateway: at this pace a whole day stays within its identifies. */
const LONGEST_GATEWAY_BACKOFF = 2 * MINUTE;
/** Discord resets the token of a bot that runs out, so the last few are never spent. */
const SPARE_IDENTIFIES = 10;
/** A connection that lasted this long was a good one, and earlier failures are forgotten. */
const STEADY = MINUTE;

const SWITCH_ON =
  "Switch on Message Content Intent on the Bot page of Discord's developer portal, then restart Reeve.";

export interface Listener {
  readonly api: Api;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  /** A new session has begun, and whatever was written before it will not be replayed. */
  identified(ready: Ready): void;
  heard(type: string, data: unknown): void;
  report(health: Health): void;
}

export class GatewayLoop {
  #resumable: { readonly session: SessionInfo; readonly token: string } | undefined;
  #withContent = true;
  #description = "";
  #failures = 0;

  constructor(private readonly parts: Listener) {}

  /** Runs until the signal aborts. It never rejects. */
  async run(): Promise<void> {
    const { clock, signal } = this.parts;
    while (!signal.aborted) {
      const delay = await this.#attempt().catch((error) => this.#failed(error, LONGEST_BACKOFF));
      if (delay > 0) await pause(clock, delay, signal);
    }
  }

  /** Connects, listens until the connection ends, and returns how long to wait. */
  async #attempt(): Promise<number> {
    const { api, clock, signal, heard } = this.parts;
    const token = api.token();
    const answer = await api.call("GET", Routes.gatewayBot(), { signal });
    const gateway = expecting(gatewaySchema, answer);
    const session = this.#resumable?.token === token ? this.#resumable.session : undefined;
    if (signal.aborted) return 0;
    if (!session) checkAllowance(gateway);

    let openedAt: number | undefined;
    const intents = BASIC_INTENTS | (this.#withContent ? MessageContent : 0);
    const opened = (ready: unknown) => {
      this.#opened(ready);
      openedAt = clock.now();
    };
    const ending = await connect({
      token,
      intents,
      gateway,
      session,
      clock,
      signal,
      opened,
      heard,
    });
    const worked = openedAt !== undefined;
    this.#resumable = worked && ending.session ? { session: ending.session, token } : undefined;

    if (openedAt !== undefined && clock.now() - openedAt >= STEADY) {
      this.#failures = 0;
      this.#withContent = true;
    }
    if (ending.code === GatewayCloseCodes.DisallowedIntents && intents !== BASIC_INTENTS) {
      this.#withContent = false;
      return 0;
    }
    if (session && !worked) return 0;
    // Discord ends good connections as a matter of routine, which is no reason to be down.
    if (worked && this.#failures === 0 && !ending.error) {
      this.#failures++;
      return 0;
    }
    return this.#failed(ending.error ?? new Problem(explain(ending)), LONGEST_GATEWAY_BACKOFF);
  }

  #opened(payload: unknown): void {
    if (payload) {
      const ready = expecting(readySchema, payload);
      const limit = this.#withContent ? "" : `, reading only DMs and mentions. ${SWITCH_ON}`;
      this.#description = `@${ready.user.username}${limit}`;
      this.parts.identified(ready);
    }
    this.parts.report({ state: "up", detail: this.#description });
  }

  #failed(error: unknown, longest: number): number {
    if (!this.parts.signal.aborted) this.parts.report({ state: "down", detail: messageOf(error) });
    const delay = backoff(++this.#failures, longest);
    return (error instanceof ChannelError && error.retryAfter) || delay;
  }
}

function checkAllowance({ session_start_limit: limit }: Gateway): void {
  if (limit.remaining > SPARE_IDENTIFIES) return;
  const delay = Math.max(limit.reset_after, MINUTE);
  throw new ChannelError(
    "rate-limit",
    `This bot has nearly used up today's connections to Discord, so Reeve waits ${span(delay)}. Stop any other program that uses its token, or that keeps restarting Reeve.`,
    delay,
  );
}

function explain({ code, reason }: Ending): string {
  if (code === GatewayCloseCodes.AuthenticationFailed) return BAD_TOKEN;
  if (code === GatewayCloseCodes.DisallowedIntents) {
    return `Discord does not allow this bot to read messages. ${SWITCH_ON}`;
  }
  if (code === GatewayCloseCodes.ShardingRequired) {
    return "This bot is in more servers than one connection can carry. Make Reeve a bot of its own.";
  }
  return `Lost the connection to Discord (${reason}). ${CHECK_NETWORK}`;
}
