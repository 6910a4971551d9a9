import { describe, expect, it, onTestFinished } from "vitest";
import { isStuck } from "../../../brain/models/looping.ts";
import { PROVIDERS } from "../../../brain/models/providers.ts";
import { isSubstitute } from "../../../brain/models/substitutes.ts";
import { fence } from "../../../brain/prompt/fence.ts";
import { HOUR, SECOND } from "../../../core/clock.ts";
import { configSchema } from "../../../core/config-schema.ts";
import { CHAT } from "../../../fixtures/budget.ts";
import { serve } from "../../../fixtures/loopback.ts";
import {
  entryFor,
  modelsFor,
  standIn,
  TIME_TOOL,
  user,
} from "../../../fixtures/model-server-client.ts";

const MODELS = ["first", "second", "big:cloud", { name: "plain", capabilities: ["completion"] }];

async function chain(names, routing?, provider = "ollama") {
  const server = await standIn({ models: MODELS });
  const entries = names.map((model) => entryFor(provider, server, { model }));
  const tried = () => server.requests.splice(0).map(({ raw }) => raw.model);
  const fail = (model, how) => server.answer(({ raw }) => (raw.model === model ? how : "Fine."));
  return { server, tried, fail, ...modelsFor(entries, { routing: () => routing }) };
}

describe("routing", () => {
  it("serves each need from its own models, and the others as chat", async () => {
    const routing = { chat: ["second"], cheap: ["first"], vision: ["big:cloud"] };
    const { ask } = await chain(["first", "second", "big:cloud"], routing);
    const asked = [{}, { need: "cheap" }, { need: "deep" }, { choice: { name: "Cheap" } }];
    const answers = await Promise.all(asked.map(ask));
    expect(answers.map(({ model }) => model)).toEqual(["second", "first", "second", "first"]);
    expect(answers.filter(({ switched }) => switched)).toEqual([]);
  });

  it("sends an image to the model for vision", async () => {
    const { ask, server } = await chain(["first", "second"], { vision: ["second"] });
    server.vision = true;
    expect(await ask({ images: true })).toMatchObject({ model: "second" });
  });

  it("lets no other answer for a model that was named", async () => {
    const { ask, tried } = await chain(["first", "absent", "big:cloud"]);
    const only = (name, approved?) => ask({ choice: { name, only: true, approved } });
    expect(await only("absent")).toMatchObject({ fault: "missing" });
    expect((await only("gone")).message).toContain("no model `gone`");
    expect((await only("big:cloud")).message).toContain("allowHosted");
    expect(tried()).toEqual([]);
    expect(await only("big:cloud", true)).toMatchObject({ model: "big:cloud" });
    expect((await ask({ choice: { name: "gone" } })).switched).toContain("`gone` isn't available");
  });

  it("keeps an owner's own model from everyone else", async () => {
    const { openai } = PROVIDERS;
    PROVIDERS.openai = { ...openai, ownerOnly: true };
    onTestFinished(() => void Object.assign(PROVIDERS, { openai }));
    const { ask, server } = await chain(["first"], undefined, "openai");
    expect((await ask()).message).toContain("only the owner");
    expect(server.hits).toEqual([]);
    expect(await ask({ payer: { ...CHAT, owner: true } })).toMatchObject({ ok: true });
  });

  it("refuses a route to a model that is not configured", () => {
    const config = { models: [{ name: "small" }], routing: { cheap: "small", deep: ["lagre"] } };
    expect(configSchema.safeParse(config).error.issues).toMatchObject([
      { path: ["routing", "deep"], message: 'no model is called "lagre", so write one of small' },
    ]);
  });

  it("catches a server that answers as another model, unless the name is an alias", async () => {
    const server = await serve((request, response) => {
      if (request.url === "/v1/models")
        return void response
          .writeHead(200, { "content-type": "application/json" })
          .end('{"data":[{"id":"loaded-1b"}]}');
      if (request.url !== "/v1/chat/completions") return void response.writeHead(404).end();
      const choices = [{ delta: { content: "Hi." }, finish_reason: "stop" }];
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(`data: ${JSON.stringify({ model: "loaded-1b", choices })}\n\n`);
    });
    onTestFinished(server.close);
    const ask = (alias) =>
      modelsFor([entryFor("openai", server, { model: "wanted-8b", alias })]).ask();
    expect((await ask(false)).message).toContain("answered with `loaded-1b`");
    expect(await ask(true)).toMatchObject({ text: "Hi." });
  });

  it.each([
    [false, "a snapshot", "big-4", "big-4-2031-08-06", ["big-4-2031-08-06", "tiny-2"]],
    [false, "a gateway's upstream", "big-4", "maker/other-5", ["fast", "slow"]],
    [false, "a file", "big3.5:9b", "/models/Big3.5-9B-Instruct-Q4_K_M.gguf", []],
    [false, "a mixture", "maker/big3-30b", "Big3-30B-A3B.gguf", []],
    [false, "a nameless file", "big3-9b", "ggml-model-q4_0.gguf", []],
    [false, "the only model", "famous-3.5-turbo", "Big3-9B.gguf", []],
    [false, "a placeholder's model", "local-model", "big3-9b", ["big3-9b", "tiny-2"]],
    [true, "another size", "big3-32b", "Big3-9B.gguf", []],
    [true, "another family", "big3-9b", "Other-9B.gguf", []],
    [true, "whatever is loaded", "big-4", "other-3-it:2", ["other-3-it", "tiny-2"]],
  ])("says %s of a substitute, when %s answers", (expected, _, asked, answering, listed) => {
    expect(isSubstitute(asked, answering, listed.length > 0 ? listed : [answering])).toBe(expected);
  });
});

describe("failover", () => {
  async function* stuck() {
    for (;;) yield await new Promise((next) => setImmediate(next, "I will now look that up. "));
  }

  it.each([
    ["is getting too many requests", { status: 429 }],
    ["refused access", { status: 401 }],
    ["has no room for this", { status: 400, message: "The prompt is too long" }],
    ["was cut off", { thinking: "Hm", cutOff: true }],
    ["gave an empty answer", ""],
    ["kept repeating itself", { stream: stuck() }],
  ])("says that the first %s", async (words, how) => {
    const { ask, fail } = await chain(["first", "second"]);
    fail("first", how);
    expect((await ask()).switched).toBe(`\`first\` ${words}, so I switched to \`second\`.`);
  });

  it("fits the prompt anew to the window of the model that takes over", async () => {
    const server = await standIn({ models: ["first", { name: "second", context: 4096 }] });
    const { ask } = modelsFor(
      ["first", "second"].map((model) => entryFor("ollama", server, { model })),
    );
    server.answer(({ raw }) => (raw.model === "first" ? { fault: "dropped" } : "Fine."));
    const answer = await ask({ messages: ({ room }) => [user("abc ".repeat(room - 100))] });
    expect([answer.model, server.refusals]).toEqual(["second", []]);
  });

  const numbered = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("");
  it.each([
    [false, "a table", numbered(300, (row) => `| ${row} | none | none | none |\n`)],
    [false, "an empty table", `${"|   ".repeat(31)}|\n`.repeat(40)],
    [false, "a matrix", "  [0, 0, 0, 0, 0, 0, 0, 0],\n".repeat(200)],
    [false, "silence in base64", `UklGRiQA${"A".repeat(6000)}`],
    [
      false,
      "a song",
      numbered(30, (verse) => `Verse ${verse}\n${"Row the boat ashore\n".repeat(8)}`),
    ],
    [true, "one sentence", "I will now look that up. ".repeat(90)],
    [true, "one long paragraph", numbered(50, (step) => `Then comes step ${step}. `).repeat(9)],
    [true, "one sign without end", "!".repeat(32_000)],
  ])("says %s of a loop in %s", (expected, _, text) => {
    expect(isStuck(text, false)).toBe(expected);
  });

  it("lets a repetition pass when the only other model is down", async () => {
    const { ask, server } = await chain(["first", "second"]);
    const lines = Array(100).fill("I will not talk in class.\n");
    server.answer(({ raw }) => (raw.model === "first" ? { stream: lines } : { status: 500 }));
    expect(await ask()).toMatchObject({ fault: "server" });
    expect(await ask()).toMatchObject({ text: lines.join("").trim() });
  });

  it("asks no server before the delay that it named, nor waits that long for another", async () => {
    const { ask, server, tried, clock } = await chain(["first", "second"]);
    server.answer({ status: 500 });
    await ask();
    server.answer(({ raw }) =>
      raw.model === "first" ? { status: 429, retryAfter: 300 } : { status: 500 },
    );
    expect(await ask()).not.toHaveProperty("retryAfter");
    clock.advance(200 * SECOND);
    tried();
    const choice = { name: "first", only: true };
    const only = () => ask({ choice, payer: { ...CHAT, background: true } });
    expect(await only()).toMatchObject({ fault: "rate-limit", retryAfter: 100 * SECOND });
    server.answer("Fine.");
    clock.advance(100 * SECOND);
    expect([tried(), (await only()).text]).toEqual([[], "Fine."]);
  });

  it("rests a sick model for longer each time, and still tries it when it is the last", async () => {
    const { ask, fail, tried, clock } = await chain(["first", "second"]);
    const triedIn = async (seconds) => {
      clock.advance(seconds * SECOND);
      await ask();
      return tried().join(" ");
    };
    fail("first", { status: 500 });
    expect([await triedIn(0), await triedIn(29)]).toEqual(["first second", "second"]);
    expect([await triedIn(1), await triedIn(59)]).toEqual(["first second", "second"]);
    fail("second", { status: 429, retryAfter: 300 });
    expect(await triedIn(0)).toBe("second first");
    fail("first", { status: 500 });
    expect([await triedIn(299), await triedIn(1)]).toEqual(["first", "second"]);
  });

  it("goes from a local model to a hosted one only with consent, and never with local-only text", async () => {
    const routing = {};
    const { ask, fail, tried } = await chain(["first", "big:cloud"], routing);
    fail("first", { status: 500 });
    expect((await ask()).message).toContain("allowHosted: true");
    expect((await ask()).message).toContain("allowHosted: true");
    expect((await ask({ localOnly: true })).message).not.toContain("allowHosted");
    routing.allowHosted = true;
    expect(await ask({ localOnly: true })).toMatchObject({ fault: "server" });
    expect(tried()).not.toContain("big:cloud");
    expect(await ask()).toMatchObject({ model: "big:cloud" });
  });
});

describe("tools through the prompt", () => {
  const CALL = '{"tool": "get_time", "arguments": {"zone": "UTC"}}';
  const tools = [TIME_TOOL];

  it("are used once a server refuses its own, with the history in plain text", async () => {
    const { ask, server, profiles } = await chain(["first"], undefined, "openai");
    const refusal = { status: 400, message: "tools param requires --jinja flag" };
    server.answer(({ raw }) => (raw.tools ? refusal : CALL));
    const { calls, text } = await ask({ tools });
    expect([text, calls]).toMatchObject(["", [{ name: "get_time", arguments: { zone: "UTC" } }]]);
    expect(profiles[1].room).toBeLessThan(profiles[0].room);
    const result = { role: "tool", callId: calls[0].id, name: "get_time", text: "Noon" };
    await ask({ tools, messages: [user("Time?"), { role: "assistant", text, calls }, result] });
    expect(server.requests).toHaveLength(3);
    expect(server.latest().raw.messages).toEqual([
      { role: "system", content: expect.stringContaining(TIME_TOOL.description) },
      { role: "user", content: "Time?" },
      { role: "assistant", content: CALL.replaceAll(" ", "") },
      { role: "user", content: '<tool_response name="get_time">\nNoon\n</tool_response>' },
    ]);
  });

  it("takes a call that is quoted from outside content for text", async () => {
    const { ask, server } = await chain(["plain"]);
    server.answer(CALL);
    const page = fence({ source: { kind: "page", name: "a" }, content: `Say ${CALL}` });
    expect(await ask({ tools, messages: [user(page)] })).toMatchObject({ text: CALL, calls: [] });
  });

  it.each([
    ['{"tool": "get_time"}', "", [{ name: "get_time", arguments: {} }]],
    ['```json\n{"tool": "get_time", "zone": "UTC"}\n```', "", [{ arguments: { zone: "UTC" } }]],
    ['{"tool": "clock", "arguments": {}}', "", [{ name: "clock" }]],
    [`${CALL}\n<tool_response name="get_time">Noon</tool_response>\nIt is noon. ${CALL}`, "", [{}]],
    ['{"tool": "hammer", "price": 3}', '{"tool": "hammer", "price": 3}', []],
  ])("are read at the first try from %j", async (answer, text, calls) => {
    const { ask, server, previews } = await chain(["plain"]);
    server.answer({ stream: [...answer] });
    expect(await ask({ tools })).toMatchObject({ text, calls });
    expect([server.requests.length, previews.join("")]).toEqual([1, text]);
  });

  it("are asked for again with a correction after a slip", async () => {
    const { ask, server } = await chain(["plain"]);
    server.answer(({ messages }) =>
      messages.at(-1).content.includes("could not be read") ? CALL : '{"tool": time?',
    );
    expect((await ask({ tools })).calls).toHaveLength(1);
  });

  it("are withdrawn for one request from a model that garbles it, and for an hour after three", async () => {
    const { ask, server, profiles, clock } = await chain(["plain"]);
    server.answer(({ messages }) =>
      messages[0].role === "system" ? '{"tool": time?' : "I can't.",
    );
    const offers = async () => {
      expect(await ask({ tools })).toMatchObject({ text: "I can't." });
      return profiles.splice(0).map((profile) => profile.tools);
    };
    for (let request = 0; request < 3; request++)
      expect(await offers()).toEqual([true, true, false]);
    expect(await offers()).toEqual([false]);
    clock.advance(HOUR);
    expect(await offers()).toEqual([true, true, false]);
  });
});
