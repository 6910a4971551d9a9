/** The contract between the brain and whatever turns speech into text, and text into speech. */
import type { Capabilities, Upload } from "./channel.ts";
import { Problem } from "./problem.ts";

export const MAX_VOICE_SECONDS = 600;
/** Within the 4,096 characters that OpenAI's endpoint takes. */
export const MAX_SPOKEN_LENGTH = 4000;

/** The budget counts tokens, so a second of sound and a character of text each stand for some. */
export const TOKENS_A_SECOND = 10;
export const TOKENS_A_CHARACTER = 0.25;

export const NO_TRANSCRIBER =
  "I can't transcribe speech yet. The owner can set that up on the admin page, under Settings → " +
  "Voice, with whisper.cpp or an OpenAI-compatible service.";
export const NO_SPEAKER =
  "I have nothing to speak with. The owner can install espeak-ng (`sudo apt install espeak-ng`), " +
  "or choose a voice on the admin page, under Settings → Voice.";

/** Goes by the sender's word, which ffmpeg then checks. */
export function isSound({ name, type }: { name: string; type: string }): boolean {
  return (
    type.startsWith("audio/") ||
    /\.(mp3|m4a|aac|wav|og[ag]|opus|flac|amr|caf|aiff?|wma)$/i.test(name)
  );
}

/** The engine or its server is at fault, so the same recording may work later. */
export class EngineTrouble extends Problem {}

export interface Engine {
  readonly name: string;
  /** Absent for a program on this machine. */
  readonly url?: string;
  /** For a million of the budget's tokens. */
  readonly price?: number;
  readonly paid?: boolean;
}

export interface Recording {
  readonly seconds: number;
  readonly silent: boolean;
  readonly wav: Buffer;
}

export interface Transcriber extends Engine {
  /** Empty if there were no words in it. */
  transcribe(recording: Recording, signal: AbortSignal): Promise<string>;
}

export type VoiceFormat = NonNullable<Capabilities["voice"]>["format"];

export interface Speaker extends Engine {
  /** The file is the caller's to `discard`. */
  speak(text: string, format: VoiceFormat, signal: AbortSignal): Promise<Upload>;
}

/** Whatever fails, fails with a `Problem` in Markdown. Each call reads the settings anew. */
export interface Speech {
  /** Refuses what is not sound, or is too long. */
  decode(bytes: Buffer, signal: AbortSignal): Promise<Recording>;
  transcriber(): Transcriber | undefined;
  /** The one that is set up, then one on this machine to stand in for it. */
  speakers(): Speaker[];
  discard(path: string): void;
  /** Removes whatever sound an earlier process left on the disk. */
  tidy(): void;
}
