/** What Reeve has lately shown in a chat, and which of it a person could answer at some moment. */
import type { Address, IncomingMessage } from "../../core/channel.ts";
import { SECOND } from "../../core/clock.ts";
import type { Store } from "../../core/store.ts";
import { DESK } from "../../core/web-chat.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Post } from "../outbox/letter.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Venue } from "../run/conversations.ts";
import type { Offer } from "./matching.ts";

/** Telegram and mail give a message's time in whole seconds. No allow gains by this: see `shownAt`. */
const ROUNDING = SECOND;
/** How many messages back a button can be pressed by its name. */
const WITHIN_REACH = 5;
const LAST_COPY = `SELECT id, letter, shown_at AS shownAt FROM outbox
  WHERE decision = ? AND shown_at < ? ORDER BY id DESC`;
/** By when it was shown, since what quiet hours held back is older than what it follows. */
const SINCE = `SELECT letter FROM delivered JOIN outbox ON id = message
  WHERE channel = ? AND chat = ? AND (coalesce(shown_at, created_at), id) > (?, ?)
    AND coalesce(shown_at, created_at) < ?`;
const COPY_AS = "SELECT 1 FROM delivered WHERE message = ? AND platform_id = ?";

type Copy = { id: number; letter: string; shownAt: number };

/** Whatever may quote outside content lists its links, whoever posts it. */
function mayPose({ foreign, links }: Post): boolean {
  return foreign ?? links !== undefined;
}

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
  at(
    { person, address, audience }: Venue,
    { at = Number.MAX_VALUE, replyTo, heard }: Partial<IncomingMessage> = {},
  ): Offer[] {
    const { store, outbox, decisions } = this.parts;
    const by = at + ROUNDING;
    const replied = replyTo ? outbox.sentAs(address, replyTo) : undefined;
    if (replied?.buttons) {
      const { buttons, decision } = replied;
      return [{ message: replyTo, decision, buttons, latest: true }];
    }
    const recent = this.recent(address, by);
    const pending = audience === "private" ? decisions.pendingFor(person.id) : [];
    const cards = pending.flatMap(({ id: decision }) => {
      const copy = store.get<Copy>(LAST_COPY, decision, by);
      if (!copy) return [];
      const { buttons = [], to } = JSON.parse(copy.letter) as Post;
      const { id, shownAt } = copy;
      // On Slack, all that is said in a thread replies to its opening.
      const isAside = replyTo !== undefined && replyTo !== to.thread;
      const latest = !isAside && recent[0]?.post.decision === decision;
      const overtaken = store
        .all<{ letter: string }>(SINCE, address.channel, address.chat, shownAt, id, by)
        .map(({ letter }) => JSON.parse(letter) as Post)
        .concat(isAside && replied ? [replied] : [])
        .some(mayPose);
      const unheard = heard?.every((message) => !store.get(COPY_AS, id, message));
      return { decision, buttons, latest, overtaken, shownAt, unheard };
    });
    const others = recent.flatMap(({ post: { buttons, decision, sealed }, message }, index) =>
      buttons && !decision && sealed === undefined ? { message, buttons, latest: index === 0 } : [],
    );
    return [...cards, ...others];
  }
}
