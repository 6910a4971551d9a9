/** What Reeve has lately shown in a chat, and which of it a person could answer at some moment. */
import type { Address } from "../../core/channel.ts";
import { SECOND } from "../../core/clock.ts";
import type { Store } from "../../core/store.ts";
import { DESK } from "../../core/web-chat.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Outbox, Post } from "../outbox/outbox.ts";
import { QUESTION } from "../run/approvals.ts";
import type { Venue } from "../run/conversations.ts";
import type { Offer } from "./matching.ts";

/** Telegram and mail give a message's time in whole seconds. */
const ROUNDING = SECOND;
/** How many messages back a button can be pressed by its name. */
const WITHIN_REACH = 5;
const LAST_COPY =
  "SELECT id, letter FROM outbox WHERE decision = ? AND shown_at < ? ORDER BY id DESC";
/** Only an exposed run's reply lists its links. A question is in the model's words too. */
const UNTRUSTED = `SELECT 1 FROM delivered JOIN outbox ON id = message
  WHERE channel = ? AND chat = ? AND id > ? AND shown_at < ? AND (run AND letter -> 'links' IS NOT NULL
    OR decision IN (SELECT id FROM decisions WHERE kind = ?))`;

export class Offers {
  constructor(private readonly parts: { store: Store; outbox: Outbox; decisions: Decisions }) {}

  /** Newest first, without the transcripts of the person's own words. */
  recent({ channel, chat }: Address, by = Number.MAX_VALUE) {
    const rows = this.parts.store.all<{ letter: string; message: string }>(
      `SELECT letter, platform_id AS message, max(part) FROM delivered JOIN outbox ON id = delivered.message
       WHERE channel = ? AND chat = ? AND coalesce(shown_at, created_at) < ?
         AND letter ->> 'transcript' IS NULL AND letter ->> '$.to.envelope' IS NOT ?
       GROUP BY id ORDER BY coalesce(shown_at, created_at) DESC, id DESC LIMIT ${WITHIN_REACH}`,
      ...[channel, chat, by, DESK],
    );
    return rows.map(({ letter, message }) => ({ post: JSON.parse(letter) as Post, message }));
  }

  /** Cards that wait for them, wherever those were shown, and the buttons of this chat. */
  at({ person, address, audience }: Venue, moment = Number.MAX_VALUE, replyTo?: string): Offer[] {
    const { store, outbox, decisions } = this.parts;
    const by = moment + ROUNDING;
    const replied = replyTo ? outbox.sentAs(address, replyTo) : undefined;
    if (replied?.buttons) {
      const { buttons, decision } = replied;
      return [{ message: replyTo, decision, buttons, latest: true }];
    }
    const recent = this.recent(address, by);
    const pending = audience === "private" ? decisions.pendingFor(person.id) : [];
    const cards = pending.flatMap(({ id: decision }) => {
      const copy = store.get<{ id: number; letter: string }>(LAST_COPY, decision, by);
      if (!copy) return [];
      const { buttons = [] } = JSON.parse(copy.letter) as Post;
      const latest = recent[0]?.post.decision === decision;
      const since = [address.channel, address.chat, copy.id, by, QUESTION];
      return { decision, buttons, latest, overtaken: !latest && !!store.get(UNTRUSTED, ...since) };
    });
    const others = recent.flatMap(({ post: { buttons, decision, sealed }, message }, index) =>
      buttons && !decision && sealed === undefined ? { message, buttons, latest: index === 0 } : [],
    );
    return [...cards, ...others];
  }
}
