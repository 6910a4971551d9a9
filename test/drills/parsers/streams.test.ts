/** The SDKs read a model's events. What Reeve frames itself is the lines that it shows to a check. */
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { fetchFor } from "../../../brain/models/http.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { always } from "./property.ts";
import { anyText, chunkLengths, chunksOf, joined, oneOf } from "./texts.ts";

const event = anyText.map((text) => `data: ${JSON.stringify({ text })}`);
const stream = joined(fc.oneof(event, oneOf("\n", "\n\n", "\r\n", ": ping\n")), "", 8);

test("a stream's lines are checked whole and passed on unchanged, in whatever pieces it comes", async () => {
  let chunks = [];
  const { url, close } = await serve(async (_, response) => {
    for (const chunk of chunks) {
      response.write(chunk);
      await setImmediate();
    }
    response.end();
  });
  onTestFinished(close);
  const access = { clock: new ManualClock(), signal: new AbortController().signal };
  await always(40, stream, chunkLengths, async (text, lengths) => {
    chunks = chunksOf(Buffer.from(text), lengths);
    const lines = [];
    const response = await fetchFor(access, (line) => lines.push(line))(url);
    expect(await response.text()).toBe(text);
    expect(lines).toEqual(text.split("\n"));
  })();
});
