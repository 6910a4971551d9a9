import { describe, expect, it } from "vitest";
import { DEFAULT_MODEL, SMALL_MODEL } from "../../../brain/models/defaults.ts";
import { byPreference } from "../../../brain/models/ollama/catalogue.ts";
import { ollamaUrl } from "../../../brain/models/ollama/entry.ts";
import { MINUTE } from "../../../core/clock.ts";
import { entryFor, modelsFor, standIn, TIME_TOOL } from "../../../fixtures/model-server-client.ts";

const GIB = 2 ** 30;

async function sentTo(model, rest) {
  const server = await standIn({ models: [{ name: "one", ...model }] });
  const models = modelsFor([entryFor("ollama", server, { model: "one", ...rest })]);
  expect(await models.ask({ tools: [TIME_TOOL] })).toMatchObject({ ok: true });
  return { ...server.requests[0].raw, profile: models.profiles[0], health: models.health()[0] };
}

describe("a request to Ollama", () => {
  it("sets the window, and forbids cutting", async () => {
    const sent = await sentTo({});
    expect(sent).toMatchObject({ options: { num_ctx: 8192 }, truncate: false, shift: false });
    expect(sent).not.toHaveProperty("think");
  });

  it("never asks for a longer window than the model has", async () => {
    const sent = await sentTo({ context: 4096 }, { context: 131_072 });
    expect(sent).toMatchObject({ options: { num_ctx: 4096 }, profile: { room: 3072 } });
  });

  it("turns thinking off, or down where it cannot be turned off", async () => {
    const capabilities = ["completion", "tools", "thinking", "vision"];
    expect(await sentTo({ capabilities })).toMatchObject({
      think: false,
      profile: { vision: true },
    });
    expect(await sentTo({ capabilities, family: "gptoss" })).toMatchObject({ think: "low" });
  });

  it("offers tools in the prompt to a model that has none", async () => {
    const sent = await sentTo({ capabilities: ["completion"] });
    expect(sent).toMatchObject({ tools: [], profile: { tools: true } });
    expect(sent.messages[0].content).toContain('"name":"get_time"');
  });

  it("says how to start a server that is down, or to get a missing model", async () => {
    const server = await standIn();
    const { ask } = modelsFor([entryFor("ollama", server, { model: "other" })]);
    expect((await ask()).message).toContain("`ollama pull other`");
    await server.close();
    expect((await ask()).message).toBe(
      `Ollama isn't answering at ${server.host}. Start it with \`ollama serve\`.`,
    );
  });
});

describe("with no model configured", () => {
  const discover = ({ host }) => modelsFor([], { env: { OLLAMA_HOST: host } });
  const unusable = [
    { name: "embedder", capabilities: ["embedding"] },
    { name: "talker", capabilities: ["completion"] },
    { name: "relayed", cloud: true },
    "big:120b-cloud",
  ];

  it("chooses a local model that can use tools", async () => {
    const server = await standIn({ models: [...unusable, "able"] });
    const { check, health } = discover(server);
    await check();
    expect(health()).toEqual([{ name: "able", model: "able", state: "up", detail: "" }]);
    expect(server.requests).toEqual([]);
  });

  it("says how to get Ollama and a model, and needs no restart after either", async () => {
    const gone = await standIn();
    await gone.close();
    const { ask, check, health } = discover(gone);
    await check();
    expect(health()).toMatchObject([{ state: "down" }]);
    expect(health()[0].detail).toMatch(/ollama serve.*ollama pull qwen3\.5:9b.*qwen3\.5:4b/);

    const server = await standIn({ port: gone.port, models: unusable });
    const result = await ask();
    expect(result.fault).toBe("none");
    expect(result.message).toMatch(/ollama pull qwen3\.5:9b.*qwen3\.5:4b/);

    server.models.push("able");
    expect(await ask()).toMatchObject({ ok: true, model: "able" });
  });

  it("takes up a default model once it is pulled, without polling", async () => {
    const server = await standIn({ models: ["able"] });
    const { ask, clock } = discover(server);
    await ask();
    server.models.push(SMALL_MODEL);
    server.hits.length = 0;
    clock.advance(60 * MINUTE);
    expect(await ask()).toMatchObject({ model: SMALL_MODEL });
    expect(server.hits.map(({ path }) => path)).toEqual(["/api/tags", "/api/show", "/api/chat"]);
  });

  it("chooses for an entry that names only the server", async () => {
    const server = await standIn({ models: ["able"] });
    const { ask } = modelsFor([{ name: "home", provider: "ollama", url: server.url }]);
    expect(await ask()).toMatchObject({ ok: true, model: "home" });
    expect(server.requests[0].raw.model).toBe("able");
  });

  it("prefers the default that suits the machine, then what fits in its memory", () => {
    const sizes = { huge: 70, fair: 4, [SMALL_MODEL]: 3, [DEFAULT_MODEL]: 6 };
    const models = Object.entries(sizes).map(([name, size]) => ({ name, size: size * GIB }));
    const order = (memory) => byPreference(models, memory * GIB).map(({ name }) => name);
    expect(order(32)).toEqual([DEFAULT_MODEL, SMALL_MODEL, "fair", "huge"]);
    expect(order(8)).toEqual([SMALL_MODEL, DEFAULT_MODEL, "fair", "huge"]);
  });
});

describe("OLLAMA_HOST", () => {
  it.each([
    [undefined, "http://127.0.0.1:11434"],
    ["", "http://127.0.0.1:11434"],
    ["0.0.0.0", "http://127.0.0.1:11434"],
    [":8080", "http://127.0.0.1:8080"],
    [' "0.0.0.0:8080" ', "http://127.0.0.1:8080"],
    ["::", "http://[::1]:11434"],
    ["[::1]:8080", "http://[::1]:8080"],
    ["study", "http://study:11434"],
    ["study:80", "http://study"],
    ["https://example.com/ollama/", "https://example.com/ollama"],
    ["http://study:8080/v1", "http://study:8080"],
    ["http://api", "http://api"],
  ])("reads %j as %s", (setting, url) => {
    expect(ollamaUrl(setting)).toBe(url);
  });

  it.each(["two words", "study:port", "ftp://study"])("refuses %j with the fix", (setting) => {
    expect(() => ollamaUrl(setting)).toThrow(/OLLAMA_HOST is not an address\. Set it like/);
  });
});
