/**
 * A cursor is named after a DM, channel or thread, and holds the id up to which its messages have
 * been stored. Only a message moves it. A send, a press or a slash command says nothing about the
 * messages before it, so it starts a cursor where there is none and leaves any other alone.
 */

import type { Cursor, Incoming, Inlet } from "../../core/channel.ts";
import { storing } from "../faults.ts";

const WAITS = "the message waits at Discord";

export function compareIds(a: string, b: string): number {
  return Number(BigInt(a) - BigInt(b));
}

export function newest(a: string, b: string): string {
  return compareIds(a, b) < 0 ? b : a;
}

export class Cursors {
  constructor(private readonly inlet: Inlet) {}

  of(channel: string): string | undefined {
    return this.inlet.cursor(channel);
  }

  /** The most recently used first. */
  all(): Cursor[] {
    return this.inlet.cursors().sort((a, b) => compareIds(b.value, a.value));
  }

  /** Moves past a message, and stores its event if it has one. */
  pass(channel: string, id: string, event: Incoming | undefined): void {
    const cursor = { name: channel, value: newest(id, this.of(channel) ?? id) };
    storing(WAITS, () => (event ? this.inlet.receive(event, cursor) : this.inlet.skip(cursor)));
  }

  begin(channel: string, id: string): void {
    if (!this.of(channel)) storing(WAITS, () => this.inlet.skip({ name: channel, value: id }));
  }

  /** Stores the event of an interaction, and returns the inlet's words. */
  beside(channel: string, id: string, event: Incoming): string | undefined {
    const cursor = this.of(channel) ? undefined : { name: channel, value: id };
    return storing(WAITS, () => this.inlet.receive(event, cursor));
  }
}
