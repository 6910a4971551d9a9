/** Acts on what a known person has pressed or said, and notes what became of it. */
import type { Address, Incoming } from "../../core/channel.ts";
import type { ButtonHandler } from "../../core/command.ts";
import type { Log } from "../../core/log.ts";
import { unmarked } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { codeOf, Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Commands } from "../commands/commands.ts";
import type { ReplyCodes } from "../decisions/reply-codes.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Venue } from "../run/conversations.ts";
import type { Channels } from "./channels.ts";
import type { Hearing } from "./hearing.ts";
import { COMMAND, type Handling, type Inbox } from "./inbox.ts";
import { type Admitted, openingOf, unwrappedOpeningOf } from "./screening.ts";
import type { Shortcuts } from "./shortcuts.ts";
import type { Turns } from "./turns.ts";

const STORAGE_FAULT = /^SQLITE_(FULL|IOERR|CORRUPT|BUSY|READONLY|CANTOPEN|NOTADB|NOMEM)/;
const BROKE = "Something broke inside me. It's in my log.";

export class Dispatch {
  constructor(
    private readonly parts: {
      store: Store;
      log: Log;
      channels: Channels;
      inbox: Inbox;
      outbox: Outbox;
      hearing: Hearing;
      replyCodes: ReplyCodes;
      turns: Turns;
      commands: Commands;
      shortcuts: Shortcuts;
      buttons: readonly ButtonHandler[];
    },
  ) {}

  /** If `handle` fails, none of it is stored, and the person is told. Returns the event's fate. */
  settle(
    id: number,
    address: Address,
    event: Incoming,
    person: Person | undefined,
    handle: () => Handling,
  ): string {
    const { store, log, inbox, outbox } = this.parts;
    let handling: Handling;
    try {
      handling = store.transaction(handle);
    } catch (err) {
      // A full disk may pass, so the platform keeps the event. A fault in handling it would not.
      if (STORAGE_FAULT.test(codeOf(err) ?? "")) throw err;
      if (!(err instanceof Problem))
        log.error({ err, message: id }, "an event could not be handled");
      const markdown = err instanceof Problem ? err.message : BROKE;
      const answers = event.kind === "message" ? event.id : undefined;
      const kind = answers ? "failure" : "notice";
      if (person) outbox.post({ to: address, kind, markdown, links: [], answers });
      handling = {
        fate:
          event.kind === "press"
            ? unmarked(markdown)
            : `refused. ${unmarked(markdown).replace(/\.$/, "")}`,
      };
    }
    inbox.settle(id, handling);
    return handling.fate;
  }

  /** Returns a few plain words for whoever pressed. */
  press(venue: Venue, data: string, replyTo: string | undefined): string {
    const [, prefix, argument = ""] = /^(\w+):(.*)$/s.exec(data) ?? [];
    const toast = this.parts.buttons
      .find((handler) => handler.prefix === prefix)
      ?.press({ ...venue, answerAt: venue.address, argument, replyTo });
    return toast ?? "That button no longer works.";
  }

  /** A command or a reply code takes effect at once, and anything else becomes a run. */
  words(screened: Admitted): Handling {
    const { channels, commands, hearing, shortcuts, turns } = this.parts;
    const { venue, message } = screened;
    const { address } = venue;
    const text = channels.isPostal(address.channel) ? unwrappedOpeningOf(message) : message.text;
    const command = commands.handle(venue, { ...message, text });
    if (command)
      return command === true ? { fate: COMMAND } : shortcuts.command(screened, ...command);
    const coded = this.#replyCode(screened);
    if (coded) return coded;
    hearing.announce(address, message);
    // A mail's line breaks are its program's only if the opening, joined up, is all that it says.
    const isWhole = text === message.text.trim().replace(/ ?\n(?=[\p{Ll}\d])/gu, " ");
    const words = isWhole ? { ...screened, message: { ...message, text } } : screened;
    return shortcuts.recognise(words) ?? turns.accept(screened);
  }

  #replyCode({ venue, message }: Admitted): Handling | undefined {
    const { channels, replyCodes, outbox } = this.parts;
    const { address } = venue;
    if (channels.get(address.channel)?.capabilities.buttons) return undefined;
    const markdown = replyCodes.take(venue, openingOf(message));
    if (markdown)
      outbox.post({ to: address, kind: "reply", markdown, links: [], answers: message.id });
    return markdown === undefined ? undefined : { fate: COMMAND };
  }
}
