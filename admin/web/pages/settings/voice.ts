/** The forms for the two speech engines. */
import type { Field } from "./fields.ts";
import { AMOUNT, oneOf } from "./kinds.ts";
import { ENDPOINT, PAYING, PROVIDERS } from "./models.ts";
import type { Section } from "./sections.ts";

const [, COMPATIBLE] = PROVIDERS;

function reaching(secret: string, priceOf: string): Field[] {
  return [
    { key: "program", label: "Program", example: "The one that is found" },
    ...ENDPOINT(secret),
    { key: "price", label: `Price of ${priceOf}`, kind: AMOUNT, help: "For the budget." },
    ...PAYING.filter(({ key }) => key === "paid"),
  ].map((field) => ({ ...field, advanced: true }));
}

export const VOICE_SECTIONS: Section[] = [
  {
    tab: "Voice",
    title: "Voice notes",
    about:
      "Turns voice notes, and the microphone on the Chat page, into text. A service hears all that is said. Either way it needs ffmpeg.",
    path: ["voice", "transcribe"],
    switch: "provider",
    fields: [
      {
        key: "provider",
        label: "Transcribe with",
        kind: oneOf(["", "Nothing: off"], ["whisper.cpp", "whisper.cpp"], COMPATIBLE),
        destination: true,
      },
      {
        key: "model",
        label: "Transcription model",
        example: "/opt/whisper/model.bin",
        help: "For whisper.cpp a file's whole path, unless you give its server's address. For a service, a name.",
      },
      {
        key: "language",
        label: "Language",
        example: "Told by ear",
        help: "A code, such as en. It helps with single words.",
      },
      ...reaching("transcription", "a minute"),
    ],
  },
  {
    tab: "Voice",
    title: "Spoken replies",
    about:
      "Each person switches these on with /voice. Local-only text never goes to a service off this machine.",
    path: ["voice", "speak"],
    switch: "provider",
    fields: [
      {
        key: "provider",
        label: "Speak with",
        kind: oneOf(
          ["", "espeak-ng, if it is installed"],
          ["espeak-ng", "espeak-ng, as set here"],
          ["piper", "Piper"],
          COMPATIBLE,
        ),
        destination: true,
      },
      {
        key: "model",
        label: "Speech model",
        example: "/opt/piper/en_GB-alba-medium.onnx",
        help: "For Piper a file's whole path. For a service, a name.",
      },
      {
        key: "voice",
        label: "Voice",
        example: "The engine's usual one",
        help: "A name, or for Piper a speaker's number.",
      },
      ...reaching("speech", "a million characters"),
    ],
  },
];
