import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { MAX_NOTE_LENGTH } from "../../../core/channel.ts";
import { MINUTE } from "../../../core/clock.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { png } from "../../../fixtures/png.ts";
import { telegramAdapter } from "../../../fixtures/telegram-adapter.ts";
import { uploadOf } from "../../contract/adapter.ts";
import { seeded } from "../../drills/parsers/property.ts";

const data = Buffer.from("A file that is longer than its thumbnail.");
const PHOTO = { type: "image/jpeg", data };
const REPORT = { name: "report.pdf", type: "application/pdf", data };

const picture = (size?) => uploadOf({ name: "chart.png", type: "image/png", bytes: png(size) });
const document = (name, bytes = data) => uploadOf({ name, type: "text/plain", bytes });

async function open(options?) {
  const world = await telegramAdapter(options);
  const { adapter, telegram, ana } = world;
  const group = telegram.group({ topics: [42] });
  return {
    ...world,
    group,
    inTopic: ana.in(group, 42),
    async arrival() {
      await world.start();
      return world.settled();
    },
    download: (reference, signal = new AbortController().signal) =>
      adapter.download(reference, signal),
    async deliver(markdown, files, more?) {
      for (const part of adapter.render({ markdown, files })) {
        await adapter.send({ chat: String(group.id), thread: "42" }, { part, ...more });
      }
    },
    methods: () => telegram.calls.map(({ method }) => method),
  };
}

describe("receiving", () => {
  test.each([
    [PHOTO, "photo.jpg", "image/jpeg"],
    [{ as: "document" }, "file", "application/octet-stream"],
    [{ as: "voice", type: "audio/ogg" }, "voice.ogg", "audio/ogg"],
    [{ as: "audio", name: "Säng.m4a", type: "audio/mp4" }, "Säng.m4a", "audio/mp4"],
    [{ as: "video", type: "video/mp4" }, "video.mp4", "video/mp4"],
    [{ as: "video_note" }, "video.mp4", "video/mp4"],
  ])("each kind of file arrives whole, with a name and a type (%#)", async (file, name, type) => {
    const { ana, arrival, download } = await open();
    ana.say("", { files: [{ ...file, data }] });
    const [event] = await arrival();
    expect(event).toMatchObject({ unreadable: undefined, album: undefined });
    expect(event.attachments).toMatchObject([{ name, type, size: data.length }]);
    expect(await download(event.attachments[0].reference)).toEqual(data);
  });

  test("the messages of an album share a name that the next album does not", async () => {
    const { ana, arrival } = await open();
    ana.say("Which is best?", { files: [PHOTO, PHOTO] });
    ana.say("Compare", { files: [REPORT, REPORT] });
    const events = await arrival();
    expect(events.map(({ text }) => text)).toEqual(["Which is best?", "", "", "Compare"]);
    const [first, , second] = events.map(({ album }) => album);
    expect(events.map(({ album }) => album)).toEqual([first, first, second, second]);
    expect(first).not.toBe(second);
  });

  test("a caption can call Reeve, and a reply brings the file of a person only", async () => {
    const { telegram, group, inTopic, arrival, deliver } = await open();
    const bo = telegram.user({ name: "Bo" }).in(group, 42);
    const shared = bo.say("@reeve_test_bot look", { files: [REPORT] });
    inTopic.say("@reeve_test_bot sum it up", { replyTo: shared });
    await deliver("", [picture()]);
    inTopic.say("thanks", { replyTo: inTopic.messages()[0] });
    const [look, sum, thanks] = await arrival();
    expect(look).toMatchObject({ text: "look", group: { addressed: true } });
    expect(sum.attachments).toMatchObject([{ name: REPORT.name }]);
    expect(thanks.attachments).toBeUndefined();
  });
});

describe("fetching", () => {
  async function sent() {
    const world = await open();
    world.ana.say("", { files: [REPORT] });
    const [{ attachments }] = await world.arrival();
    return { ...world, reference: attachments[0].reference };
  }

  test.each([
    ["bad-gateway", "failing"],
    ["server-error", "failing"],
    ["accept-drop", "unknown"],
  ])("a %s may pass, and shows the token nowhere", async (kind, fault) => {
    const { telegram, log, reference, download } = await sent();
    telegram.fail("download", kind);
    const error = await download(reference).catch((thrown) => thrown);
    expect(error.fault).toBe(fault);
    expect(error.cause).toBeUndefined();
    expect(JSON.stringify([reference, error.stack, log.lines])).not.toContain(telegram.token);
    expect(await download(reference)).toEqual(data);
  });

  test("a file that goes between its lookup and its download is refused", async () => {
    const { telegram, reference, download } = await sent();
    telegram.onCall(({ method }) => method === "getFile" && telegram.loseFiles());
    await expect(download(reference)).rejects.toMatchObject({ fault: "refused" });
    expect(telegram.callsTo("download")).toMatchObject([{ status: 404 }]);
  });

  test.each(["its signal", "its deadline"])("a download that hangs ends with %s", async (end) => {
    const { telegram, clock, reference, download } = await sent();
    const stop = new AbortController();
    telegram.fail("download", "hang");
    const fetching = download(reference, stop.signal);
    await expect.poll(() => telegram.callsTo("download")).toHaveLength(1);
    if (end === "its signal") stop.abort();
    else clock.advance(5 * MINUTE);
    await expect(fetching).rejects.toMatchObject({ fault: "unknown" });
  });

  test("a server that offers more than the limit is cut off", async () => {
    const server = await serve((request, response) => {
      if (request.method === "GET") response.write(Buffer.alloc(20 * 1024 * 1024 + 1));
      else response.end(JSON.stringify({ ok: true, result: { file_path: "a" } }));
    });
    onTestFinished(server.close);
    const { download } = await open(() => ({ apiUrl: server.url }));
    await expect(download("a")).rejects.toMatchObject({ fault: "refused" });
  });
});

describe("sending", () => {
  test.each([
    ["a small picture", {}, ["sendPhoto"], "photo"],
    ["an 11 MB PNG", { width: 3400, height: 3400 }, ["sendDocument"], "document"],
    ["a very tall one", { width: 100, height: 3000 }, ["sendPhoto", "sendDocument"], "document"],
  ])("%s keeps its caption, topic and bytes", async (_, size, calls, as) => {
    const { inTopic, deliver, methods } = await open();
    await deliver("**Sales** < costs", [picture(size)]);
    const [shown, ...more] = inTopic.messages();
    expect([shown.text, shown.entities[0].type, more]).toEqual(["Sales < costs", "bold", []]);
    expect(shown.files[0].as).toBe(as);
    expect(shown.files[0].data.equals(png(size))).toBe(true);
    expect(methods()).toEqual(calls);
  });

  test.each([
    ["accept-drop", "unknown"],
    ["rate-limit", "rate-limit"],
    ["server-error", "failing"],
    ["blocked", "refused"],
  ])("a photo that meets %s is not sent again as a document", async (kind, fault) => {
    const { telegram, deliver, methods } = await open();
    telegram.fail("sendPhoto", kind);
    await expect(deliver("", [picture()])).rejects.toMatchObject({ fault });
    expect(methods()).toEqual(["sendPhoto"]);
  });

  test("a refused caption goes as plain text, with its file, note and buttons", async () => {
    const { telegram, inTopic, deliver } = await open();
    const buttons = [{ label: "Undo", data: "u" }];
    telegram.fail("sendPhoto", "bad-markup");
    await deliver("**See** example.com", [picture()], { note: "Again", buttons });
    expect(inTopic.messages()).toMatchObject([
      { text: "See example.com\n\nAgain", links: [], buttons, files: [{ as: "photo" }] },
    ]);
  });

  test.each([
    ["Résumé 日本 (2).txt", "Résumé 日本 (2).txt"],
    ['a;name="b"\r\n.txt', "a_name=_b___.txt"],
  ])("a file named %j arrives as %j", async (name, seen) => {
    const { inTopic, deliver } = await open();
    await deliver("", [document(name)]);
    expect(inTopic.messages()).toMatchObject([{ text: "", files: [{ name: seen, data }] }]);
  });

  test("an empty file is named, and costs neither the text nor the other files", async () => {
    const { inTopic, deliver } = await open();
    await deliver("Done", [document("a.txt", Buffer.alloc(0)), document("b.txt")]);
    expect(inTopic.messages()).toMatchObject([
      { text: "Done" },
      { text: expect.stringContaining("a.txt is empty") },
      { files: [{ name: "b.txt" }] },
    ]);
  });

  test("text near a caption's limit arrives whole, with the longest note", async () => {
    const { inTopic, deliver } = await open();
    const files = [document("a.txt")];
    const note = "n".repeat(MAX_NOTE_LENGTH);
    const arrives = fc.asyncProperty(fc.integer({ min: 880, max: 1040 }), async (length) => {
      const before = inTopic.messages().length;
      await deliver("é".repeat(length), files, { note });
      const shown = inTopic.messages().slice(before);
      expect(shown[0].text).toBe(`${"é".repeat(length)}\n\n${note}`);
      expect(shown.flatMap((message) => message.files)).toHaveLength(1);
    });
    await fc.assert(arrives, { ...seeded(12), examples: [[902], [903]] });
  });

  test("an edit that would lose a file is refused", async () => {
    const { adapter, group } = await open();
    const place = { chat: String(group.id) };
    const id = await adapter.send(place, { part: adapter.render({ markdown: "Wait" })[0] });
    const [part] = adapter.render({ markdown: "Here", files: [picture()] });
    await expect(adapter.edit(place, id, { part })).rejects.toMatchObject({ fault: "refused" });
  });

  test("a file that a gateway finds too big does not hold up the chat", async () => {
    const server = await serve((request, response) => {
      request.resume().on("end", () => response.writeHead(413).end("<h1>Too Large</h1>"));
    });
    onTestFinished(server.close);
    const { deliver } = await open(() => ({ apiUrl: server.url }));
    await expect(deliver("", [picture()])).rejects.toMatchObject({ fault: "refused" });
  });
});
