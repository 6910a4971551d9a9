/** Gives a message its speech as it leaves. Whatever goes wrong here, the text is sent instead. */
import type { Adapter, Address, Part, Upload } from "../../core/channel.ts";
import { type Clock, MINUTE } from "../../core/clock.ts";
import type { Due, Timetable } from "../../core/due.ts";
import type { Log } from "../../core/log.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import {
  NO_SPEAKER,
  type Speaker,
  type Speech,
  TOKENS_A_CHARACTER,
  type VoiceFormat,
} from "../../core/speech.ts";
import { DESK } from "../../core/web-chat.ts";
import type { Decisions } from "../decisions/decisions.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Meter } from "../models/meter.ts";
import { placeOf } from "../models/place.ts";
import type { Written } from "../outbox/letter.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { render, type Voicing } from "../outbox/parts.ts";
import type { Steps } from "../run/steps.ts";
import { cardNumber } from "./matching.ts";
import type { Preference, Preferences } from "./preferences.ts";
import { scriptFor } from "./script.ts";

/** Long enough to be delivered, and for the Chat page to play it again. */
const KEPT_FOR = 15 * MINUTE;
/** An engine that hangs would otherwise hold up each message in turn. */
const RESTS_FOR = 5 * MINUTE;
const KEPT_HERE =
  "It may hold local-only text, which my voice's server must not see. With espeak-ng installed, I would use that.";
const ALOUD =
  "Your reply is read aloud. If it is long, begin with a summary in two or three plain sentences.";

export class Speaking implements Voicing {
  readonly #files: Timetable;
  /** What each person was last told of a failure, so that they hear it once. */
  readonly #told = new Map<string, string>();
  readonly #rests = new Map<string, { until: number; why: string }>();

  constructor(
    private readonly parts: {
      clock: Clock;
      log: Log;
      due: Due;
      channels: Channels;
      outbox: Outbox;
      steps: Steps;
      decisions: Decisions;
      speech: Speech;
      meter: Meter;
      preferences: Preferences;
    },
  ) {
    this.#files = parts.due.timetable("speech", (path) => parts.speech.discard(path));
  }

  /** For the model, whose opening words become the summary. */
  notesFor({ address, attended }: RunContext): string[] {
    return attended && this.#repliesAt(address) !== "text" ? [ALOUD] : [];
  }

  isUnwritten(to: Address): boolean {
    const alone = this.parts.channels.get(to.channel)?.capabilities.voice?.alone;
    return alone === true && this.#repliesAt(to) === "summary";
  }

  speaks({ to, aloud, transcript, blank }: Written): boolean {
    if (transcript || blank || aloud === "never") return false;
    return aloud === "whole" || this.#repliesAt(to) !== "text";
  }

  async render(letter: Written, adapter: Adapter, signal: AbortSignal): Promise<Part[]> {
    const { decisions, preferences } = this.parts;
    const { voice: takes } = adapter.capabilities;
    const person = preferences.readerAt(letter.to);
    if (!takes || !person) return render(letter, adapter);
    const { decision, kind, buttons, files = [] } = letter;
    const number =
      decision && decisions.pendingFor(person).length > 1 ? cardNumber(decision) : undefined;
    const plain = (markdown: string) =>
      adapter
        .render({ markdown })
        .map((part) => part.plain)
        .join("\n");
    const { words, shortened, visual } = scriptFor(letter, plain, number);
    const voice =
      /[\p{L}\p{N}]/u.test(words) &&
      (await this.#speak(letter, person, words, takes.format, signal));
    if (!voice) return render(letter, adapter);
    if (!takes.alone) return render({ ...letter, files: [...files, voice] }, adapter);
    const needsText =
      visual || buttons || files.length > 0 || kind === "card" || (shortened && kind !== "reply");
    const text =
      needsText || !(letter.aloud || this.isUnwritten(letter.to)) ? render(letter, adapter) : [];
    return [...adapter.render({ markdown: "", files: [voice] }), ...text];
  }

  #repliesAt(to: Address): Preference["replies"] {
    const { channels, preferences } = this.parts;
    const adapter = channels.get(to.channel);
    if (!adapter?.capabilities.voice || to.envelope === DESK) return "text";
    if (adapter.listening?.isOn(to)) return "both";
    const person = preferences.readerAt(to);
    return person ? preferences.of(person).replies : "text";
  }

  /** By the first engine that may and can. */
  async #speak(
    letter: Written,
    person: string,
    words: string,
    format: VoiceFormat,
    signal: AbortSignal,
  ) {
    const { clock, speech, outbox } = this.parts;
    const all = speech.speakers();
    const mayLeave = this.#mayLeave(letter);
    const allowed = all.filter(({ url }) => mayLeave || !url || placeOf(url) === "machine");
    let trouble = all.length === 0 ? NO_SPEAKER : allowed.length === 0 ? KEPT_HERE : undefined;
    let voice: Upload | undefined;
    for (const engine of allowed) {
      const outcome = await this.#try(engine, person, words, format, signal);
      if (typeof outcome !== "string") voice = outcome;
      else trouble ??= outcome;
      if (voice || signal.aborted) break;
    }
    if (signal.aborted) return undefined;
    if (voice) this.#files.set(voice.path, clock.now() + KEPT_FOR);
    if (!trouble && allowed[0] === all[0] && this.#told.get(person) !== KEPT_HERE)
      this.#told.delete(person);
    if (trouble && this.#told.get(person) !== trouble) {
      this.#told.set(person, trouble);
      const what = voice ? "I had to use my spare voice." : "I couldn't say that aloud.";
      outbox.post({
        to: letter.to,
        kind: "notice",
        markdown: `${what} ${trouble}`,
        links: [],
        aloud: "never",
      });
    }
    return voice;
  }

  /** The speech, or why there is none. */
  async #try(
    engine: Speaker,
    person: string,
    words: string,
    format: VoiceFormat,
    signal: AbortSignal,
  ) {
    const { clock, log, meter } = this.parts;
    const key = engine.url ?? engine.name;
    const began = clock.now();
    const rest = this.#rests.get(key);
    if (rest && began < rest.until) return rest.why;
    try {
      const use = { engine, person, tokens: words.length * TOKENS_A_CHARACTER };
      return await meter.sound(use, signal, () => engine.speak(words, format, signal));
    } catch (err) {
      if (!signal.aborted) log.warn({ err }, "a message could not be spoken");
      const why = err instanceof Problem ? err.message : "The reason is in my log.";
      if (clock.now() - began >= MINUTE)
        this.#rests.set(key, { until: clock.now() + RESTS_FOR, why });
      return why;
    }
  }

  /** Only a run's words have labels. Any others may quote a local-only note, unless they are `public`. */
  #mayLeave({ run, decision, public: isPublic }: Written): boolean {
    const { steps, decisions } = this.parts;
    const own = steps.of(run ?? decisions.runOf(decision ?? 0) ?? 0);
    return own.length > 0 ? own.every(({ label }) => !label.localOnly) : isPublic === true;
  }
}
