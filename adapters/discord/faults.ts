/** What Discord's answers mean for whoever asked, in words that say what to do. */

import { DiscordAPIError, HTTPError, RateLimitError } from "discord.js";
import { ChannelError } from "../../core/channel.ts";
import { messageOf } from "../../core/problem.ts";
import { foreignAnswer, slowDown } from "../faults.ts";

export const NEW_TOKEN =
  "Get one with Reset Token on the Bot page of Discord's developer portal, and give it to Reeve in DISCORD_BOT_TOKEN or with `reeve secret set`.";
export const BAD_TOKEN = `Discord does not accept the bot token. ${NEW_TOKEN}`;

/** Discord's own no, with its code for the reason. */
class Refusal extends ChannelError {
  constructor(
    readonly reason: number | string,
    message: string,
  ) {
    super("refused", message);
  }
}

export function isRefusal(error: unknown, reason?: number): boolean {
  return error instanceof Refusal && (reason === undefined || error.reason === reason);
}

export function classify(error: unknown): ChannelError {
  if (error instanceof ChannelError) return error;
  if (error instanceof RateLimitError) return slowDown("Discord", error.retryAfter);
  if (error instanceof HTTPError) return foreignAnswer("Discord", error.status);
  if (!(error instanceof DiscordAPIError)) return new ChannelError("unknown", messageOf(error));
  if (error.status === 401) return new ChannelError("unreachable", BAD_TOKEN);
  // Discord gives no reason only for a path that it does not know.
  if (!error.code) return foreignAnswer("Discord", error.status);
  return new Refusal(error.code, `Discord refused it (${error.message.replace(/\s+/g, " ")}).`);
}
