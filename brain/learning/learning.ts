/**
 * When a conversation goes quiet, one call without tools proposes memories from what the person
 * typed. The cursor moves only in the transaction that stores them, and the retry is booked before
 * the call is made, so neither a failure nor a crash loses a line.
 */
import { type Clock, HOUR, MINUTE } from "../../core/clock.ts";
import type { Due, Timetable } from "../../core/due.ts";
import type { Feature } from "../../core/feature.ts";
import type { Log } from "../../core/log.ts";
import { ABILITIES, type ModelChoice } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import type { StoredLine } from "../../memory/history/line.ts";
import { isOwnWords } from "../../memory/memories/inferences.ts";
import type { Memory } from "../../memory/memory.ts";
import type { Budget } from "../budget/budget.ts";
import type { Models } from "../models/model.ts";
import { type Conversations, QUIET } from "../run/conversations.ts";
import type { People } from "../trust/people.ts";
import { fitLesson, inferencesIn } from "./lesson.ts";

export const learningTables = `
  -- Conversations with words that have yet to be learned from.
  CREATE TABLE learning (
    conversation TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    -- The number of the last line that is done with.
    cursor INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    -- Its pass was put off by the budget or a halt, and comes when that eases.
    deferred INTEGER NOT NULL DEFAULT 0
  ) STRICT, WITHOUT ROWID;
`;

/** After the last of these it waits for the person's next words, so that an idle day costs nothing. */
const RETRIES = [10 * MINUTE, HOUR, 6 * HOUR];
const LINES_PER_PASS = 400;

interface Row {
  conversation: string;
  person: string;
  cursor: number;
  attempts: number;
}

export class Learning implements Feature {
  readonly #passes: Timetable;
  readonly #stopping = new AbortController();
  readonly #waiting = new Set<string>();
  /** One pass at a time, so that a local model stays free for people. */
  #queue = Promise.resolve();

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      log: Log;
      due: Due;
      models: Models;
      budget: Budget;
      people: People;
      conversations: Conversations;
      memory: Memory;
    },
  ) {
    this.#passes = parts.due.timetable("learning", (conversation) => this.#begin(conversation));
    parts.memory.history.on("added", (line) => this.#heard(line));
    parts.memory.history.on("deleted", (conversation) => this.#finish(conversation));
    parts.budget.on("eased", () => this.#takeUpDeferred());
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#queue;
  }

  #heard(line: StoredLine): void {
    const { store } = this.parts;
    const { conversation, scope, number, at } = line;
    if (isOwnWords(line)) {
      const sql = `INSERT INTO learning (conversation, person, cursor) VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET attempts = 0, deferred = 0`;
      store.run(sql, conversation, scope, number - 1);
    }
    // Any line puts off its own pass, and gives one more try to those of theirs that failed.
    for (const row of store.all<Row>("SELECT * FROM learning WHERE person = ?", scope)) {
      if (row.conversation === conversation || row.attempts > 0) {
        this.#passes.set(row.conversation, at + QUIET);
      }
    }
  }

  #begin(conversation: string): void {
    const { store, clock, log } = this.parts;
    const sql = "UPDATE learning SET attempts = attempts + 1 WHERE conversation = ? RETURNING *";
    const delay = RETRIES[(store.get<Row>(sql, conversation)?.attempts ?? 0) - 1];
    if (delay) this.#passes.set(conversation, clock.now() + delay);
    store.afterCommit(() => {
      if (this.#waiting.has(conversation)) return;
      this.#waiting.add(conversation);
      this.#queue = this.#queue
        .then(() => this.#pass(conversation))
        .catch((err: unknown) => log.error({ err }, "learning failed"))
        .finally(() => this.#waiting.delete(conversation));
    });
  }

  async #pass(conversation: string): Promise<void> {
    const { store, log, models, people, memory } = this.parts;
    const { signal } = this.#stopping;
    if (signal.aborted) return;
    const row = store.get<Row>("SELECT * FROM learning WHERE conversation = ?", conversation);
    const person = row && people.get(row.person);
    if (!person || !ABILITIES[person.role].includes("memory")) return this.#finish(conversation);
    const all = memory.history.after(conversation, row.cursor, LINES_PER_PASS);
    const lines = memory.inferences.teaching(all);
    if (lines.length === 0) return this.#moveOn(conversation, all.at(-1)?.number ?? row.cursor);

    const known = memory.inferences.known(person, lines.map(({ text }) => text).join("\n"));
    const answer = await models.call({
      fit: (profile) => fitLesson(lines, known, person.timezone, profile),
      payer: {
        person: person.id,
        purpose: "learning",
        background: true,
        owner: person.role === "owner",
      },
      need: "cheap",
      choice: this.#ownModelOf(conversation),
      isTool: () => false,
      signal,
    });
    if (signal.aborted) return;
    if (!answer.ok && answer.fault === "deferred") return this.#defer(conversation);
    const inferences = answer.ok && inferencesIn(answer);
    if (!inferences) {
      const fault = answer.ok ? "the answer was not a list" : answer.fault;
      return log.warn({ fault, attempts: row.attempts }, "nothing was learned this time");
    }
    const { read } = answer.prompt;
    store.transaction(() => {
      memory.inferences.accept(person, read, inferences);
      this.#moveOn(conversation, (read.length < lines.length ? read : all).at(-1)?.number ?? 0);
    });
  }

  /** Words said to a local model that was chosen for them don't go on to a hosted one by this way. */
  #ownModelOf(token: string): ModelChoice | undefined {
    const { store, conversations, models } = this.parts;
    const row = store.get<{ id: number }>("SELECT id FROM conversations WHERE token = ?", token);
    const name = row && conversations.settings(row.id).model?.name;
    const isHosted = (name: string) => models.options(name)[0]?.hosted;
    return name && isHosted(name) === false && isHosted("cheap") ? { name } : undefined;
  }

  /** It has not failed, so it uses up no retry. */
  #defer(conversation: string): void {
    const { store } = this.parts;
    store.transaction(() => {
      const sql = "UPDATE learning SET attempts = 0, deferred = 1 WHERE conversation = ?";
      store.run(sql, conversation);
      this.#passes.clear(conversation);
    });
  }

  #takeUpDeferred(): void {
    const { store, clock } = this.parts;
    const sql = "UPDATE learning SET deferred = 0 WHERE deferred RETURNING conversation";
    for (const { conversation } of store.all<Row>(sql)) {
      if (!this.#passes.get(conversation)) this.#passes.set(conversation, clock.now());
    }
  }

  #moveOn(conversation: string, cursor: number): void {
    const { store, memory } = this.parts;
    const last = memory.history.after(conversation, cursor, LINES_PER_PASS).at(-1);
    store.transaction(() => {
      if (!last) return this.#finish(conversation);
      const sql = "UPDATE learning SET cursor = ?, attempts = 0 WHERE conversation = ?";
      store.run(sql, cursor, conversation);
      this.#passes.set(conversation, last.at + QUIET);
    });
  }

  #finish(conversation: string): void {
    this.parts.store.run("DELETE FROM learning WHERE conversation = ?", conversation);
    this.#passes.clear(conversation);
  }
}
