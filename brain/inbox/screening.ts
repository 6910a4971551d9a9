/** What a known person's message has to pass: the limits, and the hiding of credentials. */
import type { IncomingMessage } from "../../core/channel.ts";
import { DAY, MINUTE } from "../../core/clock.ts";
import { maskCredentials } from "../../core/credentials.ts";
import { count } from "../../core/words.ts";
import type { Post } from "../outbox/letter.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Venue } from "../run/conversations.ts";
import type { Runs } from "../run/runs.ts";
import type { Channels } from "./channels.ts";
import { FLOOD, type Handling, type Inbox, type Within } from "./inbox.ts";

const MAX_LENGTH = 100_000;
export const PER_MINUTE = { guest: 20, member: 600, owner: 600 };
/** Ends a loop with a program that answers every mail and does not say that it is one. */
const MAILS_A_DAY = { thread: 20, address: 200 };
const CREDENTIAL_HIDDEN =
  "That looked like a password or key, so I hid it before storing your message. Delete it from " +
  "this chat too. To give me a key, run `reeve secret set NAME` on my machine.";

export interface Admitted {
  /** Its row in the inbox. */
  readonly id: number;
  readonly venue: Venue;
  readonly message: IncomingMessage;
  /** Set if it had to wait: the cards that had been shown when it was sent. It answers no other. */
  readonly cardsSeen?: readonly number[];
}

/** A mail's first line, or its subject. A command or a code is read there, clear of any signature. */
export function openingOf({ text, subject = "" }: IncomingMessage): string {
  return (text.trim() || subject).split("\n", 1).join("").trim();
}

/** A mail program breaks lines at about 72 characters, so one this long may go on in the next. */
const WRAPPED = /^(?:.{55,80}\n(?=\S))*.*/;

/** The opening, joined up again if it was wrapped. */
export function unwrappedOpeningOf({ text, subject = "" }: IncomingMessage): string {
  const [lines = ""] = WRAPPED.exec(text.trim() || subject) ?? [];
  return lines.replace(/ ?\n/g, " ").trim();
}

export class Screening {
  constructor(
    private readonly parts: {
      mask: (text: string) => string;
      channels: Channels;
      inbox: Inbox;
      outbox: Outbox;
      runs: Runs;
    },
  ) {}

  screen(arrival: Admitted): Admitted | Handling {
    return this.#flood(arrival) ?? this.screenWords(arrival);
  }

  /** Also for a transcript, whose message has been counted already. */
  screenWords(arrival: Admitted): Admitted | Handling {
    return this.#tooLong(arrival) ?? this.#withoutCredentials(arrival);
  }

  /** For text that is stored without its sender being told. */
  hide(text: string): string {
    return maskCredentials(this.parts.mask(text));
  }

  #flood(arrival: Admitted): Handling | undefined {
    const why = this.#overLimit(arrival);
    if (!why || this.#stopsWork(arrival)) return undefined;
    // A mail in a loop is never answered twice, however the refusals are spread over the day.
    const { inbox, channels } = this.parts;
    const told = channels.isPostal(arrival.venue.address.channel)
      ? inbox.leadingUpTo(arrival.id, DAY, why.within).refused > 0
      : inbox.followsRefusal(arrival.id, arrival.venue.person.id);
    if (!told) this.#say(arrival, "failure", why.words);
    return { fate: FLOOD };
  }

  #overLimit({ id, venue }: Admitted): { words: string; within: Within } | undefined {
    const { inbox, channels } = this.parts;
    const limit = PER_MINUTE[venue.person.role];
    if (inbox.leadingUpTo(id, MINUTE, "person").taken >= limit) {
      const words = `That's over ${count(limit, "message")} in a minute, so I'm skipping the rest. Wait a minute, then send again.`;
      return { words, within: "person" };
    }
    if (!channels.isPostal(venue.address.channel)) return undefined;
    if (inbox.leadingUpTo(id, DAY, "chat").taken >= MAILS_A_DAY.address) {
      const words = `I answer up to ${MAILS_A_DAY.address} mails a day from one address. Write again tomorrow.`;
      return { words, within: "chat" };
    }
    if (inbox.leadingUpTo(id, DAY, "thread").taken < MAILS_A_DAY.thread) return undefined;
    const words = `I answer up to ${MAILS_A_DAY.thread} mails a day in one thread. To go on, start a new one.`;
    return { words, within: "thread" };
  }

  /** Whoever sent too much by mistake can still call it off. */
  #stopsWork({ venue, message }: Admitted): boolean {
    if (message.text.trim().toLowerCase() !== "/stop") return false;
    return this.parts.runs.unfinished().some((run) => run.context.person.id === venue.person.id);
  }

  #tooLong(arrival: Admitted): Handling | undefined {
    const { text, subject = "", quoted = [] } = arrival.message;
    const length = quoted.reduce(
      (sum, { content }) => sum + content.length,
      text.length + subject.length,
    );
    if (length <= MAX_LENGTH) return undefined;
    const limit = count(MAX_LENGTH, "character");
    this.#say(
      arrival,
      "failure",
      `That message is too long: I read up to ${limit}. Send it in parts.`,
    );
    return { fate: "refused, because it was too long" };
  }

  #withoutCredentials(arrival: Admitted): Admitted {
    const { message } = arrival;
    let found = false;
    const hide = (text: string) => {
      const masked = this.hide(text);
      found ||= masked !== text;
      return masked;
    };
    const text = hide(message.text).trim();
    const subject = message.subject && hide(message.subject).trim();
    const quoted = message.quoted?.map((each) => ({ ...each, content: hide(each.content) }));
    if (found) this.#say(arrival, "notice", CREDENTIAL_HIDDEN);
    return { ...arrival, message: { ...message, text, subject, quoted } };
  }

  #say({ venue, message }: Admitted, kind: Post["kind"], markdown: string): void {
    this.parts.outbox.post({ to: venue.address, kind, markdown, links: [], answers: message.id });
  }
}
