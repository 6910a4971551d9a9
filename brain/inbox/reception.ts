/**
 * The way in. Each event is stored, with the adapter's cursor, in the same transaction as whatever
 * it causes: a press, a command or a pairing takes effect at once, a voice note waits to be
 * transcribed, and anything else becomes a run.
 */
import type {
  Address,
  Cursor,
  Incoming,
  IncomingMessage,
  Inlet,
  Press,
} from "../../core/channel.ts";
import type { Clock } from "../../core/clock.ts";
import type { Person } from "../../core/person.ts";
import type { Store } from "../../core/store.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Door } from "../trust/door.ts";
import type { People } from "../trust/people.ts";
import type { VoiceNotes } from "../voice/voice-notes.ts";
import type { Dispatch } from "./dispatch.ts";
import { beyondHorizon } from "./horizon.ts";
import type { Handling, Inbox } from "./inbox.ts";
import type { Screening } from "./screening.ts";
import type { Turns } from "./turns.ts";

export class Reception {
  constructor(
    private readonly parts: {
      store: Store;
      clock: Clock;
      inbox: Inbox;
      outbox: Outbox;
      people: People;
      door: Door;
      screening: Screening;
      turns: Turns;
      dispatch: Dispatch;
      voiceNotes: VoiceNotes;
    },
  ) {}

  inlet(channel: string): Omit<Inlet, "reachable"> {
    const { store, inbox } = this.parts;
    return {
      receive: (event, cursor) => store.transaction(() => this.#receive(channel, event, cursor)),
      skip: (cursor) => inbox.moveCursor(channel, cursor),
      cursor: (name) => inbox.cursor(channel, name),
      cursors: () => inbox.cursors(channel),
    };
  }

  #receive(channel: string, event: Incoming, cursor?: Cursor): string | undefined {
    const { inbox, people, door, dispatch } = this.parts;
    if (cursor) inbox.moveCursor(channel, cursor);
    const address = { channel, ...event.place };
    const person = event.sender.unproven ? undefined : people.identify(channel, event.sender.id);
    // Talk among others claims no place in the inbox, since the same line may yet come as a mention.
    if (event.kind === "message" && event.group && !this.#callsReeve(address, event, person)) {
      door.overhear(address, event);
      return undefined;
    }
    const id = inbox.add(channel, event, person?.id);
    if (id === undefined) return undefined;
    const fate = dispatch.settle(id, address, event, person, () =>
      event.kind === "press"
        ? this.#press(address, event, person)
        : (beyondHorizon(this.parts, address, event, person) ??
          this.#message(id, address, event, person)),
    );
    return event.kind === "press" ? fate : undefined;
  }

  #callsReeve(address: Address, message: IncomingMessage, person: Person | undefined): boolean {
    if (!person) return false;
    const venue = { person, address, audience: "group" } as const;
    return message.group?.addressed || this.parts.turns.continuesAlbum(venue, message);
  }

  #press(address: Address, event: Press, person: Person | undefined): Handling {
    if (!person) return { fate: "This isn't yours to answer." };
    const venue = { person, address, audience: event.group ? "group" : "private" } as const;
    return { fate: this.parts.dispatch.press(venue, event.data, event.messageId) };
  }

  #message(
    id: number,
    address: Address,
    event: IncomingMessage,
    person: Person | undefined,
  ): Handling {
    const { door, screening, voiceNotes } = this.parts;
    const fate = door.knock(address, event, person);
    if (fate || !person) return { fate: fate ?? "stranger" };
    const venue = { person, address, audience: event.group ? "group" : "private" } as const;
    const screened = screening.screen({ id, venue, message: event });
    return "fate" in screened ? screened : voiceNotes.take(screened);
  }
}
