/** The WAV that Reeve reads itself. A function stands in for ffmpeg, which reads every other. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { Failed } from "../../../automation/media/programs.ts";
import { decode, encode } from "../../../automation/media/sound.ts";
import { wavOf } from "../../../fixtures/speech.ts";
import { always, outcomeOf } from "./property.ts";
import { damagedBytes, oneOf } from "./texts.ts";

const RATE = 16_000;
const HEADER = 44;
const { signal } = new AbortController();
const refusing = () => Promise.reject(new Failed("Invalid data"));
const headerFor = (count) => wavOf([[count / RATE, 0]]).subarray(0, HEADER);
const fileOf = (samples) =>
  Buffer.concat([headerFor(samples.length), Buffer.from(Int16Array.from(samples).buffer)]);

/** The last two spell "data", as the header does. */
const loud = oneOf(100, -100, 32_767, -32_768, 0x6164, 0x6174);
const faint = fc.integer({ min: -99, max: 99 });
const samples = fc.oneof(
  ...[faint, fc.oneof(faint, loud)].map((sample) => fc.array(sample, { minLength: 1 })),
);

test(
  "a recording that is ready needs no ffmpeg, and is measured wherever it lies in memory",
  always(40, samples, fc.nat(3), async (all, offset) => {
    const wav = Buffer.concat([Buffer.alloc(offset), fileOf(all)]).subarray(offset);
    expect(await decode(refusing, wav, signal)).toEqual({
      wav,
      seconds: all.length / RATE,
      silent: all.every((sample) => Math.abs(sample) < 100),
    });
  }),
);

test(
  "a damaged recording is taken as it is only if its header is whole and true",
  always(200, damagedBytes(samples.map(fileOf)), async (bytes) => {
    const count = (bytes.length - HEADER) / 2;
    const isWhole =
      count > 0 && Number.isInteger(count) && headerFor(count).equals(bytes.subarray(0, HEADER));
    const { value, problem } = await outcomeOf(() => decode(refusing, bytes, signal));
    if (isWhole) expect(value.seconds).toBe(count / RATE);
    else expect(problem).toContain("Record it again");
  }),
);

test(
  "a voice message's waveform has 256 points at most, and shows its one sound where it is",
  always(
    15,
    fc.noBias(fc.integer({ min: 1, max: 40 })),
    fc.noBias(fc.nat()),
    async (seconds, place) => {
      const count = seconds * RATE;
      const wav = Buffer.concat([headerFor(1), Buffer.alloc(2 * count)]);
      wav.writeUInt32LE(36 + 2 * count, 4);
      wav.writeUInt32LE(2 * count, HEADER - 4);
      wav.writeInt16LE(-32_768, HEADER + 2 * (place % count));
      const { voice } = await encode(async () => [Buffer.of(), wav], wav, "ogg", signal);
      const points = [...Buffer.from(voice.waveform, "base64")];
      expect(voice.seconds).toBe(seconds);
      expect(points.length).toBeLessThanOrEqual(256);
      expect(points.filter(Boolean)).toEqual([255]);
      const expected = ((place % count) / count) * points.length;
      expect(Math.abs(points.indexOf(255) - expected)).toBeLessThan(2);
    },
  ),
);
