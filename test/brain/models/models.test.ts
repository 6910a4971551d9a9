import { describe, expect, it } from "vitest";
import { placeOf } from "../../../brain/models/place.ts";
import { entryFor, modelsFor, standIn, user } from "../../../fixtures/model-server-client.ts";

const MODELS = ["first", "second", "big:cloud", { name: "renamed", cloud: true }];

async function chain(...names) {
  const server = await standIn({ models: MODELS });
  const models = modelsFor(names.map((model) => entryFor("ollama", server, { model })));
  return { server, ...models, tried: () => server.requests.map(({ raw }) => raw.model) };
}

describe("several models", () => {
  it("moves to the next when one dies in mid-answer, and takes back its preview", async () => {
    const { server, ask, previews, health } = await chain("first", "second");
    server.answer(({ raw }) => (raw.model === "first" ? { fault: "error", text: "Ha" } : "Whole."));
    expect(await ask()).toMatchObject({ model: "second", text: "Whole." });
    expect(previews).toEqual(["Ha", "", "Whole."]);
    expect(health().map(({ state }) => state)).toEqual(["down", "up"]);
  });

  it.each(["big:cloud", "renamed"])("never moves from a local model to %s", async (hosted) => {
    const { server, ask, tried } = await chain("first", hosted, "second");
    server.answer({ status: 500 });
    expect(await ask()).toMatchObject({ fault: "server" });
    expect(tried()).toEqual(["first", "second"]);
  });

  it("stays local when the local model cannot even be found", async () => {
    const { ask, tried } = await chain("absent", "big:cloud");
    expect(await ask()).toMatchObject({ fault: "missing" });
    expect(tried()).toEqual([]);
  });

  it("moves from a hosted model to a local one", async () => {
    const { server, ask } = await chain("big:cloud", "first");
    server.answer(({ raw }) => (raw.model === "first" ? "Here." : { status: 429 }));
    expect(await ask()).toMatchObject({ model: "first" });
  });

  it("gives a local-only prompt to the model on this machine", async () => {
    const { ask, tried } = await chain("renamed", "first");
    expect(await ask({ localOnly: true })).toMatchObject({ model: "first" });
    expect(tried()).toEqual(["first"]);
  });

  it("says so when no model may see a local-only prompt", async () => {
    const { ask, tried } = await chain("big:cloud");
    const result = await ask({ localOnly: true });
    expect(result).toMatchObject({
      fault: "none",
      message: expect.stringContaining("must stay on this machine"),
    });
    expect(tried()).toEqual([]);
  });

  it("reports the failure that waiting can cure", async () => {
    const { server, ask } = await chain("absent", "first");
    server.answer({ status: 429, retryAfter: 2 });
    expect(await ask()).toMatchObject({ fault: "rate-limit", retryAfter: 2000 });
  });

  it("tries nothing once the call is cancelled", async () => {
    const { server, ask } = await chain("first", "second");
    expect(await ask({ signal: AbortSignal.abort() })).toMatchObject({ fault: "cancelled" });
    expect(server.hits).toEqual([]);
  });
});

describe("fitting", () => {
  it("does not send a refused prompt again when it cannot shrink", async () => {
    const { server, ask, health } = await chain("first");
    const result = await ask({ messages: [user("word".repeat(9000))] });
    expect(result.fault).toBe("overflow");
    expect(server.refusals).toHaveLength(1);
    expect(health()).toMatchObject([{ state: "up" }]);
  });

  it("lets an error in fitting through", async () => {
    const { ask } = await chain("first");
    const messages = () => {
      throw new Error("no prompt");
    };
    await expect(ask({ messages })).rejects.toThrow("no prompt");
  });
});

describe("a model whose thinking has no opening tag", () => {
  it("has it taken back the first time, and never shown after that", async () => {
    const { server, ask, previews } = await chain("first");
    server.answer({ stream: ["Let me see.", "</th", "ink>\n\nYes", "."] });
    expect(await ask()).toMatchObject({ text: "Yes.", thinking: "Let me see." });
    expect(previews.splice(0)).toEqual(["Let me see.", "Yes", "Yes."]);
    await ask();
    expect(previews.splice(0)).toEqual(["Yes", "Yes."]);
    server.answer({ text: "Let me see, and see", cutOff: true });
    expect(await ask()).toMatchObject({ fault: "cut-off" });
    expect(previews).toEqual([]);
  });
});

it.each([
  ["http://127.0.0.1:9", "machine"],
  ["http://localhost:9/v1", "machine"],
  ["http://[::1]:9", "machine"],
  ["http://192.168.1.20:9", "network"],
  ["http://[fd12::1]", "network"],
  ["http://study:9", "network"],
  ["http://host.docker.internal:9", "network"],
  ["https://example.com/v1", "hosted"],
  ["https://example.com./v1", "hosted"],
  ["https://localhost.example.com", "hosted"],
  ["https://127.0.0.1.example.com", "hosted"],
  ["https://203.0.113.5", "hosted"],
  ["https://[2001:db8::1]", "hosted"],
])("places %s as %s", (url, place) => {
  expect(placeOf(url)).toBe(place);
});
