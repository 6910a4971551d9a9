import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { voice as check } from "../../../admin/doctor/voice.ts";
import { createSpeech } from "../../../automation/media/speech.ts";
import { configSchema } from "../../../core/config-schema.ts";
import { homeAt } from "../../../core/home.ts";
import { freePort } from "../../../fixtures/loopback.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import {
  ESPEAK,
  FFMPEG,
  SPEECH_KEY,
  standInProgram,
  startSpeech,
  wavOf,
} from "../../../fixtures/speech.ts";
import { never } from "../../../fixtures/world.ts";

const { signal } = new AbortController();
const RECORDING = { wav: wavOf([[0.1, 0.3]]) };

function engines(voice = {}, env = { PATH: process.env.PATH }) {
  const home = homeAt(scratchFolder());
  const clock = new ManualClock();
  const config = () => configSchema.parse({ voice });
  const speech = createSpeech({ home, clock, env, config, resolve: () => SPEECH_KEY });
  return {
    ...speech,
    clock,
    hear: () => speech.transcriber().transcribe(RECORDING, signal),
    left: () => readdirSync(join(home.root, "voice")),
    doctor: () => check.look({ config, env }).map(({ state, detail }) => `${state}: ${detail}`),
  };
}

describe.skipIf(!FFMPEG || !ESPEAK)("speech", () => {
  test("what phones record is read, and silence, damage, a playlist and 11 minutes are told apart", async () => {
    const folder = scratchFolder();
    const names = ["a.ogg", "a.m4a", "a.webm"].map((name) => join(folder, name));
    execFileSync(FFMPEG, ["-v", "error", "-i", "-", "-c:a", "libopus", ...names], {
      input: wavOf([[1, 0.3]]),
    });
    const { decode, left } = engines();
    const read = await Promise.all(names.map((name) => decode(readFileSync(name), signal)));
    expect(read.map(({ seconds, silent }) => [Math.round(seconds), silent])).toEqual(
      names.map(() => [1, false]),
    );
    expect((await decode(wavOf([[1, 0.001]]), signal)).silent).toBe(true);
    const playlist = `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${names[1]}\n#EXT-X-ENDLIST\n`;
    await expect(decode(Buffer.from(playlist), signal)).rejects.toThrow("It is damaged");
    await expect(decode(wavOf([[660, 0.3]], 1000), signal)).rejects.toThrow(
      "longer than 10 minutes",
    );
    expect(left()).toEqual([]);
  });

  test("whisper.cpp's program transcribes, and its errors are passed on though it exits with 0", async () => {
    const folder = scratchFolder();
    const model = join(folder, "ggml.bin");
    const transcribe = {
      provider: "whisper.cpp",
      model,
      program: standInProgram(folder, "whisper-cli"),
    };
    const whisper = engines({ transcribe });
    await expect(whisper.hear()).rejects.toThrow("failed to initialize whisper context");
    expect(whisper.doctor()[0]).toMatch(/^fault: The model's file .* can't be read/);
    writeFileSync(model, " [BLANK_AUDIO]\n Buy milk (two litres)\n (door closes)\n and eggs.\n");
    expect(await whisper.hear()).toBe("Buy milk (two litres) and eggs.");
    expect(whisper.doctor()).toEqual([
      expect.stringMatching(/^ok: Transcribed by/),
      expect.stringMatching(/^ok: .*espeak-ng/),
    ]);
    await expect(engines({ transcribe: { ...transcribe, language: "xx" } }).hear()).rejects.toThrow(
      "unknown language 'xx'",
    );
    const bare = engines(
      { transcribe: { provider: "whisper.cpp", model } },
      { PATH: scratchFolder() },
    );
    await expect(bare.hear()).rejects.toThrow("Voice needs whisper.cpp, which I can't find");
    expect(bare.doctor()).toEqual([
      expect.stringContaining("sudo apt install ffmpeg"),
      expect.stringMatching(/^skipped/),
    ]);
  });

  test("a server transcribes, and each way in which it fails is named", async () => {
    const server = await startSpeech({ key: SPEECH_KEY });
    server.record("Hello there.");
    const at = (more) =>
      engines({ transcribe: { ...server.settings.transcribe, key: "env:KEY", ...more } });
    expect(await at({ language: "pt" }).hear()).toBe("Hello there.");
    expect(await at({ provider: "whisper.cpp", url: `${server.url}/inference` }).hear()).toBe(
      "Hello there.",
    );
    expect(server.heard.map(({ path, language }) => `${path} ${language}`)).toEqual([
      "/v1/audio/transcriptions pt",
      "/inference auto",
    ]);
    await expect(at({ key: undefined }).hear()).rejects.toThrow("refused the key");
    await expect(at({ url: `http://127.0.0.1:${await freePort()}` }).hear()).rejects.toThrow(
      "isn't answering (ECONNREFUSED)",
    );
    server.before = async () => ({ status: 307, headers: { location: `${server.url}/inference` } });
    await expect(at().hear()).rejects.toThrow("answered `307");
    const hanging = at();
    server.before = () => {
      hanging.clock.advance(20 * 60_000);
      return never();
    };
    await expect(hanging.hear()).rejects.toThrow("It took over 20 minutes");
  });

  test("Piper and espeak-ng speak, and text is never taken for an option", async () => {
    const folder = scratchFolder();
    const model = join(folder, "voice.onnx");
    writeFileSync(model, wavOf([[0.5, 0.3]], 22_050));
    writeFileSync(`${model}.json`, "{}");
    const [piper, espeak] = engines({
      speak: { provider: "piper", model, program: standInProgram(folder, "piper") },
    }).speakers();
    const text = "--help\nme [[with]] this";
    const [ogg, mp3] = await Promise.all([
      piper.speak(text, "ogg", signal),
      espeak.speak(text, "mp3", signal),
    ]);
    expect(readFileSync(`${model}.said`, "utf8")).toBe("--help me with this\n");
    expect(readFileSync(ogg.path, "latin1")).toMatch(/^OggS.*OpusHead/s);
    expect(ogg.voice).toEqual({ seconds: 0.5, waveform: Buffer.alloc(5, 76).toString("base64") });
    expect(readFileSync(mp3.path, "latin1")).toMatch(/^ID3/);
    expect(mp3.voice.seconds).toBeGreaterThan(0.8);
  });
});

test.each([
  [{ transcribe: { provider: "whisper.cpp", model: "base.bin" } }, "whole path"],
  [{ transcribe: { provider: "openai" } }, "must be told which"],
  [{ speak: { provider: "piper", model: "/a.onnx", url: "http://127.0.0.1:1" } }, "remove it"],
  [{ speak: { provider: "say" } }, "write espeak-ng or piper or openai"],
])("settings that can't work are refused: %j", (voice, fix) => {
  expect(configSchema.safeParse({ voice }).error.issues[0].message).toContain(fix);
});
