/**
 * Deletes a conversation from every table that holds any of it, and erases a private one that has
 * been left. What is still under way goes as soon as it is over: a run when it ends, and a message
 * when it has been delivered. The inbox keeps each message's id, so that none is handled twice.
 */
import { EventEmitter } from "node:events";
import { rmSync } from "node:fs";
import type { Audit } from "../../core/audit.ts";
import { type Address, addressKey, WEB } from "../../core/channel.ts";
import { type Clock, MINUTE, SECOND } from "../../core/clock.ts";
import type { Due, Timetable } from "../../core/due.ts";
import { pinned } from "../../core/held-folder.ts";
import type { Log } from "../../core/log.ts";
import type { Store } from "../../core/store.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Decisions } from "../decisions/decisions.ts";
import { ERASED } from "../inbox/inbox.ts";
import { ownFileOf } from "../run/attached-file.ts";
import type { Conversations } from "../run/conversations.ts";
import type { Replies } from "../run/replies.ts";
import type { Runs } from "../run/runs.ts";
import type { Steps } from "../run/steps.ts";
import type { Listing } from "./listing.ts";

const GONE = "since deleted";

interface Standing {
  readonly key: string;
  readonly token: string | null;
  readonly began: number;
  /** When the next one began. */
  readonly ended: number | null;
}

export class Erasure extends EventEmitter<{ erased: []; erasing: [conversation: number] }> {
  readonly #letters: Timetable;

  /** Made after all else that listens for the end of a run, since it may remove that run. */
  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      log: Log;
      due: Due;
      audit: Audit;
      memory: Memory;
      runs: Runs;
      steps: Steps;
      conversations: Conversations;
      decisions: Decisions;
      replies: Replies;
      listing: Listing;
    },
  ) {
    super();
    const { due, runs, conversations } = parts;
    this.#letters = due.timetable("erased message", (id) => {
      this.#dropLetter(Number(id), MINUTE);
      this.#purge();
    });
    runs.on("ended", (run) => this.#settle(run.conversation));
    conversations.on("left", (conversation) => this.#settle(conversation));
  }

  /** `asking` is the run that deletes it, which may be one of its own and still has to answer. */
  erase(token: string, actor: string, asking?: number): void {
    const { store, audit, memory, runs, conversations, replies, listing } = this.parts;
    store.transaction(() => {
      const quote = listing.quote(token);
      const conversation = conversations.retire(token);
      memory.history.delete(token);
      if (quote) this.#unquote(quote);
      if (conversation) {
        this.emit("erasing", conversation);
        for (const run of runs.unfinishedIn(conversation))
          if (run.id !== asking) replies.cancel(run);
        this.#settle(conversation);
      }
      audit.record({ actor, action: "delete conversation", target: token, outcome: "done" });
      this.#purge();
    });
  }

  /** For background work that was done for a conversation which is being erased. */
  dropRun(id: number): void {
    const run = this.parts.runs.get(id);
    if (run) this.parts.replies.cancel(run);
    this.#dropRun(id);
  }

  #settle(conversation: number): void {
    const { store, memory, runs, conversations } = this.parts;
    const standing = store.get<Standing>(
      `SELECT key, token, created_at AS began, (SELECT created_at FROM conversations AS later
         WHERE later.key = this.key AND later.id > this.id ORDER BY later.id LIMIT 1) AS ended
       FROM conversations AS this WHERE id = ?`,
      conversation,
    );
    if (!standing || standing.ended === null) return;
    const over = runs.unfinishedIn(conversation).length === 0;
    if (standing.token !== null) {
      if (!over || !conversations.settings(conversation).private) return;
      // It has no lines there, but its summaries go with the announcement.
      memory.history.delete(standing.token);
    }
    const sql = `SELECT id, context ->> 'address' AS address FROM runs
      WHERE conversation = ? AND ended_at IS NOT NULL`;
    const ended = store.all<{ id: number; address: string }>(sql, conversation);
    for (const { id } of ended) this.#dropRun(id);
    // A transcript that waits to be confirmed has no run yet.
    this.#dropDecisions("card ->> '$.data.conversation' = ?", conversation);
    for (const address of new Set(ended.map((run) => run.address))) {
      this.#dropAsides(JSON.parse(address) as Address, standing);
    }
    // The web chat shows its answers again, so they go even if no turn was held there.
    const chat = /^person (\S+)$/.exec(standing.key)?.[1];
    if (chat) this.#dropAsides({ channel: WEB, chat }, standing);
    if (over) store.run("DELETE FROM conversations WHERE id = ?", conversation);
    this.#purge();
  }

  #purge(): void {
    this.parts.store.purge();
    this.parts.store.afterCommit(() => this.emit("erased"));
  }

  /** Files go before the commit: after it, a crash would leave them with nothing to name them. */
  #dropRun(run: number): void {
    const { store, log, steps } = this.parts;
    for (const path of steps.of(run).flatMap((step) => ownFileOf(step) ?? [])) {
      try {
        pinned(path, rmSync);
      } catch (err) {
        log.warn({ err, run }, "an attachment could not be deleted");
      }
    }
    this.#dropDecisions("run = ?", run);
    this.#dropLetters("run = ?", run);
    store.run("UPDATE inbox SET fate = ?, run = NULL, held = NULL WHERE run = ?", ERASED, run);
    steps.removeAll(run);
    store.run("DELETE FROM runs WHERE id = ?", run);
  }

  /** What commands and buttons answered in that chat meanwhile belongs to no run, but may quote one. */
  #dropAsides(address: Address, { began, ended }: Standing): void {
    this.#dropLetters(
      `lane = ? AND created_at BETWEEN ? AND ?
       AND run IS NULL AND decision IS NULL AND reader IS NULL AND kind <> 'seal'`,
      ...[addressKey(address), began, ended],
    );
    this.parts.store.run(
      `UPDATE inbox SET fate = ?
       WHERE channel = ? AND chat = ? AND kind = 'press' AND received_at BETWEEN ? AND ?`,
      ...[ERASED, address.channel, address.chat, began, ended],
    );
  }

  #unquote(quote: string): void {
    this.#dropDecisions("instr(card ->> 'markdown', ?)", quote);
    this.#dropLetters("instr(letter ->> 'markdown', ?)", quote);
    this.parts.steps.reword("conversation_list", quote, GONE);
  }

  #dropDecisions(where: string, value: string | number): void {
    const { store, decisions } = this.parts;
    const sql = `SELECT id FROM decisions WHERE ${where}`;
    for (const { id } of store.all<{ id: number }>(sql, value)) {
      decisions.cancel(id, "Its conversation was deleted");
      this.#dropLetters("decision = ?", id);
      store.run("DELETE FROM decisions WHERE id = ?", id);
    }
  }

  #dropLetters(where: string, ...values: (string | number | null)[]): void {
    const sql = `SELECT id FROM outbox WHERE ${where}`;
    for (const { id } of this.parts.store.all<{ id: number }>(sql, ...values)) {
      this.#dropLetter(id, 2 * SECOND);
    }
  }

  /** A card is needed until its buttons have been taken off. */
  #dropLetter(id: number, patience: number): void {
    const { store, clock } = this.parts;
    const sql = "SELECT 1 FROM outbox WHERE state = 'pending' AND ? IN (id, letter ->> 'message')";
    if (store.get(sql, BigInt(id))) this.#letters.set(String(id), clock.now() + patience);
    else store.run("DELETE FROM outbox WHERE id = ?", id);
  }
}
