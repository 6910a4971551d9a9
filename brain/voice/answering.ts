/** Presses the button that a person has named aloud, or says why it can't tell which. */
import { code, literal, unmarked } from "../../core/markdown.ts";
import { shorten } from "../../core/words.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Dispatch } from "../inbox/dispatch.ts";
import { COMMAND, type Handling } from "../inbox/inbox.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Runs } from "../run/runs.ts";
import { cardNumber, matchAnswer, nameOf, type Pick } from "./matching.ts";
import type { Offers } from "./offers.ts";
import type { Held } from "./queue.ts";

const EXCERPT = 160;
const REFUSAL = /^(Deny|Discard|Leave it)$/;
const AGAIN =
  "I've done nothing yet. I have said other things since that card, so here it is again.";
const UNHEARD =
  "I've done nothing yet. You may not have had that card when you began to speak, so here it is again.";
const TOO_EARLY =
  "You said that before I had shown you the card, so I did nothing. If you mean it, say it again.";
const NO_SUCH =
  "No card of that number has that choice, so I did nothing. Say “pending” to get your cards again.";

export class Answering {
  constructor(
    private readonly parts: {
      channels: Channels;
      outbox: Outbox;
      runs: Runs;
      decisions: Decisions;
      dispatch: Dispatch;
      offers: Offers;
    },
  ) {}

  /** Nothing, if the words are no answer. Otherwise it returns how to act on them. */
  recognise(held: Held): (() => Handling) | undefined {
    const { venue, message, offers } = held;
    const picks = matchAnswer(message.text, offers);
    const [only, ...others] = picks ?? [];
    if (only) return () => this.#settle(held, others[0] ? this.#which([only, ...others]) : only);
    const now = this.parts.offers.at(venue);
    // A bare "yes" was said to whatever came before that card.
    const cards = now.flatMap((offer) => (offer.decision ? { ...offer, latest: false } : []));
    const isEarly = matchAnswer(message.text, cards)?.some(
      ({ offer }) => !message.replyTo && !held.cardsSeen?.includes(offer.decision ?? 0),
    );
    if (isEarly) return () => this.#settle(held, TOO_EARLY);
    return picks && (() => this.#settle(held, NO_SUCH));
  }

  #settle(held: Held, outcome: Pick | string): Handling {
    const { venue, message } = held;
    const markdown = typeof outcome === "string" ? outcome : this.#press(held, outcome);
    const reply = { to: venue.address, kind: "reply", links: [], answers: message.id } as const;
    if (markdown) this.parts.outbox.post({ ...reply, markdown, foreign: false });
    return { fate: COMMAND };
  }

  /** Returns the words that a finger would get, unless the press has an answer of its own. */
  #press({ venue, message }: Held, { offer, button }: Pick): string {
    const { channels, outbox, runs, decisions, dispatch } = this.parts;
    const doubt = offer.unheard ? UNHEARD : offer.overtaken && AGAIN;
    const doubtful = doubt && !REFUSAL.test(button.label);
    const card = doubtful && decisions.pending().find(({ id }) => id === offer.decision);
    if (card) {
      const to = venue.address;
      // By mail it heads the card.
      const state = channels.isPostal(to.channel) ? "held" : "pending";
      outbox.post({ to, kind: "notice", markdown: doubt, public: true }, state);
      decisions.show(card, to, message.id);
      return "";
    }
    const before = outbox.lastPostTo(venue.address);
    const words = dispatch.press(venue, button.data, offer.message);
    if (outbox.lastPostTo(venue.address) !== before) return "";
    const run = runs.get(decisions.runOf(offer.decision ?? 0) ?? 0);
    const { channel, thread } = venue.address;
    const mailFollows =
      channels.isPostal(channel) &&
      run?.state === "queued" &&
      run.context.address.thread === thread;
    return mailFollows ? "" : literal(words);
  }

  #which(picks: readonly Pick[]): string {
    const pending = this.parts.decisions.pending();
    const lines = picks.map(({ offer: { decision, buttons }, button }) => {
      const place = buttons.indexOf(button) + 1;
      if (!decision) return `- Say “button ${place}” for ${literal(button.label)}`;
      const isAlone = picks.filter(({ offer }) => offer.decision === decision).length === 1;
      const say = `card ${cardNumber(decision)}, ${isAlone ? literal(nameOf(button)) : `option ${place}`}`;
      const card = pending.find(({ id }) => id === decision)?.card.markdown ?? "already settled";
      const about = isAlone
        ? unmarked(card.replace(/^`{3,}$/gm, "").replace(/\s+/g, " "))
        : button.label;
      return `- Say “${say}” for ${code(shorten(about, EXCERPT))}`;
    });
    return `That could mean more than one thing, so I did nothing.\n\n${lines.join("\n")}`;
  }
}
