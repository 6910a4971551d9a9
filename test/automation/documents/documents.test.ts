import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { documentOpener, PARSE_TIME_LIMIT } from "../../../automation/documents/documents.ts";
import { compound, pdf, tiff, words } from "../../../fixtures/documents.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { ManualClock } from "../../../fixtures/manual-clock.ts";
import { findProgram } from "../../../fixtures/programs.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { call, inTurn, shownIn } from "../../../fixtures/world.ts";

const POPPLER = findProgram("tesseract") && findProgram("pdftoppm");
const files = (name, data) => ({ files: [{ name, type: "application/octet-stream", data }] });
const reader = { timezone: "UTC", signal: new AbortController().signal };

test("a long PDF is searched by page, and whatever can't be read is explained to the person", async ({
  onTestFinished,
}) => {
  const { port, close } = await serve((_request, response) => response.end(pdf([words("Tides")])));
  onTestFinished(close);
  const reeve = await startReeve({
    config: () => ({ web: { allowPrivate: [`127.0.0.1:${port}`] } }),
  });
  const ana = await reeve.pair("Ana");
  const result = () => reeve.model.latest().messages.at(-1).content;
  const pages = Array.from({ length: 200 }, (_, at) =>
    words(at === 149 ? "The deposit is 900." : "Nothing of note. ".repeat(5)),
  );
  const search = ({ messages }) =>
    call("read_more", {
      id: Number(/read_more \{"id":(\d+)/.exec(messages.at(-1).content)[1]),
      find: "deposit",
    });
  reeve.model.answer(inTurn(search, "Found."));
  await ana.ask("deposit?", /^Found\.$/, files("lease", pdf(pages)));
  expect(shownIn(reeve.model.requests[0])).toContain("[A PDF of 200 pages");
  expect(shownIn(reeve.model.requests[0])).not.toContain("is 900");
  expect(result()).toMatch(
    /^<outside from="attachment lease">\n1 match.*\[Page 150, .*is 900\.\n<\/outside>$/s,
  );

  reeve.model.answer(() => "Alas.");
  await ana.ask(
    "and this?",
    "✗ I couldn't read tax.xlsx. It is protected by a password.",
    files("tax.xlsx", compound("EncryptedPackage")),
  );
  const kept = readdirSync(join(reeve.home, "workspace/ana/attachments"));
  const path = `attachments/${kept.find((name) => name.endsWith("xlsx"))}`;
  reeve.model.answer(inTurn(call("file_read", { path }), "Again."));
  await ana.ask("try again", /Again\..*✗ I couldn't read .*password/s);

  const url = `http://127.0.0.1:${port}/tides`;
  reeve.model.answer(inTurn(call("web_fetch", { url }), "Fetched."));
  await ana.ask(`read ${url}`, "Fetched.");
  expect(result()).toMatch(/^<outside from="page .*\n\[A PDF of 1 page\.\]\n\[Page 1\]\nTides\n/);
});

test.skipIf(!POPPLER)(
  "a scanned page and a photo are read by OCR, and shown to a model that can see",
  async () => {
    const printed = pdf([
      words("Pay 417 euros by Friday", 50, 90, 24) + words("to the harbour office", 50, 130, 24),
    ]);
    const draw = (format) => execFileSync(POPPLER, ["-r", "72", format, "-"], { input: printed });
    const scan = { width: 600, height: 400, data: draw("-gray").subarray(-600 * 400) };
    const letter = pdf([words("Cover"), { scan, draws: words("Scanned at home", 50, 390) }]);
    const reeve = await startReeve({
      config: ({ model }) => {
        model.vision = true;
        return {};
      },
    });
    const ana = await reeve.pair("Ana");
    await ana.ask("read", /^Hello\.$/, files("letter.pdf", letter));
    expect(shownIn(reeve.model.latest())).toMatch(/Cover.*\[Page 2\].*by OCR.*Pay 417 euros/s);
    expect(reeve.model.latest().images.map(({ type }) => type)).toEqual(["image/jpeg"]);

    const path = `attachments/${readdirSync(join(reeve.home, "workspace/ana/attachments")).sort()[0]}`;
    reeve.model.answer(({ images }) =>
      images.length > 1 ? "Seen." : call("file_read", { path, page: 1 }),
    );
    await ana.ask("look at the cover", "Seen.");
    expect(shownIn(reeve.model.latest())).toMatch(
      /from="file [^>]*>\n\[A PDF of 2 pages\.\]\n\[Page 1\]\nCover\n</,
    );
    expect(reeve.model.latest().images).toHaveLength(2);

    const read = documentOpener({ clock: new ManualClock(), env: process.env });
    expect((await read({ name: "photo", bytes: draw("-png") }, reader)).text).toContain(
      "harbour office",
    );
  },
);

test("with no program installed a scan is still a picture, and a slow parse is ended", async () => {
  const clock = new ManualClock();
  const timers = vi.spyOn(clock, "after");
  const read = documentOpener({ clock, env: {} });
  expect(await read({ name: "a.csv", bytes: Buffer.from("a;b") }, reader)).toMatchObject({
    text: "| a | b |",
  });
  expect(timers).not.toHaveBeenCalled();

  const file = {
    name: "scan",
    bytes: pdf([{ scan: { width: 8, height: 8, data: Buffer.alloc(64) } }]),
  };
  timers.mockImplementationOnce((delay, work) => {
    queueMicrotask(() => clock.advance(PARSE_TIME_LIMIT));
    return ManualClock.prototype.after.call(clock, delay, work);
  });
  expect(await read(file, reader)).toEqual({
    kind: "refused",
    why: expect.stringContaining("in a minute"),
  });
  expect(await read(file, reader)).toMatchObject({
    needsEyes: true,
    scans: [{ type: "image/png" }],
  });
});

test("a TIFF that can't be read is refused for its true cause", async ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "reeve-ocr-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const clock = new ManualClock();
  const read = documentOpener({ clock, env: { PATH: folder } });
  const why = async (bytes) => (await read({ name: "fax", bytes }, reader)).why;
  expect(await why(tiff(501))).toContain("501 pages, and I read up to 500");
  expect(await why(tiff(2, 8))).toContain("It is damaged");
  expect(await why(tiff(2, 999))).toContain("cut off");
  expect(await why(tiff(500))).toContain("install Tesseract");

  writeFileSync(join(folder, "tesseract"), "", { mode: 0o755 });
  vi.spyOn(clock, "after").mockImplementationOnce((_delay, timeUp) => {
    timeUp();
    return () => {};
  });
  expect(await why(tiff(500))).toMatch(/^OCR couldn't finish it: it takes longer/);
});
