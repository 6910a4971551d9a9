import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { linkFor } from "../../../fixtures/admin.ts";
import { CHROMIUM } from "../../../fixtures/chromium.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { FFMPEG, startSpeech, wavOf } from "../../../fixtures/speech.ts";
import { bell, call, inTurn } from "../../../fixtures/world.ts";

test.skipIf(!CHROMIUM || !FFMPEG)(
  "in Chromium, a card is heard and answered without a hand, and never unheard",
  async () => {
    const speech = await startSpeech();
    const ring = bell();
    const reeve = await startReeve({ tools: [ring], config: { voice: speech.settings } });
    await reeve.pair("Ana");
    reeve.model.answer(inTurn(call("ring_bell", {}), "Rung."));

    // It plays over and over, so the microphone also has a voice in it while Reeve speaks.
    const microphone = join(scratchFolder(), "microphone.wav");
    writeFileSync(
      microphone,
      wavOf(
        [
          [0.1, 0],
          [0.4, 0.5],
          [1.4, 0],
        ],
        48_000,
      ),
    );
    const browser = await chromium.launch({
      executablePath: CHROMIUM,
      args: [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ...["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"],
        `--use-file-for-fake-audio-capture=${microphone}`,
      ],
    });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const faults = [];
    page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    page.on("pageerror", (error) => faults.push(error.message));
    await page.goto(await linkFor(reeve));
    await page.getByRole("navigation").getByRole("link").nth(1).click();
    const log = page.getByRole("log");

    await page.evaluate(() => {
      const { fetch, HTMLMediaElement } = globalThis;
      const { play } = HTMLMediaElement.prototype;
      const times = Object.assign(globalThis, { played: [], begun: [] });
      HTMLMediaElement.prototype.play = function () {
        const from = Date.now();
        this.addEventListener("ended", () => times.played.push([from, Date.now()]), { once: true });
        return play.call(this);
      };
      globalThis.fetch = (path, request) => {
        if (path === "/chat/send") times.begun.push(JSON.parse(request.body).spokenAt);
        return fetch(path, request);
      };
    });

    const record = page.getByRole("button", { name: "Record a voice note" });
    for (const end of [() => page.keyboard.press("Escape"), () => record.click()]) {
      await record.click();
      await page.getByText("Recording.").waitFor();
      await end();
    }
    await log.getByText("I heard no words").waitFor();
    expect(await log.getByText("Voice note").count()).toBe(1);

    // It comes while no listening stream is open, as in a reconnect, so it is not read aloud.
    await page.locator("#words").fill("Ring the bell.");
    await page.locator("#words").press("Enter");
    await log.getByText("Ring the bell?").waitFor();
    await reeve.idle();
    // Reeve's clock stands still, and the page says how long ago each message was begun.
    reeve.clock.advance(10_000);
    speech.heard.length = 0;

    const [short, long] = [wavOf([[0.1, 0.5]]), wavOf([[2, 0.5]])];
    Object.defineProperty(speech, "speech", {
      get: () => (speech.spoken.at(-1).startsWith("Ring the bell?") ? long : short),
    });
    speech.wordsFor = () => (speech.heard.length === 1 ? "Yes." : "");
    await page.getByRole("button", { name: "Listening mode" }).click();
    await page.getByText("Reeve is speaking").waitFor();
    await reeve.idle();
    expect(speech.spoken).toEqual([
      expect.stringContaining("I've done nothing yet"),
      "Ring the bell? Say: Allow once; or Deny.",
    ]);
    await expect.poll(() => log.locator("audio").count()).toBe(2);
    expect(ring.rings).toBe(0);
    await page.waitForFunction(() => globalThis.played.length === 2);
    reeve.clock.advance(10_000);
    speech.wordsFor = () => (ring.rings === 0 ? "Allow once." : "Stop listening.");
    await log.getByText("I've stopped listening.").waitFor();

    expect(ring.rings).toBe(1);
    expect(
      await page.getByRole("button", { name: "Listening mode" }).getAttribute("aria-pressed"),
    ).toBe("false");
    const { played, begun } = await page.evaluate("({ played, begun })");
    const [from, until] = played[1];
    // A message holds the 400 ms before its first word.
    expect(begun.filter((at) => at + 400 > from && at + 400 < until)).toEqual([]);
    // None is longer than one round of the microphone's file, so each ended at its pause.
    expect(Math.max(...speech.heard.map(({ seconds }) => seconds))).toBeLessThan(2.5);
    expect(readdirSync(join(reeve.home, "uploads"))).toEqual([]);
    expect(faults).toEqual([]);
  },
);
