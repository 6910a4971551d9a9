import { PassThrough } from "node:stream";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { MINUTE, SECOND } from "../../core/clock.ts";
import { Problem } from "../../core/problem.ts";
import { serve } from "../../fixtures/loopback.ts";
import {
  entryFor,
  modelsFor,
  standIn,
  TIME_TOOL,
  user,
} from "../../fixtures/model-server-client.ts";
import { CALL, PIECES, PROVIDERS, providerContract, windowContract } from "./provider-suite.ts";

const never = () => new Promise(() => {});

describe.each(PROVIDERS)("the %s provider, against the stand-in", (provider) => {
  let server;
  const entry = (rest) => entryFor(provider, server, { model: "talker", ...rest });

  beforeEach(async () => {
    const models = ["talker:latest", "caller:latest"].map((name) => ({ name, context: 16_384 }));
    const seer = { name: "seer:latest", capabilities: ["completion", "tools", "vision"] };
    server = await standIn({ models: [...models, seer] });
    server.answer(({ raw }) => (raw.model === "caller" ? { calls: [CALL] } : { stream: PIECES }));
  });

  providerContract(entry);
  windowContract(entry, (tokens) => "word".repeat(tokens));

  it("costs one request a call, on one connection, once the model is known", async () => {
    const { ask } = modelsFor([entry()]);
    await ask();
    server.hits.length = 0;
    for (let turn = 0; turn < 5; turn++) await ask();
    expect(server.requests.map(({ api }) => api)).toEqual(Array(6).fill(provider));
    expect(server.hits).toHaveLength(5);
    expect(new Set(server.hits.map(({ socket }) => socket)).size).toBeLessThan(3);
  });

  it("keeps parallel calls apart, with ids of their own where the server gives none", async () => {
    const zones = ["Asia/Tokyo", "Europe/Oslo", "America/Lima", "UTC"];
    const ids = [null, null, "same", "same"];
    const calls = zones.map((zone, at) => ({ ...CALL, id: ids[at], arguments: { zone } }));
    server.answer({ calls });
    const { ask } = modelsFor([entry()]);
    const first = await ask();
    expect(first.calls.map((call) => call.arguments.zone)).toEqual(zones);
    const results = first.calls.map(({ id, name }) => ({
      role: "tool",
      callId: id,
      name,
      text: "",
    }));
    const asked = { role: "assistant", text: "", calls: first.calls };
    const second = await ask({ messages: [user("Times?"), asked, ...results] });
    expect(new Set([...first.calls, ...second.calls].map(({ id }) => id)).size).toBe(8);
  });

  it("repairs nearly valid arguments, but not those that were cut off", async () => {
    const { ask } = modelsFor([entry()]);
    const calls = [{ name: "get_time", arguments: "{zone: 'Europe/Os" }];
    server.answer({ calls });
    expect((await ask()).calls[0].arguments).toEqual({ zone: "Europe/Os" });
    server.answer({ calls, cutOff: true });
    expect(await ask()).toMatchObject({ cutOff: true, calls });
  });

  it("sends a history with unreadable arguments in a form that the server takes", async () => {
    const messages = [
      user("Time?"),
      { role: "assistant", text: "", calls: [{ id: "a", name: "get_time", arguments: '{"zo' }] },
      { role: "tool", callId: "a", name: "get_time", text: "Those arguments were cut off." },
    ];
    expect(await modelsFor([entry()]).ask({ messages })).toMatchObject({ ok: true });
  });

  it("keeps thinking out of the text, and does without usage", async () => {
    server.answer({ thinking: "They greet me.", text: "Hello.", usage: false });
    const { ask, previews } = modelsFor([entry()]);
    const result = await ask();
    expect(result).toMatchObject({ text: "Hello.", thinking: "They greet me." });
    expect(result).not.toHaveProperty("usage");
    expect(previews).toEqual(["Hello."]);
  });

  it("masks secrets in every part of the prompt, and in what the server says", async () => {
    const secret = 'hun"ter2';
    const { ask, log } = modelsFor([entry()], { mask: (text) => text.replaceAll(secret, "[x]") });
    const call = { id: "a", name: "get_time", arguments: { deep: [{ [secret]: secret }] } };
    const messages = [
      { role: "system", text: secret },
      user(secret),
      { role: "assistant", text: secret, thinking: secret, calls: [call] },
      { role: "tool", callId: "a", name: "get_time", text: secret },
    ];
    server.answer({ status: 400, message: `${"long ".repeat(59)}${secret}` });
    const result = await ask({ messages, tools: [{ ...TIME_TOOL, description: secret }] });
    expect(server.requests[0].messages[2].calls[0].arguments).toEqual({ deep: [{ "[x]": "[x]" }] });
    expect(JSON.stringify([server.requests[0].raw, result, log.lines])).not.toContain("hun");
  });

  it("resolves the key at each use", async () => {
    server = await standIn({ models: ["talker"], key: "right" });
    const resolve = vi.fn(() => "wrong");
    const { ask } = modelsFor([entry({ key: "secret:cloud" })], { resolve });
    expect(await ask()).toMatchObject({ fault: "auth" });
    resolve.mockReturnValue("right\n");
    expect(await ask()).toMatchObject({ ok: true });
    resolve.mockReturnValue("ri\nght");
    expect((await ask()).message).toContain("The key in `secret:cloud` is empty or has characters");
    resolve.mockImplementation(() => {
      throw new Problem("There is no secret named cloud.");
    });
    expect(await ask()).toMatchObject({
      fault: "auth",
      message: "There is no secret named cloud.",
    });
  });

  it.each([
    [{ status: 500 }, { fault: "server" }],
    [{ status: 504, message: "upstream timed out" }, { fault: "server" }],
    [
      { status: 429, retryAfter: 7 },
      { fault: "rate-limit", retryAfter: 7000 },
    ],
    [{ status: 429, message: "insufficient_quota" }, { fault: "auth" }],
    [{ status: 400 }, { fault: "rejected" }],
    [{ status: 307 }, { fault: "rejected" }],
    [{ fault: "malformed", text: "Half" }, { fault: "server" }],
    [{ fault: "dropped", text: "Half" }, { fault: "server" }],
    [{ fault: "unfinished", text: "Half" }, { fault: "server" }],
    [{ fault: "error", text: "Half" }, { fault: "server" }],
    [{ stream: [7] }, { fault: "server" }],
    [{ text: " \n", thinking: "Hm." }, { fault: "empty" }],
  ])("logs %j, returns %j without retrying, and answers the next call", async (reply, failure) => {
    const { ask, log, previews, health, clock } = modelsFor([entry()]);
    server.answer(reply);
    expect(await ask()).toMatchObject({ ok: false, ...failure });
    expect(server.requests).toHaveLength(1);
    expect(log.lines).toMatchObject([{ level: "warn" }]);
    expect(previews.at(-1) ?? "").toBe("");
    if ("retryAfter" in failure) clock.advance(failure.retryAfter);
    server.answer("Back.");
    expect(await ask()).toMatchObject({ text: "Back." });
    expect(health()).toMatchObject([{ state: "up", detail: "" }]);
  });

  it("says where a server is not answering, and answers once it is back", async () => {
    const { ask } = modelsFor([entry()]);
    await server.close();
    const result = await ask();
    expect(result.fault).toBe("offline");
    expect(result.message).toContain(`isn't answering at ${server.host}. `);
    await standIn({ port: server.port, models: ["talker"] });
    expect(await ask()).toMatchObject({ ok: true });
  });

  it("waits ten minutes for a cold local model, and then hangs up", async () => {
    const { ask, clock } = modelsFor([entry()]);
    server.answer(() => {
      clock.advance(9 * MINUTE);
      return "Awake.";
    });
    expect(await ask()).toMatchObject({ text: "Awake." });
    server.answer(() => {
      clock.advance(10 * MINUTE);
      return never();
    });
    expect(await ask()).toMatchObject({ fault: "timeout" });
    await expect.poll(() => server.requests[1].abandoned).toBe(true);
  });

  it("times silence, not the whole answer", async () => {
    const { ask, clock, previews } = modelsFor([entry({ timeout: 30 })]);
    const stream = new PassThrough({ objectMode: true });
    server.answer({ stream });
    const result = ask();
    for (const [at, piece] of PIECES.entries()) {
      stream.write(piece);
      await expect.poll(() => previews.length).toBe(at + 1);
      clock.advance(29 * SECOND);
    }
    clock.advance(SECOND);
    expect(await result).toMatchObject({ fault: "timeout" });
  });

  it("cancels one call and leaves the other running", async () => {
    const { ask, previews, log } = modelsFor([entry()]);
    const streams = [new PassThrough({ objectMode: true }), new PassThrough({ objectMode: true })];
    server.answer(({ messages }) => ({ stream: streams[messages[0].content] }));
    const stop = new AbortController();
    const stopped = ask({ messages: [user("0")], signal: stop.signal });
    const other = ask({ messages: [user("1")] });
    streams[0].write("Zero");
    streams[1].write("One");
    await expect.poll(() => previews.toSorted()).toEqual(["One", "Zero"]);
    stop.abort();
    expect(await stopped).toMatchObject({ fault: "cancelled" });
    await expect.poll(() => server.requests.filter((each) => each.abandoned)).toHaveLength(1);
    streams[1].end(" more");
    expect(await other).toMatchObject({ text: "One more" });
    expect(log.lines).toEqual([]);
  });

  it("ends a check after two seconds when the server hangs", async () => {
    server = await serve(() => models.clock.advance(2 * SECOND));
    const models = modelsFor([entry()]);
    await models.check();
    await server.close();
    expect(models.health()).toMatchObject([{ state: "down" }]);
  });
});
