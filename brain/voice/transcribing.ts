/** Fetches the sound in a message, and has it turned into text. It changes nothing but the ledger. */
import { type Attachment, ChannelError } from "../../core/channel.ts";
import { type Clock, pause, SECOND } from "../../core/clock.ts";
import type { Log } from "../../core/log.ts";
import { prose } from "../../core/markdown.ts";
import { abilitiesOf } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import {
  EngineTrouble,
  isSound,
  NO_TRANSCRIBER,
  type Speech,
  TOKENS_A_SECOND,
} from "../../core/speech.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Admitted } from "../inbox/screening.ts";
import type { Meter } from "../models/meter.ts";
import { tooLarge } from "../run/attachments.ts";
import type { Venue } from "../run/conversations.ts";

const MOST_RECORDINGS = 5;
const TYPING_EVERY = 4 * SECOND;

export type Transcript = { readonly file: Attachment } & (
  | { readonly words: string; readonly seconds: number }
  /** `passing` means that the same recording may work later. */
  | { readonly why: string; readonly passing: boolean }
);

/** Whoever may send no files can still talk. */
export function soundIn({ venue, message }: Admitted): Attachment[] {
  const takesFiles = abilitiesOf(venue.person).includes("files");
  return (message.attachments ?? []).filter((file) => file.voice || (takesFiles && isSound(file)));
}

export class Transcribing {
  constructor(
    private readonly parts: {
      clock: Clock;
      log: Log;
      channels: Channels;
      speech: Speech;
      meter: Meter;
    },
  ) {}

  async all(admitted: Admitted, signal: AbortSignal): Promise<Transcript[]> {
    const files = soundIn(admitted);
    if (files.length === 0) return [];
    const done = new AbortController();
    void this.#showWork(admitted.venue, done.signal);
    try {
      const transcripts: Transcript[] = [];
      for (const file of files) {
        const why = `I transcribe ${MOST_RECORDINGS} recordings in a message. Send it by itself.`;
        const isOneTooMany = transcripts.length >= MOST_RECORDINGS;
        transcripts.push(
          isOneTooMany ? { file, why, passing: false } : await this.#one(admitted, file, signal),
        );
      }
      return transcripts;
    } finally {
      done.abort();
    }
  }

  async #one({ venue }: Admitted, file: Attachment, signal: AbortSignal): Promise<Transcript> {
    const { log, speech, meter } = this.parts;
    try {
      const engine = speech.transcriber();
      if (!engine) throw new Problem(NO_TRANSCRIBER);
      const recording = await speech.decode(await this.#fetch(venue, file, signal), signal);
      const { seconds } = recording;
      if (recording.silent) return { file, words: "", seconds };
      const use = { engine, person: venue.person.id, tokens: seconds * TOKENS_A_SECOND };
      return {
        file,
        seconds,
        words: await meter.sound(use, signal, () => engine.transcribe(recording, signal)),
      };
    } catch (err) {
      signal.throwIfAborted();
      if (err instanceof ChannelError)
        return { file, why: prose(err.message), passing: err.fault !== "refused" };
      if (err instanceof Problem)
        return { file, why: err.message, passing: err instanceof EngineTrouble };
      log.error({ err }, "a recording could not be transcribed");
      return { file, why: "Something broke inside me. It's in my log.", passing: true };
    }
  }

  async #fetch({ address }: Venue, file: Attachment, signal: AbortSignal): Promise<Buffer> {
    const adapter = this.parts.channels.get(address.channel);
    if (!adapter?.download) throw new EngineTrouble("Its channel is switched off.");
    const limit = this.parts.channels.fileLimit(address.channel, "download");
    const { size = 0 } = file;
    if (size > limit) throw new Problem(tooLarge(size, limit));
    return adapter.download(file.reference, signal, true);
  }

  async #showWork({ address }: Venue, done: AbortSignal): Promise<void> {
    const { clock, channels } = this.parts;
    while (!done.aborted) {
      channels
        .get(address.channel)
        ?.typing?.(address)
        .catch(() => {});
      await pause(clock, TYPING_EVERY, done);
    }
  }
}
