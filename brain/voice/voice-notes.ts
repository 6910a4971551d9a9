/**
 * The way of a message with sound in it. The transcript of the person's own voice note goes on as
 * their typed words would. That of any other recording is outside content, and stays a quotation.
 */
import { WEB } from "../../core/channel.ts";
import { SECOND } from "../../core/clock.ts";
import type { Request } from "../../core/command.ts";
import type { Outside } from "../../core/label.ts";
import { code, literal } from "../../core/markdown.ts";
import { shorten } from "../../core/words.ts";
import type { Commands } from "../commands/commands.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Dispatch } from "../inbox/dispatch.ts";
import type { Handling, Inbox } from "../inbox/inbox.ts";
import { type Admitted, openingOf, type Screening } from "../inbox/screening.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Groups } from "../trust/groups.ts";
import type { People } from "../trust/people.ts";
import { Answering } from "./answering.ts";
import { Confirming } from "./confirming.ts";
import { matchCommand } from "./matching.ts";
import type { Offers } from "./offers.ts";
import type { Preferences } from "./preferences.ts";
import { type Held, VoiceQueue } from "./queue.ts";
import { HEARD } from "./script.ts";
import { soundIn, Transcribing, type Transcript } from "./transcribing.ts";

/** These are about the work in hand, so they do not wait for it. */
const URGENT = /^\/(stop|halt|status|why)\b/i;
/** Misheard, these cost nothing, so they wait for no confirmation. */
const HARMLESS = /^\/(stop|halt|voice (again|show|stop listening))$/;
const EXCERPT = 1000;
const NO_WORDS = "I heard no words in that. Try again, closer to the microphone.";

type PartsOf<Part extends new (...given: never[]) => unknown> = ConstructorParameters<Part>[0];

export class VoiceNotes {
  readonly queue: VoiceQueue;
  readonly #confirming: Confirming;
  readonly #answering: Answering;

  constructor(
    private readonly parts: {
      channels: Channels;
      people: People;
      groups: Groups;
      inbox: Inbox;
      outbox: Outbox;
      screening: Screening;
      commands: Commands;
      dispatch: Dispatch;
      offers: Offers;
      preferences: Preferences;
    } & PartsOf<typeof VoiceQueue> &
      PartsOf<typeof Transcribing> &
      PartsOf<typeof Confirming> &
      PartsOf<typeof Answering>,
  ) {
    const transcribing = new Transcribing(parts);
    this.#answering = new Answering(parts);
    this.queue = new VoiceQueue(parts, async (held, signal) => {
      const transcripts = this.#admit(held) ? await transcribing.all(held, signal) : [];
      return () => this.#resume(held, (now) => this.#heard(now, transcripts));
    });
    this.#confirming = new Confirming(parts, {
      send: (held) => this.#resume(held, (now) => parts.dispatch.words(now)),
      transcribe: (held) => this.queue.add(held),
    });
  }

  /** Every screened message comes through here, so that none overtakes a voice note. */
  take(admitted: Admitted): Handling {
    const { offers, dispatch } = this.parts;
    const { venue, message } = admitted;
    const hasSound = soundIn(admitted).length > 0;
    if (!hasSound && (!this.queue.holdsAny(venue) || URGENT.test(openingOf(message))))
      return dispatch.words(this.#confirming.amended(admitted));
    const cardsSeen = offers
      .at(venue, { at: message.at })
      .flatMap(({ decision }) => decision ?? []);
    this.queue.add({ ...admitted, cardsSeen, offers: offers.at(venue, message) });
    return { fate: hasSound ? "is being transcribed" : "waits behind a voice note" };
  }

  /** False if nothing of theirs was waiting. */
  stop(request: Request): boolean {
    const own = this.parts.inbox.find(request.address, request.message ?? "");
    const dropped = this.queue.clear(request, own?.id);
    for (const { id } of dropped)
      this.parts.inbox.settle(id, { fate: "stopped before it was read" });
    return dropped.length > 0;
  }

  /** They may have lost their place, or their role, while it waited. */
  #admit(held: Held): Held | undefined {
    const { people, groups } = this.parts;
    const { venue, message } = held;
    const person = people.identify(venue.address.channel, message.sender.id);
    const isOff = venue.audience === "group" && !groups.isEnabled(venue.address);
    if (person?.id !== venue.person.id || isOff) return undefined;
    return { ...held, venue: { ...venue, person } };
  }

  #resume(held: Held, act: (held: Held) => Handling): void {
    const { id, venue, message } = held;
    const now = this.#admit(held);
    this.parts.dispatch.settle(id, venue.address, message, now?.venue.person, () =>
      now ? act(now) : { fate: "ignored, because its sender or group was no longer let in" },
    );
  }

  #heard(held: Held, transcripts: readonly Transcript[]): Handling {
    const { store, channels, screening, dispatch } = this.parts;
    const { venue, message } = held;
    const own = transcripts.find(({ file }) => file.voice);
    if (own && "why" in own) {
      const markdown = `I couldn't transcribe your voice note. ${own.why}`;
      if (own.passing) return this.#confirming.offerRetry(held, markdown);
      this.#show(held, "failure", markdown);
    }
    const adapter = channels.get(venue.address.channel);
    if (own) store.afterCommit(() => adapter?.discard?.(own.file.reference));
    const words = own && "words" in own ? own.words : "";
    if (own && !words) {
      // An open microphone picks up doors and coughs.
      if ("words" in own && !adapter?.listening?.isOn(venue.address))
        this.#show(held, "failure", NO_WORDS);
      return { fate: "was a voice note that I could not make out" };
    }
    const others = transcripts.filter((each) => each !== own);
    const screened = screening.screenWords({
      ...held,
      message: {
        ...message,
        text: [message.text, words].filter(Boolean).join("\n\n"),
        quoted: [...(message.quoted ?? []), ...others.flatMap((each) => this.#quote(held, each))],
        attachments: message.attachments?.filter((file) => file.reference !== own?.file.reference),
      },
    });
    if ("fate" in screened) return screened;
    if (!own) return dispatch.words(this.#confirming.amended(screened));
    // Only the Chat page dates a note by its start. A time that is rounded down errs towards asking again.
    const length = "seconds" in own && venue.address.channel !== WEB ? own.seconds * SECOND : 0;
    const offers = held.offers.map((offer) =>
      (offer.shownAt ?? 0) > message.at - length ? { ...offer, unheard: true } : offer,
    );
    return this.#spoken({ ...held, ...screened, offers }, own.file.voice === "likely");
  }

  #spoken(held: Held, unsureWhose: boolean): Handling {
    const { commands, dispatch, preferences } = this.parts;
    const { venue, message } = held;
    // Whoever recorded it, they sent it in reply to that very card.
    const mayAnswer = !unsureWhose || held.offers.some((offer) => offer.decision && offer.message);
    const answer = mayAnswer && !message.attachments?.length && this.#answering.recognise(held);
    const names = commands.menu().map(({ name }) => name);
    const text = matchCommand(message.text, names) ?? message.text;
    const typed = { ...held, message: { ...message, text } };
    const waits = preferences.of(venue.person.id).confirms && !HARMLESS.test(text);
    if (!answer && (unsureWhose || waits))
      return this.#confirming.confirm(this.#confirming.amended(typed), unsureWhose);
    this.#show(held, "notice", `${HEARD} ${literal(message.text)}`);
    return answer ? answer() : dispatch.words(this.#confirming.amended(typed));
  }

  #quote(held: Held, transcript: Transcript): Outside[] {
    const name = shorten(transcript.file.name, 200);
    if ("why" in transcript) {
      this.#show(held, "notice", `${HEARD} I couldn't transcribe ${code(name)}. ${transcript.why}`);
      return [];
    }
    const content = transcript.words;
    const excerpt = literal(shorten(this.parts.screening.hide(content), EXCERPT));
    this.#show(held, "notice", `${HEARD} In ${code(name)}: ${excerpt || "no words."}`, true);
    return content ? [{ source: { kind: "recording", name }, content }] : [];
  }

  /** A transcript is not read back. By mail it waits to head the answer. */
  #show(
    { venue, message }: Held,
    kind: "notice" | "failure",
    markdown: string,
    foreign = false,
  ): void {
    const { channels, outbox } = this.parts;
    const to = venue.address;
    const transcript = kind === "notice" || undefined;
    const state = transcript && channels.isPostal(to.channel) ? "held" : "pending";
    outbox.post({ to, kind, markdown, links: [], answers: message.id, transcript, foreign }, state);
  }
}
