import { expect, it } from "vitest";
import { modelsFor, showing, TIME_TOOL, user } from "../../fixtures/model-server-client.ts";
import { png } from "../../fixtures/png.ts";

export const PROVIDERS = ["ollama", "openai", "anthropic"];
export const PIECES = ["Hello", " from", " the model."];
export const CALL = { name: "get_time", arguments: { zone: "UTC" } };

/**
 * What every provider does, whatever serves it. `entry(rest)` gives a config entry for a server on
 * which `talker` says PIECES and `caller` makes CALL, both with a window of 16,384 tokens. `seer` is
 * a `talker` that takes images.
 */
export function providerContract(entry) {
  it("answers, and reports what that used", async () => {
    const result = await modelsFor([entry({ name: "main", model: "talker" })]).ask();
    expect(result).toMatchObject({ ok: true, model: "main", text: PIECES.join(""), calls: [] });
    expect(result.cutOff).toBe(false);
    expect(result.usage.input).toBeGreaterThan(0);
    expect(result.usage.output).toBeGreaterThan(0);
  });

  it("streams the answer so far", async () => {
    const { ask, previews } = modelsFor([entry({ model: "talker" })]);
    await ask();
    expect(previews).toEqual(["Hello", "Hello from", "Hello from the model."]);
  });

  it("makes a tool call, takes its result, and gives the next call another id", async () => {
    const { ask, previews } = modelsFor([entry({ model: "caller" })]);
    const first = await ask({ tools: [TIME_TOOL] });
    expect(first).toMatchObject({ ok: true, text: "", calls: [CALL] });
    const messages = [
      { role: "system", text: "Be brief." },
      user("What time is it?"),
      { role: "assistant", text: "", calls: first.calls },
      { role: "tool", callId: first.calls[0].id, name: CALL.name, text: "09:00" },
    ];
    const second = await ask({ messages, tools: [TIME_TOOL] });
    expect(second).toMatchObject({ ok: true, calls: [CALL] });
    expect(second.calls[0].id).not.toBe(first.calls[0].id);
    expect(previews).toEqual([]);
  });

  it("accepts a call to a tool that was not offered", async () => {
    const { ask, previews } = modelsFor([entry({ model: "caller" })]);
    expect(await ask()).toMatchObject({ ok: true, text: "", calls: [CALL] });
    expect(previews).toEqual([]);
  });

  it("has the model read each image", async () => {
    const { ask } = modelsFor([entry({ model: "seer" })]);
    const read = [];
    for (const files of [[], [png()], [png(), png({ shade: 7 })]]) {
      read.push((await ask(showing(...files))).usage.input);
    }
    expect(read[1]).toBeGreaterThan(read[0]);
    expect(read[2]).toBeGreaterThan(read[1]);
  });

  it("answers without an image that the server cannot read, and takes the next", async () => {
    const { ask, profiles, health } = modelsFor([entry({ model: "seer" })]);
    expect(await ask(showing(Buffer.from("not a picture")))).toMatchObject({ ok: true });
    expect(await ask(showing(png()))).toMatchObject({ ok: true });
    expect(profiles.map(({ vision }) => vision)).toEqual([true, false, true]);
    expect(health()).toMatchObject([{ state: "up" }]);
  });

  it("names a model that the server does not have", async () => {
    const { ask, health } = modelsFor([entry({ model: "absent" })]);
    const result = await ask();
    expect(result).toMatchObject({ ok: false, fault: "missing" });
    expect(result.message).toContain("`absent`");
    expect(health()).toMatchObject([{ state: "down", detail: result.message }]);
  });

  it("sees in a check that the model is there", async () => {
    const { check, health } = modelsFor([entry({ model: "talker:latest" })]);
    expect(health()).toMatchObject([{ state: "untried" }]);
    await check();
    expect(health()).toMatchObject([{ model: "talker:latest", state: "up", detail: "" }]);
  });
}

/** `textOf(tokens)` gives text of about that many of the server's tokens. */
export function windowContract(entry, textOf) {
  const history = (tokens) => [
    user(textOf(tokens)),
    { role: "assistant", text: "Noted.", calls: [] },
    user("And?"),
  ];

  it("has the model read all of a prompt longer than Ollama's default window", async () => {
    const result = await modelsFor([entry({ model: "talker" })]).ask({ messages: history(4500) });
    expect(result.usage.input).toBeGreaterThan(4500);
  });

  it("reports a prompt that cannot fit, instead of losing its start", async () => {
    const { ask } = modelsFor([entry({ model: "talker", context: 2048 })]);
    expect(await ask({ messages: history(17_000) })).toMatchObject({ fault: "overflow" });
  });

  it("fits the prompt again after an overflow", async () => {
    const { ask, profiles } = modelsFor([entry({ model: "talker", context: 2048 })]);
    const messages = () => history(profiles.length === 1 ? 17_000 : 100);
    const result = await ask({ messages });
    expect(result).toMatchObject({ ok: true, prompt: { messages: history(100) } });
    expect(profiles[1].room).toBeLessThan(profiles[0].room);
  });
}
