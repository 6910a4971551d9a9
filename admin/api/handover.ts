/**
 * A client is no chat: it can press no button, and may be gone when the answer is ready. So all that
 * is said to it goes to its person's chat, apart from an answer that it is there to take.
 */
import { EventEmitter } from "node:events";
import type { Brain } from "../../brain/brain.ts";
import type { Post } from "../../brain/outbox/letter.ts";
import type { Run } from "../../brain/run/runs.ts";
import { isAnswer } from "../../brain/run/steps.ts";
import { type Address, API } from "../../core/channel.ts";
import { MINUTE } from "../../core/clock.ts";
import type { Timetable } from "../../core/due.ts";
import { derive, type Label, MODEL } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import type { Token, Tokens } from "./tokens.ts";

/** An answer that was neither taken nor given up by then met a crash. */
const GRACE = MINUTE;

/** It begins with the person, so that whatever is said there later can still find them. */
export function chatFor({ person, id }: Token, thread: string): string {
  return `${person}/${id}/${thread}`;
}

/** Each event is named by a run's id, and says that it has moved on. It may bring why it is held up. */
export class Handover extends EventEmitter<Record<string, [trouble?: string]>> {
  readonly #unclaimed: Timetable;

  constructor(private readonly parts: Brain["parts"] & { tokens: Tokens }) {
    super();
    const { store, due, outbox, runs, replies, tokens } = parts;
    this.setMaxListeners(0);
    this.#unclaimed = due.timetable("api answer", (run) => this.toChat(Number(run)));
    outbox.divert(API, (post) => this.#divert(post));
    const moved = ({ id, context }: Run) => {
      if (context.address.channel === API) store.afterCommit(() => this.emit(String(id)));
    };
    runs.on("waiting", moved).on("queued", moved).on("ended", moved);
    runs.on("ended", ({ id, context }) => {
      if (context.address.channel !== API || context.task) return;
      if (this.isAwaited(id)) this.#unclaimed.set(String(id), parts.clock.now() + GRACE);
      else this.toChat(id);
    });
    tokens.on("revoking", (token) => {
      for (const run of runs.unfinished()) {
        const { channel, chat } = run.context.address;
        if (channel === API && chat.startsWith(chatFor(token, ""))) replies.cancel(run);
      }
    });
  }

  isAwaited(run: number): boolean {
    return this.listenerCount(String(run)) > 0;
  }

  /** Nothing, once it is revoked. */
  tokenAt({ chat }: Address): Token | undefined {
    return this.parts.tokens.get(Number(chat.split("/")[1]));
  }

  labelOf(run: number): Label {
    const labels = this.parts.steps.of(run).map(({ label }) => label);
    return derive(MODEL, labels);
  }

  /** `told` is the digest by which the talk is known when the client sends it back. */
  taken(run: number, told: string | null): void {
    const { store } = this.parts;
    store.transaction(() => {
      store.run("UPDATE api_requests SET taker = 'client', told = ? WHERE run = ?", told, run);
      this.#unclaimed.clear(String(run));
    });
  }

  /** Once, and only if no client has taken it. */
  toChat(id: number): void {
    const { store, runs, steps, people, outbox, conversations, background } = this.parts;
    store.transaction(() => {
      this.#unclaimed.clear(String(id));
      const [run, reply] = [runs.get(id), outbox.replyOf(id)];
      const person = run && people.get(run.context.person.id);
      // A client's own errand, such as a title, has a conversation with no name, and is no news.
      if (!person || !reply || !conversations.tokenOf(run.conversation)) return;
      if (store.get("SELECT 1 FROM api_requests WHERE run = ? AND taker NOT NULL", id)) return;
      store.run("UPDATE api_requests SET taker = 'chat' WHERE run = ?", id);
      background.deliver(background.homeOf(person), {
        from: "a request to the API",
        text: steps.of(id).findLast(isAnswer)?.text || "…",
        label: this.labelOf(id),
        post: this.#signed(reply),
        urgent: true,
        unrecorded: true,
      });
    });
  }

  #divert(post: Post): Post | undefined {
    const { store, runs, people, inbox, background } = this.parts;
    const { kind, to, answers } = post;
    const own = runs.get(post.run ?? 0)?.context;
    if (own?.address.channel === API && (kind === "reply" || kind === "failure")) return undefined;
    const heldUp = kind === "failure" && answers ? inbox.find(to, answers)?.run : undefined;
    if (heldUp && this.isAwaited(heldUp)) {
      store.afterCommit(() => this.emit(String(heldUp), post.markdown));
      return undefined;
    }
    const person = people.get(to.chat.split("/", 1).join(""));
    if (!person || (kind === "failure" && !answers)) return undefined;
    const { address } = background.homeOf(person);
    return { ...post, ...this.#signed(post), to: address, reader: person.id };
  }

  #signed({ to, kind, ...post }: Post): Omit<Post, "to" | "kind"> {
    const name = this.tokenAt(to)?.name;
    const from = `From your request through ${name ? code(name) : "the API"}:`;
    return { ...post, markdown: `${from}\n\n${post.markdown}`, answers: undefined };
  }
}
