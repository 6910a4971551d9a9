/** A conversation is the runs that see one another. `/new` begins another under the same key. */
import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { API, addressKey } from "../../core/channel.ts";
import { type Clock, MINUTE } from "../../core/clock.ts";
import type { Request } from "../../core/command.ts";
import type { RunContext } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import type { Channels } from "../inbox/channels.ts";

export const conversationTables = `
  CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    -- Its name in the history, which no conversation of another home has. Null once it is deleted.
    token TEXT UNIQUE,
    settings TEXT NOT NULL,
    created_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX conversations_by_key ON conversations (key, id);
`;

/** After this long without a word, outside content folds into references. */
export const QUIET = 30 * MINUTE;
const DELIVERIES_HELD = 3;

/** Listeners run inside the transaction that made the change. */
interface Events {
  folded: [token: string];
  /** Another has begun in its place. */
  left: [conversation: number];
}

export type Venue = Pick<Request, "person" | "address" | "audience">;

/** Bound into the context of each run that begins after they are set. */
export type Settings = Pick<RunContext, "private" | "unrecalled" | "persona" | "model">;

export class Conversations extends EventEmitter<Events> {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly channels: Channels,
  ) {
    super();
  }

  current(venue: Venue): number {
    const key = this.#keyOf(venue);
    return this.#newest(key) ?? this.#open(key, {});
  }

  begin(venue: Venue, settings: Settings = {}): number {
    return this.#open(this.#keyOf(venue), settings);
  }

  /** Begins another with the same settings otherwise. False if the current one is as wanted. */
  makePrivate(venue: Venue, wanted: boolean): boolean {
    const settings = this.settings(this.current(venue));
    if (wanted === (settings.private ?? false)) return false;
    this.begin(venue, { ...settings, private: wanted || undefined });
    return true;
  }

  /** Takes its name away, so that nothing more is recorded of it, and begins another if need be. */
  retire(token: string): number | undefined {
    const sql = "UPDATE conversations SET token = NULL WHERE token = ? RETURNING id, key";
    const row = this.store.get<{ id: number; key: string }>(sql, token);
    if (row && this.#newest(row.key) === row.id) this.#open(row.key, this.settings(row.id));
    return row?.id;
  }

  /**
   * A group's, or a person's in any chat, with the time at which the last turn of each began. One
   * with no turns counts if the Chat page shows commands from it.
   */
  heldAt(venue: Venue): { token: string; at: number; turns: number }[] {
    const key = venue.audience === "group" ? this.#keyOf(venue) : `person ${venue.person.id}`;
    // A space comes just before "!", so the range holds the key and all that add a thread to it.
    return this.store.all(
      `SELECT token, count(runs.id) AS turns,
         coalesce(max(runs.created_at), conversations.created_at) AS at
       FROM conversations LEFT JOIN runs ON conversation = conversations.id
       WHERE key >= ? AND key < ? AND token IS NOT NULL GROUP BY token
       HAVING turns > 0 OR conversations.id IN (SELECT conversation FROM web_lines)`,
      key,
      `${key}!`,
    );
  }

  /** Ends each private conversation of theirs, in any chat or thread of mail. */
  endPrivate(person: string): void {
    const sql =
      "SELECT max(id) AS id, key FROM conversations WHERE key >= ? AND key < ? GROUP BY key";
    const range = [`person ${person}`, `person ${person}!`];
    for (const { id, key } of this.store.all<{ id: number; key: string }>(sql, ...range)) {
      const settings = this.settings(id);
      if (settings.private) this.#open(key, { ...settings, private: undefined });
    }
  }

  settings(conversation: number): Settings {
    const sql = "SELECT settings FROM conversations WHERE id = ?";
    return JSON.parse(this.store.get<{ settings: string }>(sql, conversation)?.settings ?? "{}");
  }

  /** Begins none, where there is none yet. */
  isPrivate(venue: Venue): boolean {
    return this.settings(this.#newest(this.#keyOf(venue)) ?? 0).private === true;
  }

  /** A conversation is private from its beginning or not at all. `undefined` clears a setting. */
  change(conversation: number, change: Omit<Settings, "private">): void {
    const settings = JSON.stringify({ ...this.settings(conversation), ...change });
    this.store.run("UPDATE conversations SET settings = ? WHERE id = ?", settings, conversation);
  }

  tokenOf(conversation: number): string | undefined {
    const sql = "SELECT token FROM conversations WHERE id = ?";
    return this.store.get<{ token: string | null }>(sql, conversation)?.token ?? undefined;
  }

  /**
   * Whether the conversation is the current one there, or one that `/new` left behind. The API has
   * no commands, so a person's chat answers for their conversations there too.
   */
  belongs(conversation: number, venue: Venue): boolean {
    const sql = "SELECT 1 FROM conversations WHERE id = ? AND (key = ? OR instr(key, ?) = 1)";
    const key = this.#keyOf(venue);
    return !!this.store.get(sql, conversation, key, `${key} ["${API}",`);
  }

  /** Whether nothing has been said in it lately, or ever. */
  isQuiet(conversation: number): boolean {
    const latest = this.store.get<{ active_at: number }>(
      "SELECT active_at FROM runs WHERE conversation = ? AND active_at > 0 ORDER BY last_step DESC LIMIT 1",
      conversation,
    );
    return !latest || this.clock.now() - latest.active_at >= QUIET;
  }

  /** For one background run. It has no token, so nothing of it goes into the history. */
  beginApart(task: string): number {
    const sql = "INSERT INTO conversations (key, settings, created_at) VALUES (?, '{}', ?)";
    return this.store.insert(sql, `task ${task}`, this.clock.now());
  }

  /** A delivery breaks no quiet, and the latest few do not fold before the next message. */
  holdOpen({ id, conversation }: { id: number; conversation: number }): void {
    this.store.run("UPDATE runs SET shown = 'held', active_at = 0 WHERE id = ?", id);
    this.store.run(
      `UPDATE runs SET shown = 'folded' WHERE id IN (SELECT id FROM runs INDEXED BY runs_held
       WHERE conversation = ? AND shown = 'held' ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      conversation,
      DELIVERIES_HELD,
    );
  }

  /** Before a turn begins. */
  turnOver(conversation: number): void {
    if (this.isQuiet(conversation)) this.#fold(conversation);
    const sql =
      "UPDATE runs INDEXED BY runs_held SET shown = 'open' WHERE conversation = ? AND shown = 'held'";
    this.store.run(sql, conversation);
  }

  #fold(conversation: number): void {
    const sql =
      "UPDATE runs INDEXED BY runs_open SET shown = 'folded' WHERE conversation = ? AND shown = 'open'";
    this.store.run(sql, conversation);
    this.emit("folded", this.tokenOf(conversation) ?? "");
  }

  #newest(key: string): number | undefined {
    const sql = "SELECT id FROM conversations WHERE key = ? ORDER BY id DESC LIMIT 1";
    return this.store.get<{ id: number }>(sql, key)?.id;
  }

  #open(key: string, settings: Settings): number {
    return this.store.transaction(() => {
      const previous = this.#newest(key);
      const id = this.store.insert(
        "INSERT INTO conversations (key, token, settings, created_at) VALUES (?, ?, ?, ?)",
        ...[key, randomUUID(), JSON.stringify(settings), this.clock.now()],
      );
      if (previous) this.emit("left", previous);
      return id;
    });
  }

  /** A person's chat apps are one conversation. Each thread of mail, a group or the API is its own. */
  #keyOf({ person, address, audience }: Venue): string {
    if (audience === "group") return `group ${addressKey(address)}`;
    const isApart = address.channel === API || this.channels.isPostal(address.channel);
    const thread = isApart ? ` ${addressKey(address)}` : "";
    return `person ${person.id}${thread}`;
  }
}
