/** Speech as the settings have it now. The engines are loaded on first use. */
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { type Clock, MINUTE } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import {
  findVoiceProgram,
  type SpeakConfig,
  serverOf,
  type TranscribeConfig,
} from "../../core/config-voice.ts";
import { within } from "../../core/deadline.ts";
import { explain } from "../../core/disk.ts";
import type { Home } from "../../core/home.ts";
import type { Log } from "../../core/log.ts";
import { Problem } from "../../core/problem.ts";
import { programOn } from "../../core/program-path.ts";
import {
  type Engine,
  EngineTrouble,
  type Speaker,
  type Speech,
  TOKENS_A_CHARACTER,
  TOKENS_A_SECOND,
} from "../../core/speech.ts";
import { span } from "../../core/words.ts";

/** A large model on a small CPU is slower than the speech itself. */
const TIME_TO_TRANSCRIBE = 20 * MINUTE;
const TIME_TO_CONVERT = MINUTE;
/** The reply waits for its speech. */
const TIME_TO_SPEAK = MINUTE;

export function createSpeech(parts: {
  home: Home;
  clock: Clock;
  log: Log;
  env: NodeJS.ProcessEnv;
  config(): Config;
  resolve(reference: string): string;
}): Speech {
  const { home, clock, log, env, config, resolve } = parts;
  const folder = join(home.root, "voice");

  async function load() {
    const [{ runnerIn }, sound, engines] = await Promise.all([
      import("./programs.ts"),
      import("./sound.ts"),
      import("./engines.ts"),
    ]);
    return { ...sound, ...engines, run: runnerIn(folder, env), resolve };
  }

  function limited<Result>(
    limit: number,
    outer: AbortSignal,
    work: (means: Awaited<ReturnType<typeof load>>, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    return within(clock, limit, outer, async (signal) =>
      work(await load(), signal).catch((error: unknown) => {
        if (error instanceof Problem || outer.aborted) throw error;
        const late = `It took over ${span(limit)}, so I gave up. A smaller model would be quicker.`;
        throw new EngineTrouble(signal.aborted ? late : explain(error));
      }),
    );
  }

  function speakerFor(settings: SpeakConfig): Speaker {
    return {
      ...describe(settings, 1e6 * TOKENS_A_CHARACTER),
      speak: (text, format, outer) =>
        limited(TIME_TO_SPEAK, outer, async (means, signal) => {
          // Before anything is paid for.
          findVoiceProgram("ffmpeg", env);
          const speech = await means.speak(means, settings, text, signal);
          const { bytes, ...file } = await means.encode(means.run, speech, format, signal);
          const path = join(folder, randomUUID());
          await writeFile(path, bytes, { mode: 0o600 });
          return { ...file, size: bytes.length, path };
        }),
    };
  }

  function remove(path: string): void {
    try {
      rmSync(path, { recursive: true, force: true });
    } catch (err) {
      log.warn({ err }, "sound could not be removed from the disk");
    }
  }

  return {
    decode: (bytes, outer) =>
      limited(TIME_TO_CONVERT, outer, ({ decode, run }, signal) => decode(run, bytes, signal)),
    transcriber() {
      const settings = config().voice.transcribe;
      if (!settings) return undefined;
      return {
        ...describe(settings, 60 * TOKENS_A_SECOND),
        transcribe: ({ wav }, outer) =>
          limited(TIME_TO_TRANSCRIBE, outer, (means, signal) =>
            means.transcribe(means, settings, wav, signal),
          ),
      };
    },
    speakers() {
      const { speak } = config().voice;
      const hasSpare = speak?.provider !== "espeak-ng" && programOn(["espeak-ng"], env);
      const spare = hasSpare ? [{ provider: "espeak-ng" } as const] : [];
      return [...(speak ? [speak] : []), ...spare].map(speakerFor);
    },
    discard: (path) => remove(join(folder, basename(path))),
    tidy: () => remove(folder),
  };
}

/** `tokens` is how many of them the configured price buys. */
function describe(settings: TranscribeConfig | SpeakConfig, tokens: number): Engine {
  const { provider, model, price, paid } = settings;
  const name = (provider === "openai" && model) || provider;
  return { name, url: serverOf(settings), paid, price: price && (price * 1e6) / tokens };
}
