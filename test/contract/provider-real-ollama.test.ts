import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { specOf, withEveryTool } from "../../fixtures/every-tool.ts";
import { entryFor, modelsFor, user } from "../../fixtures/model-server-client.ts";
import { startOllama } from "../../fixtures/ollama.ts";
import { findProgram } from "../../fixtures/programs.ts";
import { openIndex } from "../memory/search/shelf.ts";
import { CALL, PIECES, PROVIDERS, providerContract, windowContract } from "./provider-suite.ts";

const program = findProgram("ollama");

describe.skipIf(!program)("a real Ollama server", () => {
  let ollama;
  beforeAll(async () => {
    ollama = await startOllama(program);
    await ollama.addModel("seer", PIECES, { vision: true });
    await ollama.addModel("talker", PIECES);
    await ollama.addModel("embedder", PIECES, { pooled: true });
    await ollama.addModel("caller", ["<tool_call>", `\n${JSON.stringify(CALL)}`, "\n</tool_call>"]);
  });
  afterAll(() => ollama?.close());

  describe.each(PROVIDERS)("configured as %s", (provider) => {
    const entry = (rest) => entryFor(provider, ollama, rest);
    providerContract(entry);
    windowContract(entry, (tokens) => "x".repeat(tokens));

    it("loads the model with the configured window, capped by the model's own", async () => {
      const { ask, profiles } = modelsFor([entry({ model: "talker", context: 131_072 })]);
      await ask();
      expect(await ollama.windowOf("talker")).toBe(16_384);
      expect(profiles[0].room).toBe(12_288);
    });
  });

  describe.each([
    ["openai", "/v1/chat/completions"],
    ["anthropic", "/v1/messages"],
  ])("through the %s client, behind a proxy that shows only /v1", (provider, path) => {
    const entry = (rest) => entryFor(provider, { url: ollama.proxyUrl }, rest);
    providerContract(entry);

    it(`speaks to ${path}, where a long prompt loses its start without a word`, async () => {
      const messages = [user("x".repeat(4500)), { role: "assistant", text: "Noted.", calls: [] }];
      const { ask } = modelsFor([entry({ model: "talker" })]);
      const { usage } = await ask({ messages: [...messages, user("And?")] });
      expect(ollama.proxied.at(-1)).toBe(path);
      expect(usage.input).toBeLessThan(4500);
    });
  });

  it("takes every built-in tool, in each of its three protocols", async () => {
    const tools = (await withEveryTool()).tools.map(specOf);
    for (const provider of PROVIDERS) {
      const url = provider === "ollama" ? ollama.url : ollama.proxyUrl;
      const { ask } = modelsFor([entryFor(provider, { url }, { model: "talker" })]);
      expect(await ask({ tools })).toMatchObject({ ok: true, text: PIECES.join("") });
    }
  });

  it("makes embeddings, through its own API and the compatible one", async () => {
    const entries = { ollama: ollama.url, openai: `${ollama.proxyUrl}/v1` };
    for (const [provider, url] of Object.entries(entries)) {
      const { put, find, index } = openIndex({ embeddings: { provider, url, model: "embedder" } });
      put("Our puppy is called Biscuit");
      await expect.poll(() => index.health()).toMatch(/with `embedder`\.$/);
      // To this model, all texts are alike.
      expect(await find("dog")).toEqual(["Our puppy is called Biscuit"]);
    }
  });

  it("is found through OLLAMA_HOST, with a model that can use tools", async () => {
    const { ask, profiles } = modelsFor([], { env: { OLLAMA_HOST: ollama.host } });
    const result = await ask();
    expect(["seer:latest", "talker:latest", "caller:latest"]).toContain(result.model);
    expect(profiles).toEqual([{ room: 6144, tools: true, vision: result.model === "seer:latest" }]);
  });
});
