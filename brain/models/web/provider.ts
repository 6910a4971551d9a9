/** A chat page as a model. It gets plain text, and its answer comes in one piece once it is whole. */
import { setTimeout as sleep } from "node:timers/promises";
import { type ChatPage, PageTrouble } from "../../../core/chat-page.ts";
import { MINUTE, SECOND } from "../../../core/clock.ts";
import type { ModelConfig } from "../../../core/config-schema.ts";
import { digestOf } from "../../../core/digest.ts";
import { HOSTED_SILENCE, LOCAL_SILENCE, windowFor } from "../defaults.ts";
import { Fault } from "../fault.ts";
import type { ModelFault, Prompt } from "../model.ts";
import type { Access, Means, Piece, Provider } from "../provider.ts";
import { exchange } from "./exchange.ts";
import { scriptOf } from "./history.ts";

/** A page seldom says when its limit lifts, and each try would be one more message there. */
const AFTER_A_LIMIT = 15 * MINUTE;

const PULSE = 250;

const FAULTS: Record<PageTrouble["kind"], ModelFault> = {
  ...{ login: "page", captcha: "page", changed: "page" },
  ...{ limit: "rate-limit", "too-long": "overflow", stalled: "timeout", offline: "offline" },
};

export function createWeb(
  { profile, model, context, timeout }: ModelConfig,
  { web }: Means,
): Provider {
  if (!profile || !web) throw new Fault("none", { advice: "A web model can't be used here." });
  const { pages, store } = web;
  const { url, local, personaEvery } = profile;
  const silence = timeout ? timeout * SECOND : local ? LOCAL_SILENCE : HOSTED_SILENCE;

  async function answer(page: ChatPage, prompt: Prompt, conversation?: string): Promise<Piece> {
    const key = [conversation ?? "", digestOf(url, local)];
    const where = "WHERE conversation = ? AND page = ?";
    const row = store.get<{ state: string | null }>(
      `SELECT state FROM page_threads ${where}`,
      ...key,
    );
    if (conversation) store.run("INSERT OR REPLACE INTO page_threads VALUES (?, ?, NULL)", ...key);
    // An evaluation's conversations were never in this database.
    store.run(
      `DELETE FROM page_threads WHERE conversation <> ?
       AND NOT EXISTS (SELECT 1 FROM conversations WHERE token = conversation)`,
      conversation ?? "",
    );
    const earlier = row?.state ? JSON.parse(row.state) : undefined;
    const { answer, thread } = await exchange(
      page,
      scriptOf(prompt.messages),
      earlier,
      personaEvery,
    );
    // There is no row for a call that stands alone, nor if the thread was left meanwhile.
    store.run(`UPDATE page_threads SET state = ? ${where}`, JSON.stringify(thread), ...key);
    return { text: answer.text, cutOff: answer.cutOff };
  }

  /** The page times its own silence, so that waiting behind another conversation isn't taken for one. */
  const chat = async function* (prompt: Prompt, { signal, thread }: Access): AsyncIterable<Piece> {
    const whole = pages
      .use(profile, { signal, silence }, (page) => answer(page, prompt, thread))
      .catch((error: unknown) => {
        throw error instanceof PageTrouble ? faultAt(error) : error;
      });
    while (!(await Promise.race([whole, sleep(PULSE)]))) yield {};
    yield await whole;
  };

  return {
    find: async () => ({
      model: model ?? new URL(url).host,
      window: windowFor({ context }, !local),
      tools: false,
      vision: false,
      // A page on this machine is as likely to be the front of a hosted service.
      relayed: !local,
      doubt: "Only a message, or `reeve web-model try`, shows whether its page works.",
      chat,
    }),
  };
}

function faultAt({ kind, message, screenshot }: PageTrouble): Fault {
  const retryAfter = kind === "limit" ? AFTER_A_LIMIT : undefined;
  return new Fault(FAULTS[kind], { advice: message, screenshot, retryAfter });
}
