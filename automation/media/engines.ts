/** What each engine is asked, and how. */
import { type SpeakConfig, serverOf, type TranscribeConfig } from "../../core/config-voice.ts";
import { prose } from "../../core/markdown.ts";
import { messageOf } from "../../core/problem.ts";
import { EngineTrouble } from "../../core/speech.ts";
import type { Server } from "./endpoint.ts";
import { INPUT, type Runner } from "./programs.ts";

/** Whisper describes what is not speech, as in "[BLANK_AUDIO]", or "(music)" on a line of its own. */
const NOT_SPEECH = /\[[^\]\n]{1,40}\]|^\s*(?:\([^)\n]{1,40}\)|\*[^*\n]{1,40}\*)\s*$|♪/gm;

export interface Means {
  readonly run: Runner;
  resolve(reference: string): string;
}

export async function transcribe(
  means: Means,
  settings: TranscribeConfig,
  wav: Buffer,
  signal: AbortSignal,
): Promise<string> {
  const { program: named, model = "", language = "auto" } = settings;
  const server = serverFor(means, settings, signal);
  const args = [
    ...["--model", model, "--file", INPUT, "--language", language],
    ...["--no-timestamps", "--no-prints", "--output-txt", "--output-file", "words"],
  ];
  const job = { kind: "whisper.cpp", named, args, input: wav, outputs: ["words.txt"] } as const;
  const heard = server
    ? await (await import("./endpoint.ts")).transcribeAt(server, settings, wav)
    : String((await means.run(job, signal))[0]);
  const words = heard.replace(NOT_SPEECH, " ").replace(/\s+/g, " ").trim();
  return /[\p{L}\p{N}]/u.test(words) ? words : "";
}

/** Resolves to sound in whatever form the engine makes. */
export async function speak(
  means: Means,
  settings: SpeakConfig,
  text: string,
  signal: AbortSignal,
): Promise<Buffer> {
  const { provider, program: named, model = "", voice } = settings;
  const server = serverFor(means, settings, signal);
  if (server) return (await import("./endpoint.ts")).speakAt(server, settings, text);
  const output = "speech.wav";
  const kind = provider === "piper" ? provider : "espeak-ng";
  const args =
    kind === "piper"
      ? ["--model", model, "--output_file", output, ...(voice ? ["--speaker", voice] : [])]
      : ["--stdin", "-b", "1", "-w", output, ...(voice ? ["-v", voice] : [])];
  // Both would take what stands in double brackets for phonemes, and Piper each line for a file.
  const input = `${text.replace(/[[\]\s]+/g, " ")}\n`;
  return (await means.run({ kind, named, args, input, outputs: [output] }, signal))[0];
}

function serverFor(
  { resolve }: Means,
  settings: TranscribeConfig | SpeakConfig,
  signal: AbortSignal,
): Server | undefined {
  const url = serverOf(settings);
  try {
    return url ? { url, key: settings.key && resolve(settings.key).trim(), signal } : undefined;
  } catch (error) {
    throw new EngineTrouble(prose(messageOf(error)));
  }
}
