/** Looks for the speech engines without running them. Reeve works with none, so only one that is set up can be at fault. */
import { accessSync, constants } from "node:fs";
import {
  findVoiceProgram,
  type SpeakConfig,
  serverOf,
  type TranscribeConfig,
} from "../../core/config-voice.ts";
import { code } from "../../core/markdown.ts";
import { EngineTrouble, NO_SPEAKER, NO_TRANSCRIBER } from "../../core/speech.ts";
import { type Check, type Finding, fault, ok, type Patient } from "./check.ts";

export const voice: Check = {
  name: "Voice",
  look(patient) {
    const { transcribe, speak } = patient.config().voice;
    const spoken = examine(speak ?? { provider: "espeak-ng" }, "Replies are spoken by", patient);
    return [
      {
        subject: "Voice notes",
        ...(transcribe ? examine(transcribe, "Transcribed by", patient) : unused(NO_TRANSCRIBER)),
      },
      { subject: "Speech", ...(speak || spoken.state === "ok" ? spoken : unused(NO_SPEAKER)) },
    ];
  },
};

const unused = (detail: string): Finding => ({ state: "skipped", detail });

function examine(engine: TranscribeConfig | SpeakConfig, does: string, patient: Patient): Finding {
  const { provider, program, model, key } = engine;
  const server = serverOf(engine);
  if (key) patient.secrets().resolve(key);
  try {
    findVoiceProgram("ffmpeg", patient.env);
    if (server || provider === "openai")
      return ok(`${does} the server at ${code(server ?? "")}, which I didn't call.`);
    const found = findVoiceProgram(provider, patient.env, program);
    const files = { "espeak-ng": [], "whisper.cpp": [model], piper: [model, `${model}.json`] };
    for (const file of files[provider]) needFile(file ?? "");
    return ok(`${does} ${code(found)}.`);
  } catch (error) {
    if (error instanceof EngineTrouble) return fault(error.message);
    throw error;
  }
}

function needFile(path: string): void {
  try {
    accessSync(path, constants.R_OK);
  } catch {
    throw new EngineTrouble(
      `The model's file ${code(path)} can't be read. Download it, or correct its path under Settings → Voice.`,
    );
  }
}
