/**
 * The one way to say anything. A message is written in the transaction that produced it, and the
 * courier delivers it once that has committed.
 */
import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { type Address, addressKey, type Part } from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Store } from "../../core/store.ts";
import type { Delivery, Letter, Post, Written } from "./letter.ts";

/** Stands for a secret that is put in only as the message leaves, and so is never stored. */
export const BLANK = "SHOWN-ONCE";

/** Gives the message that goes in this one's place, or nothing if it has taken it for itself. */
type Diversion = (post: Post) => Post | undefined;

interface Events {
  posted: [lane: string];
  /** All that the model has written of an answer so far. It is empty when another begins. */
  draft: [run: number, text: string];
}

export class Outbox extends EventEmitter<Events> {
  readonly #diversions = new Map<string, Diversion>();
  readonly #fillers = new Map<string, (id: number) => string>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly mask: (text: string) => string,
  ) {
    super();
  }

  /** A message that is `held` waits for `release`. Returns its id. */
  post(asked: Post, state: "pending" | "held" = "pending"): number {
    return this.store.transaction(() => {
      const diversion = this.#diversions.get(asked.to.channel);
      const post = diversion ? diversion(asked) : asked;
      if (!post) return this.#add(this.written(asked), "sent");
      if (post.run !== undefined && post.kind !== "failure") this.#dropPreviews(post.run);
      const prefaces = state === "pending" ? this.#takePrefaces(post.to) : [];
      const markdown = [...prefaces, post.markdown].join("\n\n");
      return this.#add(this.written({ ...post, markdown }), state);
    });
  }

  /** For a channel that has no adapter. */
  divert(channel: string, diversion: Diversion): void {
    this.#diversions.set(channel, diversion);
  }

  /** The message as it may leave: with secrets masked, and under a key of its own. */
  written(post: Post): Written {
    const { channel, chat, thread, envelope } = post.to;
    return {
      ...post,
      to: { channel, chat, thread, envelope },
      markdown: this.mask(post.markdown),
      buttons: post.buttons?.map(({ label, data }) => ({ label: this.mask(label), data })),
      withoutButtons: post.withoutButtons && this.mask(post.withoutButtons),
      key: randomBytes(8).toString("hex"),
    };
  }

  /** `filler` is asked at each attempt to send, and gives text that needs no escaping as code. */
  fillBlanks(name: string, filler: (id: number) => string): void {
    this.#fillers.set(name, filler);
  }

  filled({ blank }: Post, part: Part): Part {
    const secret = blank && this.#fillers.get(blank[0])?.(blank[1]);
    if (!secret) return part;
    return {
      rich: part.rich.replaceAll(BLANK, secret),
      plain: part.plain.replaceAll(BLANK, secret),
    };
  }

  /** Keeps what a tool has sent by itself, so that a reply to it can be understood. */
  record(letter: Written, platformIds: readonly string[]): void {
    const { channel, chat } = letter.to;
    this.store.transaction(() => {
      const message = this.#add(letter, "sent");
      const sql = "INSERT OR REPLACE INTO delivered VALUES (?, ?, ?, ?, ?)";
      for (const [part, id] of platformIds.entries())
        this.store.run(sql, channel, chat, id, message, part);
    });
  }

  release(reader: string): void {
    const sql =
      "UPDATE outbox SET state = 'pending' WHERE reader = ? AND state = 'held' RETURNING lane";
    for (const { lane } of this.store.all<{ lane: string }>(sql, reader)) this.#announce(lane);
  }

  dropFor(reader: string): void {
    const sql =
      "UPDATE outbox SET state = 'dropped' WHERE reader = ? AND state IN ('held', 'pending')";
    this.store.run(sql, reader);
  }

  /** Updates every copy of a card that has ended. A copy that never left is dropped instead. */
  seal(decision: number, note: string): void {
    this.store.run(
      `UPDATE outbox SET state = 'dropped'
       WHERE decision = ? AND state IN ('held', 'pending') AND next_part = 0 AND unsure = 0`,
      decision,
    );
    const copies = this.store.all<{ id: number; letter: string }>(
      "SELECT id, letter FROM outbox WHERE decision = ? AND state NOT IN ('dropped', 'failed')",
      decision,
    );
    for (const { id, letter } of copies) {
      const { to } = JSON.parse(letter) as Post;
      this.#add({ kind: "seal", to, message: id, note: this.mask(note) });
    }
  }

  /** Replaces the buttons of a message that is not a card. */
  sealSent(at: Address, platformId: string, note: string): void {
    const sql = "SELECT message FROM delivered WHERE channel = ? AND chat = ? AND platform_id = ?";
    const sent = this.store.get<{ message: number }>(sql, at.channel, at.chat, platformId);
    if (sent) this.#add({ kind: "seal", to: at, message: sent.message, note: this.mask(note) });
  }

  /** Puts a line under a message with buttons, in the place of any earlier line. */
  annotate(message: number, to: Address, note: string, open?: "keeping its buttons"): void {
    const sql = `DELETE FROM outbox WHERE lane = ? AND state = 'pending' AND kind = 'seal'
      AND letter ->> 'message' = ?`;
    this.store.transaction(() => {
      this.store.run(sql, addressKey(to), message);
      this.#add({ kind: "seal", to, message, note: this.mask(note), open: open && true });
    });
  }

  /** A press can reveal a copy of a card whose send was never confirmed. True if it was news. */
  noteCopy(decision: number, at: Address, platformId: string): boolean {
    const added = this.store.run(
      `INSERT OR IGNORE INTO delivered
       SELECT ?, ?, ?, id, json_array_length(parts) - 1 FROM outbox
       WHERE decision = ? AND lane = ? AND parts IS NOT NULL ORDER BY id DESC LIMIT 1`,
      at.channel,
      at.chat,
      platformId,
      decision,
      addressKey(at),
    );
    return added > 0;
  }

  retractPreview(run: number, to: Address): void {
    const underWay = this.#dropPreviews(run) > 0;
    const shown = this.store.get("SELECT 1 FROM previews WHERE run = ?", run);
    if (underWay || shown) this.#add({ kind: "retract", to, run });
  }

  /** What Reeve said in the platform message with this id. */
  sentAs(at: Address, platformId: string): Post | undefined {
    const row = this.store.get<{ letter: string }>(
      `SELECT letter FROM delivered JOIN outbox ON outbox.id = message
       WHERE channel = ? AND chat = ? AND platform_id = ?`,
      at.channel,
      at.chat,
      platformId,
    );
    return row && (JSON.parse(row.letter) as Post);
  }

  lastWordOf(
    run: number,
  ): { state: Delivery; problem: string | null; markdown: string } | undefined {
    return this.store.get(
      `SELECT state, problem, letter ->> 'markdown' AS markdown FROM outbox WHERE run = ? AND kind IN ('reply', 'failure', 'notice')
       ORDER BY id DESC LIMIT 1`,
      run,
    );
  }

  /** The message with which the run ended, if it said anything. */
  replyOf(run: number): Post | undefined {
    const sql =
      "SELECT letter FROM outbox WHERE run = ? AND kind IN ('reply', 'failure') ORDER BY id LIMIT 1";
    const row = this.store.get<{ letter: string }>(sql, run);
    return row && (JSON.parse(row.letter) as Post);
  }

  /** Changes whenever something is said there. */
  lastPostTo(to: Address): number | null | undefined {
    const sql =
      "SELECT max(id) AS id FROM outbox WHERE lane = ? AND state = 'pending' AND kind <> 'seal'";
    return this.store.get<{ id: number | null }>(sql, addressKey(to))?.id;
  }

  undelivered(): number {
    const sql = "SELECT count(*) AS count FROM outbox WHERE state = 'pending'";
    return this.store.get<{ count: number }>(sql)?.count ?? 0;
  }

  #takePrefaces(to: Address): string[] {
    const sql = `DELETE FROM outbox WHERE lane = ? AND state = 'held' AND reader IS NULL
      RETURNING id, letter ->> 'markdown' AS markdown`;
    const rows = this.store.all<{ id: number; markdown: string }>(sql, addressKey(to));
    return rows.sort((one, other) => one.id - other.id).map((row) => row.markdown);
  }

  #dropPreviews(run: number): number {
    return this.store.run("DELETE FROM outbox WHERE run = ? AND kind = 'preview'", run);
  }

  #add(letter: Letter, state: Delivery = "pending"): number {
    const lane = addressKey(letter.to);
    const { run, decision, reader, original } = letter as Partial<Written>;
    const id = this.store.insert(
      `INSERT INTO outbox (lane, letter, kind, run, decision, reader, original, state, created_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      lane,
      JSON.stringify(letter),
      letter.kind,
      run ?? null,
      decision ?? null,
      reader ?? null,
      original ?? null,
      state,
      this.clock.now(),
    );
    if (state === "pending") this.#announce(lane);
    return id;
  }

  #announce(lane: string): void {
    this.store.afterCommit(() => this.emit("posted", lane));
  }
}
