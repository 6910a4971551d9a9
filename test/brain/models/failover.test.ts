import { describe, expect, it, onTestFinished } from "vitest";
import { endsInLoop } from "../../../brain/models/looping.ts";
import { refuseSubstitute } from "../../../brain/models/model-names.ts";
import { PROVIDERS } from "../../../brain/models/providers.ts";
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
      if (request.method !== "POST") return void response.writeHead(404).end();
      const choices = [{ delta: { content: "Hi." }, finish_reason: "stop" }];
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(`data: ${JSON.stringify({ model: "loaded", choices })}\n\n`);
    });
    onTestFinished(server.close);
    const ask = (alias) => modelsFor([entryFor("openai", server, { alias })]).ask();
    expect((await ask(false)).message).toContain("answered as `loaded`");
    expect(await ask(true)).toMatchObject({ text: "Hi." });
  });

  it("knows a model under the names that servers give it", () => {
    const same = ["big-4-2031-08-06", "maker/Big-4:free", "big-4:latest", "/models/big_4.gguf"];
    for (const name of same) expect(() => refuseSubstitute("big-4", name)).not.toThrow();
    for (const name of ["big-4-mini", "big-4:8b", "big-5"])
      expect(() => refuseSubstitute("big-4", name)).toThrow();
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

  it("takes neither a long answer nor a table for a loop", () => {
    const rows = Array.from({ length: 300 }, (_, row) => `| ${row} | none | none | none |\n`);
    expect(endsInLoop(rows.join(""), 2000)).toBe(false);
    expect(endsInLoop(`Well. ${rows.slice(0, 9).join("").repeat(12)}`, 2000)).toBe(true);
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
    expect([await triedIn(299), await triedIn(1)]).toEqual(["first second", "second"]);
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

  it("are withdrawn for an hour from a model that keeps garbling its calls", async () => {
    const { ask, server, profiles, clock } = await chain(["plain"]);
    server.answer(({ messages }) =>
      messages[0].role === "system" ? '{"tool": time?' : "I can't.",
    );
    expect(await ask({ tools })).toMatchObject({ text: "I can't." });
    clock.advance(HOUR);
    server.answer(CALL);
    await ask({ tools });
    expect(profiles.map((profile) => profile.tools)).toEqual([true, true, true, false, true]);
  });
});
