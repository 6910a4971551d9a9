/**
 * A card or notice that cannot get through is copied to its reader's next chat. Only a message with
 * a `reader` ever is, so a reply, or anything sent to a place that someone named, stays where it is.
 * A chat that is unlinked is a stranger's, so all that waits for it moves.
 */
import { addressKey, isBuiltIn, WEB } from "../../core/channel.ts";
import type { Store } from "../../core/store.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Identity, People } from "../trust/people.ts";
import type { Post } from "./letter.ts";
import type { Outbox } from "./outbox.ts";
import type { Reach } from "./reach.ts";

interface Row {
  id: number;
  original: number;
  reader: string;
  letter: string;
}

export class Detours {
  constructor(
    private readonly parts: {
      store: Store;
      outbox: Outbox;
      reach: Reach;
      channels: Channels;
      people: People;
    },
  ) {
    parts.people.on("unlinked", (person, identity) => this.#moveOut(person.id, identity));
  }

  /** Looks past the head of the lane too, since a reply that is stuck holds up all behind it. */
  around(lane: string, only?: Post["kind"]): void {
    const stranded = this.parts.store.all<Row>(
      `SELECT id, coalesce(original, id) AS original, reader, letter FROM outbox
       WHERE lane = ? AND state = 'pending' AND reader IS NOT NULL AND kind = coalesce(?, kind)
       ORDER BY id`,
      lane,
      only ?? null,
    );
    for (const row of stranded) this.#copy(row);
  }

  #moveOut(person: string, { channel, chat }: Identity): void {
    const { store, reach } = this.parts;
    const waiting = store.all<Row>(
      `UPDATE outbox SET state = 'dropped'
       WHERE state IN ('held', 'pending') AND lane ->> 0 = ? AND lane ->> 1 = ?
       AND kind NOT IN ('preview', 'seal', 'retract') RETURNING id, letter`,
      channel,
      chat,
    );
    for (const { letter } of waiting.sort((one, other) => one.id - other.id)) {
      reach.notify(person, { ...(JSON.parse(letter) as Post), answers: undefined });
    }
  }

  #copy({ id, original, reader, letter }: Row): void {
    const { store, outbox, reach, channels } = this.parts;
    const post = JSON.parse(letter) as Post;
    if (post.stays) return;
    const copies = store.all<{ id: number; lane: string }>(
      "SELECT id, lane FROM outbox WHERE id = ? OR original = ?",
      original,
      original,
    );
    // Only the newest copy is ever passed on, so one fault makes one copy.
    if (copies.some((copy) => copy.id > id)) return;
    // A web chat is not tried again, so its copy goes even to a chat that is down, and waits there.
    const others = post.to.channel === WEB ? reach.chats(reader) : [];
    const to = [...reach.openChats(reader), ...others]
      .filter(({ channel }) => channel !== post.to.channel && !isBuiltIn(channel))
      .filter(({ channel }) => !(post.unmailed && channels.isPostal(channel)))
      .find((chat) => !copies.some((copy) => copy.lane === addressKey(chat)));
    if (to) outbox.post({ ...post, to, answers: undefined, original });
  }
}
