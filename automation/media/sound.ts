/** Converts sound with ffmpeg: whatever people record to what engines take, and theirs to a voice message. */
import type { Upload } from "../../core/channel.ts";
import { SECOND } from "../../core/clock.ts";
import { Problem } from "../../core/problem.ts";
import { MAX_VOICE_SECONDS, type Recording, type VoiceFormat } from "../../core/speech.ts";
import { span } from "../../core/words.ts";
import { Failed, INPUT, type Runner } from "./programs.ts";

const RATE = 16_000;
/** Of 32,768. Given silence, Whisper makes words up. */
const FAINTEST = 100;
const WAVEFORM_POINTS = 256;
/** No playlist is among these, so a file cannot have ffmpeg open another. */
const READING = [
  ...["-nostdin", "-loglevel", "error", "-protocol_whitelist", "file", "-format_whitelist"],
  ...["ogg,matroska,mov,mp3,wav,flac,aac,amr,aiff,caf,asf", "-i", INPUT],
];
const MONO = ["-vn", "-map_metadata", "-1", "-ac", "1", "-t", String(MAX_VOICE_SECONDS + 1)];
const WAV = "sound.wav";
const AS_WAV = [...MONO, "-ar", String(RATE), "-c:a", "pcm_s16le", "-bitexact", WAV];
/** The middle of the header that those arguments make. The Chat page records the same. */
const FORMAT = Buffer.from(
  "57415645666d74201000000001000100803e0000007d00000200100064617461",
  "hex",
);
const HEADER = 44;
const ENCODINGS = {
  ogg: { type: "audio/ogg", args: ["-c:a", "libopus", "-ar", "48000", "-b:a", "32k"] },
  mp3: { type: "audio/mpeg", args: ["-c:a", "libmp3lame", "-ar", "24000", "-b:a", "48k"] },
};

export async function decode(run: Runner, bytes: Buffer, signal: AbortSignal): Promise<Recording> {
  const job = {
    kind: "ffmpeg",
    args: [...READING, ...AS_WAV],
    input: bytes,
    outputs: [WAV],
  } as const;
  const [wav] = isReady(bytes)
    ? [bytes]
    : await run(job, signal).catch((error: unknown) => {
        if (!(error instanceof Failed)) throw error;
        throw new Problem("It is damaged, or holds no sound that I can read. Record it again.");
      });
  const samples = samplesIn(wav);
  const seconds = samples.length / RATE;
  if (seconds > MAX_VOICE_SECONDS) {
    const most = span(MAX_VOICE_SECONDS * SECOND);
    throw new Problem(`It is longer than ${most}, the most that I transcribe. Send it in parts.`);
  }
  return { wav, seconds, silent: peakOf(samples) < FAINTEST };
}

export async function encode(
  run: Runner,
  speech: Buffer,
  format: VoiceFormat,
  signal: AbortSignal,
): Promise<Pick<Upload, "name" | "type" | "voice"> & { bytes: Buffer }> {
  const { type, args } = ENCODINGS[format];
  const name = `reeve.${format}`;
  const job = { args: [...READING, ...MONO, ...args, name, ...AS_WAV], input: speech };
  const [bytes, wav] = await run({ kind: "ffmpeg", ...job, outputs: [name, WAV] }, signal);
  const samples = samplesIn(wav);
  const step = Math.max(RATE / 10, Math.ceil(samples.length / WAVEFORM_POINTS));
  const points = Array.from({ length: Math.ceil(samples.length / step) }, (_, at) =>
    Math.min(peakOf(samples.subarray(at * step, (at + 1) * step)) >> 7, 255),
  );
  return {
    name,
    type,
    bytes,
    voice: { seconds: samples.length / RATE, waveform: Buffer.from(points).toString("base64") },
  };
}

function isReady(bytes: Buffer): boolean {
  if (bytes.length <= HEADER || bytes.toString("latin1", 0, 4) !== "RIFF") return false;
  // Each of the header's two sizes counts all that follows it.
  const whole = [8, HEADER].every((end) => bytes.readUInt32LE(end - 4) === bytes.length - end);
  return whole && bytes.length % 2 === 0 && FORMAT.equals(bytes.subarray(8, HEADER - 4));
}

function samplesIn(wav: Buffer): Int16Array {
  // A copy, since a small buffer may begin at an odd address.
  return new Int16Array(new Uint8Array(wav.subarray(wav.indexOf("data", 12) + 8)).buffer);
}

function peakOf(samples: Int16Array): number {
  let peak = 0;
  for (let at = 0; at < samples.length; at++) peak = Math.max(peak, Math.abs(samples[at] ?? 0));
  return peak;
}
