/**
 * Chat goes ahead of background work. A background call waits while its server answers a person,
 * and is taken back and made again if one arrives. A halt ends it, and lets no other begin.
 */
import { type Clock, MINUTE, pause } from "../../core/clock.ts";
import type { Store } from "../../core/store.ts";
import type { Halt } from "../run/halt.ts";
import { CANCELLED, HALTED } from "./fault.ts";
import type { ModelFailure } from "./model.ts";

/** After giving way for this long, a background call is made and left to finish. */
const PATIENCE = 5 * MINUTE;

interface Trip {
  readonly server: string;
  /** Whether it may be thrown away for chat's sake. */
  readonly yields: boolean;
}

export class Traffic {
  readonly #chats = new Set<Pick<Trip, "server">>();
  readonly #background = new Map<AbortController, Trip>();
  #change = new AbortController();
  #line: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: { store: Store; clock: Clock; halt: Halt }) {
    parts.halt.on("halted", () =>
      parts.store.afterCommit(() => {
        for (const call of this.#background.keys()) call.abort();
        this.#announce();
      }),
    );
  }

  async ahead<Result>(server: string, call: () => Promise<Result>): Promise<Result> {
    const chat = { server };
    this.#chats.add(chat);
    for (const [other, trip] of this.#background) {
      if (trip.yields && trip.server === server) other.abort();
    }
    try {
      return await call();
    } finally {
      this.#chats.delete(chat);
      this.#announce();
    }
  }

  /** One at a time, in order of arrival. */
  inLine<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result | ModelFailure> {
    const done = this.#line.then<Result | ModelFailure>(() => this.#bar(signal) ?? work());
    this.#line = done.catch(() => {});
    return done;
  }

  async behind<Result extends { ok: boolean }>(
    { server, yields }: Trip,
    signal: AbortSignal,
    call: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result | ModelFailure> {
    const { clock } = this.parts;
    const deadline = clock.now() + PATIENCE;
    for (;;) {
      const bar = this.#bar(signal);
      if (bar) return bar;
      const patience = deadline - clock.now();
      if (patience > 0 && [...this.#chats].some((chat) => chat.server === server)) {
        await pause(clock, patience, AbortSignal.any([signal, this.#change.signal]));
        continue;
      }
      const recall = new AbortController();
      this.#background.set(recall, { server, yields: yields && patience > 0 });
      try {
        const result = await call(AbortSignal.any([signal, recall.signal]));
        if (result.ok || !recall.signal.aborted) return result;
      } finally {
        this.#background.delete(recall);
      }
    }
  }

  #bar(signal: AbortSignal): ModelFailure | undefined {
    if (signal.aborted) return CANCELLED;
    return this.parts.halt.isOn() ? HALTED : undefined;
  }

  #announce(): void {
    this.#change.abort("changed");
    this.#change = new AbortController();
  }
}
