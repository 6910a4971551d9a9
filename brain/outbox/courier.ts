/** Empties the outbox: one message at a time in each chat, in order, and chats side by side. */
import { ChannelError, type ChannelFault } from "../../core/channel.ts";
import { backoff, type Clock, MINUTE, pause, SECOND } from "../../core/clock.ts";
import type { Due, Timetable } from "../../core/due.ts";
import type { Log } from "../../core/log.ts";
import { code } from "../../core/markdown.ts";
import { messageOf } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Channels } from "../inbox/channels.ts";
import { Deliveries, type Parcel } from "./deliveries.ts";
import type { Detours } from "./detours.ts";
import type { Doubts } from "./doubts.ts";
import type { Outbox } from "./outbox.ts";
import { isBegun, type Voicing } from "./parts.ts";

const LONGEST_BACKOFF = MINUTE;
/** A message that a healthy platform keeps failing on must not block its chat for ever. */
const MAX_FAILURES = 30;
/** Speech is given up sooner, since the text waits behind it. */
const SPEECH_FAILURES = 2;
const SETTLING = 10 * SECOND;

export class Courier {
  readonly #deliveries: Deliveries;
  /** A lane with a due time is resting, so a delay outlives the message that earned it. */
  readonly #rests: Timetable;
  /** Rests that the platform asked for, which nothing cuts short. */
  readonly #limits: Timetable;
  readonly #busy = new Map<string, Promise<void>>();
  #stopping: AbortController | undefined;

  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      log: Log;
      due: Due;
      outbox: Outbox;
      channels: Channels;
      detours: Detours;
      doubts: Doubts;
      speaking: Voicing;
    },
  ) {
    const { store, clock, due, outbox, channels, speaking, doubts } = parts;
    this.#deliveries = new Deliveries(store, clock, outbox, speaking, doubts.raise.bind(doubts));
    const wake = (lane: string) => store.afterCommit(() => this.#wake(lane));
    this.#rests = due.timetable("outbox", wake);
    this.#limits = due.timetable("outbox limit", wake);
    outbox.on("posted", (lane) => this.#wake(lane));
    channels.on("reachable", (channel) => this.#resume(channel));
  }

  start(): void {
    this.#stopping = new AbortController();
    for (const lane of this.#deliveries.waitingLanes()) this.#wake(lane);
  }

  /** Resolves when the sends under way have ended. */
  async stop(): Promise<void> {
    this.#stopping?.abort();
    await Promise.all(this.#busy.values());
  }

  /** Gives the sends under way in a channel a moment to end, so that none is left unsure. */
  async settle(channel: string): Promise<void> {
    const sends = [...this.#busy].flatMap(([lane, send]) =>
      channelOf(lane) === channel ? send : [],
    );
    const done = new AbortController();
    await Promise.race([Promise.all(sends), pause(this.parts.clock, SETTLING, done.signal)]);
    done.abort();
  }

  #resume(channel: string): void {
    for (const lane of this.#rests.keys()) {
      if (channelOf(lane) === channel) this.#rests.clear(lane);
    }
    // Every lane, because what is stranded in another may now have a way round.
    for (const lane of this.#deliveries.waitingLanes()) this.#wake(lane);
  }

  #wake(lane: string): void {
    const signal = this.#stopping?.signal;
    if (!signal || signal.aborted || this.#busy.has(lane)) return;
    this.#busy.set(
      lane,
      Promise.resolve().then(() => this.#empty(lane, signal)),
    );
  }

  async #empty(lane: string, signal: AbortSignal): Promise<void> {
    const { channels, detours } = this.parts;
    while (!signal.aborted) {
      try {
        const parcel = this.#limits.get(lane) ? undefined : this.#deliveries.next(lane);
        if (!parcel) break;
        const adapter = channels.get(parcel.letter.to.channel);
        if (!adapter || this.#rests.get(lane)) {
          detours.around(lane);
          break;
        }
        // A card may well be sent where nothing is received, but it could not be answered there.
        if (adapter.health().state === "down") detours.around(lane, "card");
        if (adapter.isOpen?.(parcel.letter.to) === false) detours.around(lane);
        await this.#deliveries.advance(parcel, adapter, signal).catch((error: unknown) => {
          this.#failed(lane, parcel, error, adapter.health().state === "up");
        });
      } catch (err) {
        if (signal.aborted) break;
        this.parts.log.error({ err }, "the outbox cannot be stored");
        await pause(this.parts.clock, LONGEST_BACKOFF, signal);
      }
    }
    this.#busy.delete(lane);
  }

  #failed(lane: string, parcel: Parcel, error: unknown, healthy: boolean): void {
    const { store, clock, log } = this.parts;
    const known = error instanceof ChannelError ? error : undefined;
    const fault = faultOf(known, healthy);
    const failures = parcel.fault === fault ? parcel.failures + 1 : 1;
    const problem = messageOf(error);
    log.warn({ message: parcel.id, fault, problem }, "a message was not delivered");
    const hopeless = fault === "refused" || (fault === "failing" && failures > MAX_FAILURES);
    const passing = parcel.letter.kind === "preview" && fault !== "rate-limit";
    store.transaction(() => {
      if (passing) return this.#deliveries.abandon(parcel, problem);
      const balks = hopeless || (fault === "failing" && failures > SPEECH_FAILURES);
      if (balks && this.#deliveries.silence(parcel)) return;
      if (hopeless) return this.#giveUp(lane, parcel, problem);
      this.#deliveries.postpone(parcel, fault, failures, problem);
      const delay = Math.max(known?.retryAfter ?? backoff(failures, LONGEST_BACKOFF), SECOND);
      (fault === "rate-limit" ? this.#limits : this.#rests).set(lane, clock.now() + delay);
    });
  }

  #giveUp(lane: string, parcel: Parcel, problem: string): void {
    const { detours, outbox } = this.parts;
    const { letter } = parcel;
    if ("reader" in letter) detours.around(lane);
    this.#deliveries.abandon(parcel, problem);
    if (!("files" in letter && letter.files?.length)) return;
    // Its receipt says that a file is attached, and the words may well get through without it.
    const unsent = isBegun(parcel) ? "" : `${letter.markdown}\n\n`;
    const markdown = `${unsent}✗ A file couldn't be delivered: ${code(problem)}`;
    outbox.post({ ...letter, markdown, files: undefined });
  }
}

function channelOf(lane: string): string | undefined {
  return (JSON.parse(lane) as string[])[0];
}

/** An error from a platform that is down altogether says nothing about the message. */
function faultOf(error: ChannelError | undefined, healthy: boolean): ChannelFault {
  const fault = error?.fault ?? "failing";
  return fault === "failing" && !healthy ? "unreachable" : fault;
}
