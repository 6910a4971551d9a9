/** The cards about a voice note: whether its transcript is right, what it should be, and a second try. */
import type { Asker, Ending } from "../../core/decision.ts";
import { block } from "../../core/markdown.ts";
import type { Decisions } from "../decisions/decisions.ts";
import { holdsReplyCode } from "../decisions/reply-codes.ts";
import type { Handling, Inbox } from "../inbox/inbox.ts";
import type { Admitted } from "../inbox/screening.ts";
import type { Reach } from "../outbox/reach.ts";
import type { Conversations } from "../run/conversations.ts";
import type { Held } from "./queue.ts";

const CORRECTION = "transcript correction";
const SEND = { id: "send", label: "Send", outcome: "Sent" };
const EDIT = { id: "edit", label: "Edit", outcome: "To be edited" };
const DISCARD = { id: "discard", label: "Discard", outcome: "Discarded" };
const AGAIN = { id: "again", label: "Try again", outcome: "Tried again" };
const WHOSE =
  "A mail doesn't say who recorded a file, so send this only if these are your own words. " +
  "I don't ask if the mail's subject is “voice note”.";

interface Waiting {
  readonly held: Held;
  /** The card is erased with it. */
  readonly conversation: number;
}

export class Confirming {
  readonly #confirm: Asker<Waiting>;
  readonly #correct: Asker<Waiting>;
  readonly #retry: Asker<Waiting>;

  constructor(
    private readonly parts: {
      decisions: Decisions;
      conversations: Conversations;
      inbox: Inbox;
      reach: Reach;
    },
    next: Record<"send" | "transcribe", (held: Held) => void>,
  ) {
    const follow = ({ held }: Waiting, ending: Ending) => {
      const choice = ending.state === "answered" ? ending.choice : undefined;
      if (choice === SEND.id) next.send(held);
      else if (choice === AGAIN.id) next.transcribe(held);
      else if (choice === EDIT.id) this.#askForCorrection(held);
      else parts.inbox.settle(held.id, { fate: "was not acted on, since you didn't send it" });
    };
    this.#confirm = parts.decisions.define("transcript", follow);
    this.#correct = parts.decisions.define(CORRECTION, follow);
    this.#retry = parts.decisions.define("transcription", follow);
  }

  /** `held` has the transcript for its text. */
  confirm(held: Held, unsureWhose: boolean): Handling {
    this.#confirm({
      ...this.#card(held, "whether a transcript is right"),
      markdown: `I heard:\n\n${block(held.message.text)}${unsureWhose ? `\n\n${WHOSE}` : ""}`,
      choices: [SEND, EDIT, DISCARD],
    });
    return { fate: "waits for you to confirm its transcript: see /pending" };
  }

  offerRetry(held: Held, markdown: string): Handling {
    const card = this.#card(held, "whether to transcribe a voice note again");
    this.#retry({ ...card, markdown, choices: [AGAIN, DISCARD] });
    return { fate: "could not be transcribed, and waits for a second try: see /pending" };
  }

  /** After Edit, the next words in that chat take the transcript's place, with what came with it. */
  amended<Given extends Admitted>(given: Given): Given {
    const { decisions } = this.parts;
    const { venue, message, cardsSeen } = given;
    if (!/^[^/]/.test(message.text) || holdsReplyCode(message.text)) return given;
    const open = decisions.pendingFor(venue.person.id).findLast(({ id, kind, card }) => {
      if (kind !== CORRECTION || cardsSeen?.includes(id) === false) return false;
      const { channel, chat } = (card.data as Waiting).held.venue.address;
      return channel === venue.address.channel && chat === venue.address.chat;
    });
    if (!open) return given;
    decisions.answerInWords(open.id, venue.person, message.text);
    const { replyTo, quoted, attachments = [] } = (open.card.data as Waiting).held.message;
    const files = [...attachments, ...(message.attachments ?? [])];
    // What a reply by mail quotes is only the card.
    const brought = message.replyTo ? quoted : [...(quoted ?? []), ...(message.quoted ?? [])];
    return { ...given, message: { ...message, replyTo, quoted: brought, attachments: files } };
  }

  #askForCorrection(held: Held): void {
    const where = held.venue.audience === "group" ? ", in the group" : "";
    this.#correct({
      ...this.#card(held, "what a transcript should say"),
      markdown: `Say or type the whole message as it should be${where}. I had:\n\n${block(held.message.text)}`,
      choices: [DISCARD],
    });
  }

  #card(held: Held, gist: string) {
    const { conversations, reach } = this.parts;
    const { venue, message } = held;
    const to = reach.privately(venue);
    const answers = to === venue.address ? message.id : undefined;
    const data = { held, conversation: conversations.current(venue) };
    return { people: [venue.person.id], to, answers, gist, data };
  }
}
