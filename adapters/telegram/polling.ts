/**
 * Long polling. Telegram keeps an update until a poll names a higher offset, and an offset is named
 * only for what the inlet has stored. It lives for that one poll and is never saved: Telegram
 * remembers it, the inlet ignores a repeat, and an old offset would swallow the updates of another
 * bot, or the lower ids that Telegram may hand out after a quiet week.
 */

import { ChannelError } from "../../core/channel.ts";
import { backoff, pause, SECOND } from "../../core/clock.ts";
import { messageOf, Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import { storing } from "../faults.ts";
import type { Loop } from "../listening.ts";
import { type Bot, Conflict } from "./bot.ts";
import { translate } from "./incoming.ts";
import { envelopeSchema, type Identity, identitySchema, updateSchema } from "./update.ts";

const LONG_POLL = 30 * SECOND;
/** A poll that outlasts its own time by this much has stalled. */
const GRACE = 15 * SECOND;
const LONGEST_BACKOFF = 30 * SECOND;
const MAX_TOAST_LENGTH = 200;
const MAX_SUMMARY_LENGTH = 256;

interface Polling extends Loop {
  readonly bot: () => Bot;
}

/** Runs until the signal aborts. It never rejects. */
export async function poll(polling: Polling): Promise<void> {
  const { inlet, clock, signal, report } = polling;
  let known: { bot: Bot; me: Identity } | undefined;
  let offset: number | undefined;
  let failures = 0;
  let up = false;
  let contested = false;

  while (!signal.aborted) {
    const began = clock.now();
    try {
      const bot = polling.bot();
      if (known?.bot !== bot) {
        known = { bot, me: await identify(bot, signal) };
        offset = undefined;
        up = false;
      }
      // A poll that does not wait shows at once that the way is clear. It would also win against
      // any rival, so after a conflict only a full one is proof.
      const updates = await fetchUpdates(bot, offset, up || contested ? LONG_POLL : 0, signal);
      offset = undefined;
      for (const update of updates) {
        if (signal.aborted) return;
        offset = accept(polling, bot, known.me, update) ?? offset;
      }
      if (updates.length > 0 && offset === undefined) throw nonsense();
      failures = 0;
      contested = false;
      if (up || signal.aborted) continue;
      up = true;
      report({ state: "up", detail: `@${known.me.username}` });
      inlet.reachable();
      publishMenu(polling, bot);
    } catch (error) {
      if (signal.aborted) return;
      offset = undefined;
      up = false;
      contested = error instanceof Conflict;
      report({ state: "down", detail: messageOf(error) });
      const delay = delayAfter(error, ++failures, clock.now() - began);
      if (delay > 0) await pause(clock, delay, signal);
    }
  }
}

function delayAfter(error: unknown, failures: number, spent: number): number {
  const delay = backoff(failures, LONGEST_BACKOFF);
  if (!(error instanceof ChannelError)) return delay;
  // A poll that stalled has done its waiting already.
  if (error.fault === "unknown") return Math.min(delay, delay - spent);
  return error.retryAfter ?? delay;
}

export async function identify(bot: Bot, signal: AbortSignal): Promise<Identity> {
  const answer = await bot.call((api, abort) => api.getMe(abort), { timeout: GRACE, signal });
  const me = identitySchema.safeParse(answer);
  if (!me.success) throw nonsense();
  return me.data;
}

async function fetchUpdates(
  bot: Bot,
  offset: number | undefined,
  wait: number,
  signal: AbortSignal,
): Promise<unknown[]> {
  const updates = await bot.call(
    (api, abort) =>
      api.getUpdates(
        { offset, timeout: wait / SECOND, allowed_updates: ["message", "callback_query"] },
        abort,
      ),
    { timeout: wait + GRACE, signal },
  );
  if (!Array.isArray(updates)) throw nonsense();
  return updates;
}

/** Stores one update, and returns the offset that confirms it. Throws if the inlet does. */
function accept(polling: Polling, bot: Bot, me: Identity, raw: unknown): number | undefined {
  const envelope = envelopeSchema.safeParse(raw).data;
  const { data: update, error } = updateSchema.safeParse(raw);
  if (error) {
    const fields = error.issues.map((issue) => issue.path.join("."));
    polling.log.warn({ update: envelope?.update_id, fields }, "Skipped a malformed update");
  }
  const event = update && translate(update, me, bot.id);
  const toast =
    event && storing("Telegram keeps messages for 24 hours", () => polling.inlet.receive(event));
  if (envelope?.callback_query) answerPress(polling, bot, envelope.callback_query.id, toast);
  return envelope && envelope.update_id + 1;
}

/** Telegram refuses the answer to a press that waited out a restart. The press still counts. */
function answerPress({ log, signal }: Polling, bot: Bot, id: string, toast?: string): void {
  const answer = { callback_query_id: id, text: toast && shorten(toast, MAX_TOAST_LENGTH) };
  bot
    .call((api, abort) => api.answerCallbackQuery(answer, abort), { signal })
    .catch((error) => log.debug({ reason: messageOf(error) }, "A press was not answered"));
}

function publishMenu({ menu, log, signal }: Polling, bot: Bot): void {
  // One name that Telegram does not allow would cost the whole menu.
  const commands = menu
    .filter(({ name }) => /^[a-z\d_]{1,32}$/.test(name))
    .map(({ name, summary }) => ({
      command: name,
      description: shorten(summary || name, MAX_SUMMARY_LENGTH),
    }));
  bot
    .call((api, abort) => api.setMyCommands({ commands }, abort), { signal })
    .catch((error) => {
      if (!signal.aborted) log.warn({ reason: messageOf(error) }, "The command menu was not set");
    });
}

function nonsense(): Problem {
  return new Problem("Telegram's answer made no sense. Check channels.telegram.apiUrl.");
}
