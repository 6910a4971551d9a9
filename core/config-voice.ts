/** The `voice` section of config.yaml, and the programs that it comes down to. */
import { isAbsolute } from "node:path";
import { z } from "zod";
import { amount, credential, flag, refuser, section, text, url } from "./config-values.ts";
import { code } from "./markdown.ts";
import { programOn } from "./program-path.ts";
import { EngineTrouble } from "./speech.ts";

const OPENAI_URL = "https://api.openai.com/v1";

const engine = {
  /** A file for whisper.cpp and Piper, and a name for an endpoint. */
  model: text.optional(),
  program: text.optional(),
  url: url.optional(),
  key: credential.optional(),
  /** For a minute that is transcribed, or a million characters that are spoken. */
  price: amount(0).optional(),
  paid: flag.optional(),
};

type Given = z.output<z.ZodObject<typeof engine>> & { provider: string };

function complete({ provider, model, url, price, paid }: Given, context: z.RefinementCtx): void {
  const refuse = refuser(context);
  const readsFile = provider === "piper" || (provider === "whisper.cpp" && !url);
  if (provider === "openai" && !model) refuse("model", "add it: the server must be told which");
  if (readsFile && !isAbsolute(model ?? ""))
    refuse("model", "write the whole path of the model's file");
  if (url && (provider === "piper" || provider === "espeak-ng"))
    refuse("url", "remove it: this engine is a program on this machine");
  if (price && paid === false) refuse("paid", "remove it: an engine with a price is paid");
}

const provider = <const Names extends readonly string[]>(names: Names) =>
  text.toLowerCase().pipe(z.enum(names, `write ${names.join(" or ")}`));

export const voice = section({
  transcribe: section({
    provider: provider(["whisper.cpp", "openai"]),
    ...engine,
    /** Without it, the engine tells the language by ear. */
    language: text
      .toLowerCase()
      .regex(/^[a-z]{2,3}$/, "write a language's code, such as en or pt")
      .optional(),
  })
    .superRefine(complete)
    .optional(),
  speak: section({
    provider: provider(["espeak-ng", "piper", "openai"]),
    ...engine,
    voice: text.optional(),
  })
    .superRefine(complete)
    .optional(),
});

type VoiceConfig = z.output<typeof voice>;
export type TranscribeConfig = NonNullable<VoiceConfig["transcribe"]>;
export type SpeakConfig = NonNullable<VoiceConfig["speak"]>;

const PROGRAMS = {
  ffmpeg: { names: ["ffmpeg"], install: "Install it with `sudo apt install ffmpeg`." },
  "whisper.cpp": {
    names: ["whisper-cli", "whisper-cpp"],
    install: "Install it, or give the path of its `whisper-cli` under Settings → Voice.",
  },
  piper: {
    names: ["piper"],
    install: "Install it with `pipx install piper-tts`, or give its path under Settings → Voice.",
  },
  "espeak-ng": { names: ["espeak-ng"], install: "Install it with `sudo apt install espeak-ng`." },
};

export type VoiceProgram = keyof typeof PROGRAMS;

/** The one that is named and no other, or else the usual one. */
export function findVoiceProgram(kind: VoiceProgram, env: NodeJS.ProcessEnv, named?: string) {
  const { names, install } = PROGRAMS[kind];
  const found = programOn(named ? [named] : names, env);
  if (found) return found;
  throw new EngineTrouble(
    named
      ? `There is no program at ${code(named)}. Correct it under Settings → Voice.`
      : `Voice needs ${kind}, which I can't find. ${install}`,
  );
}

/** The server that an engine's sound or text goes to, if it is not a program. */
export function serverOf({ provider, url }: TranscribeConfig | SpeakConfig): string | undefined {
  const given = url?.replace(/\/(inference|audio\/(transcriptions|speech))$/, "");
  return given ?? (provider === "openai" ? OPENAI_URL : undefined);
}
