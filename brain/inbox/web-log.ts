/**
 * The Chat page has no service behind it to keep its messages. Reeve's are read from the outbox. The
 * person's own are noted here, since a command or an answer to a question leaves no step.
 */
import { type Inlet, WEB } from "../../core/channel.ts";
import type { Store } from "../../core/store.ts";
import { DESK, type OwnLine, type SentLines, type WebHistory } from "../../core/web-chat.ts";
import { shorten } from "../../core/words.ts";
import type { Erasure } from "../conversations/erasure.ts";
import type { Post } from "../outbox/letter.ts";
import { BLANK } from "../outbox/outbox.ts";
import type { Conversations } from "../run/conversations.ts";
import type { People } from "../trust/people.ts";
import type { Inbox } from "./inbox.ts";
import type { Screening } from "./screening.ts";

export const webLogTables = `
  CREATE TABLE web_lines (
    id INTEGER PRIMARY KEY,
    chat TEXT NOT NULL,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    -- The newest message in the outbox when it came, which gives it a place among those.
    follows INTEGER NOT NULL,
    line TEXT NOT NULL
  ) STRICT;
`;

const SHOWN = 100;
/** Unlike the highest id, this never falls when a preview's row is removed. */
const NEWEST_SENT = "SELECT seq AS id FROM sqlite_sequence WHERE name = 'outbox'";

export class WebLog implements WebHistory {
  constructor(
    private readonly parts: {
      store: Store;
      people: People;
      inbox: Inbox;
      conversations: Conversations;
      screening: Screening;
      erasure: Erasure;
    },
  ) {}

  /** The same inlet, which notes each new message in the transaction that stores it. */
  noting(inlet: Omit<Inlet, "reachable">): Omit<Inlet, "reachable"> {
    const { store, people, inbox, conversations, screening } = this.parts;
    const receive: Inlet["receive"] = (event) => {
      const address = { channel: WEB, chat: event.place.chat };
      const person = people.identify(WEB, event.sender.id);
      if (event.kind === "press" || !person || inbox.find(address, event.id))
        return inlet.receive(event);
      const venue = { person, address, audience: "private" } as const;
      const before = conversations.current(venue);
      const newest = store.get<{ id: number }>(NEWEST_SENT);
      inlet.receive(event);
      // Both the line that begins a private conversation and the one that ends it go with it.
      const conversation = conversations.isPrivate(venue) ? conversations.current(venue) : before;
      const files = (event.attachments ?? []).map(({ name, size = 0 }) => ({
        name: screening.hide(shorten(name, 200)),
        size,
      }));
      const line = { kind: "own", id: event.id, text: screening.hide(event.text), files } as const;
      this.#note(address.chat, conversation, newest?.id ?? 0, line);
      return undefined;
    };
    return { ...inlet, receive: (event) => store.transaction(() => receive(event)) };
  }

  recent(chat: string): (OwnLine | SentLines)[] {
    const own = this.#own(chat).map((row) => ({ ...row, place: row.follows + 0.5 }));
    return [...own, ...this.#sent(chat)]
      .sort((one, other) => one.place - other.place)
      .slice(-SHOWN)
      .map(({ line }) => line);
  }

  ownLine(chat: string, id: string): OwnLine | undefined {
    return this.#own(chat).find(({ line }) => line.id === id)?.line;
  }

  onErased(listener: () => void): void {
    this.parts.erasure.on("erased", listener);
  }

  #note(chat: string, conversation: number, follows: number, line: OwnLine): void {
    const { store } = this.parts;
    store.run(
      "INSERT INTO web_lines SELECT NULL, ?, id, ?, ? FROM conversations WHERE id = ?",
      ...[chat, follows, JSON.stringify(line), conversation],
    );
    store.run(
      `DELETE FROM web_lines WHERE id IN
       (SELECT id FROM web_lines WHERE chat = ? ORDER BY id DESC LIMIT -1 OFFSET ${SHOWN})`,
      chat,
    );
  }

  #own(chat: string): { follows: number; line: OwnLine }[] {
    const sql = `SELECT follows, line FROM web_lines JOIN conversations ON conversations.id = conversation
      WHERE chat = ? AND token IS NOT NULL ORDER BY web_lines.id`;
    return this.parts.store
      .all<{ follows: number; line: string }>(sql, chat)
      .map(({ follows, line }) => ({ follows, line: JSON.parse(line) as OwnLine }));
  }

  /** A message of a deleted conversation may stay in the outbox for a moment after its run or card. */
  #sent(chat: string): { place: number; line: SentLines }[] {
    const rows = this.parts.store.all<{ id: number; letter: string; ids: string }>(
      `SELECT id, letter, ids FROM outbox JOIN (
         SELECT message, json_group_array(platform_id ORDER BY part) AS ids FROM delivered
         WHERE channel = ? AND chat = ? GROUP BY message
       ) ON message = id
       WHERE letter ->> '$.to.envelope' IS NOT ?
         AND (run IS NULL OR EXISTS (SELECT 1 FROM runs WHERE runs.id = outbox.run))
         AND (decision IS NULL OR EXISTS (SELECT 1 FROM decisions WHERE decisions.id = outbox.decision))
       ORDER BY id DESC LIMIT ${SHOWN}`,
      ...[WEB, chat, DESK],
    );
    return rows.map(({ id, letter, ids }) => {
      const { blank, sealed, ...post } = JSON.parse(letter) as Post;
      const line = {
        ...post,
        ...(sealed !== undefined && { buttons: [], note: sealed }),
        ...(blank && { markdown: post.markdown.replace(BLANK, "(shown once)"), redacted: true }),
        ids: JSON.parse(ids) as string[],
      };
      return { place: id, line };
    });
  }
}
