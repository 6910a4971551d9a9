import { afterEach, expect, it, vi } from "vitest";
import { costOf } from "../../../brain/budget/ledger.ts";
import { MINUTE } from "../../../core/clock.ts";
import { STAND_IN_MODEL } from "../../../fixtures/model-server.ts";
import {
  entryFor,
  modelsFor,
  showing,
  standIn,
  user,
} from "../../../fixtures/model-server-client.ts";
import { tokensIn } from "../../../fixtures/model-server-rules.ts";
import { png } from "../../../fixtures/png.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { capable, notSetUp } from "../../../fixtures/setting-up.ts";
import { call, inTurn } from "../../../fixtures/world.ts";

afterEach(() => vi.unstubAllEnvs());

async function served(model?, rest?, options?) {
  const server = await standIn({ models: [{ name: "one", ...model }], ...options });
  return { server, ...modelsFor([entryFor("anthropic", server, { model: "one", ...rest })]) };
}

it("reads later steps and turns from the cache, though the time moves on, and books that price", async () => {
  const price = { input: 100, output: 0 };
  const reeve = await startReeve({
    config: ({ model }) => ({
      models: [entryFor("anthropic", model, { price, context: 32_768 })],
      budget: { money: 1000 },
    }),
  });
  const ana = await reeve.pair("Ana");
  const looks = Array.from({ length: 11 }, (_, at) => call("recall", { query: `q${at}` }).calls[0]);
  reeve.model.answer(inTurn({ calls: looks }, call("recall", { query: "more" }), "First."));
  await ana.ask(`Read this. ${"A long story. ".repeat(280)}`, "First.");
  await reeve.idle();
  reeve.clock.advance(MINUTE);
  reeve.model.answer("Later.");
  await ana.ask("And then?", "Later.");
  await ana.ask("And after that?", "Later.");
  await reeve.idle();

  expect(reeve.model.refusals).toEqual([]);
  const { requests } = reeve.model;
  const [first, second, third, nextTurn, lastTurn] = requests.map(({ cache }) => cache);
  const held = ({ read, written }) => read + written;
  expect(first.read).toBe(0);
  expect(first.written).toBeGreaterThan(1024);
  expect(second.read).toBe(held(first));
  expect(third.read).toBe(held(second));
  // Its own marks are more than twenty blocks past the one that the first turn left.
  expect(nextTurn.read).toBe(held(first));
  expect(lastTurn.read).toBe(held(nextTurn));
  expect(reeve.query("SELECT input, money FROM usage ORDER BY id")).toEqual(
    requests.map((request) => {
      const { read, written } = request.cache;
      const input = tokensIn(request);
      return { input, money: expect.closeTo((input - 0.9 * read + 0.25 * written) / 1e4, 9) };
    }),
  );
});

it("prices the cache as the config says, where it says", () => {
  const price = { input: 10, output: 50, cacheRead: 0.25, cacheWrite: 20 };
  const used = { input: 7e6, output: 1e6, cache: { read: 4e6, written: 2e6 } };
  expect(costOf({ model: "one", paid: true, price }, used)).toBe(10 + 1 + 40 + 50);
});

it("pays for no cache of a prompt that stands alone", async () => {
  const { server, ask } = await served();
  await ask({ messages: [{ role: "system", text: "Sum it up." }, user("word".repeat(2000))] });
  expect(server.requests[0].cache).toEqual({ read: 0, written: 0 });
});

it("takes no key, address or header from the environment", async () => {
  const elsewhere = await standIn();
  vi.stubEnv("ANTHROPIC_BASE_URL", elsewhere.url);
  for (const name of ["API_KEY", "AUTH_TOKEN", "PROFILE"]) vi.stubEnv(`ANTHROPIC_${name}`, "stray");
  vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "X-Token: stray");
  const { server, ask } = await served();
  expect(await ask()).toMatchObject({ ok: true });
  const sent = JSON.stringify(server.hits.map(({ headers }) => headers));
  expect(sent).not.toMatch(/stray|Bearer|unused|stainless/);
  expect(elsewhere.hits).toEqual([]);
});

it("sends any history in a form that the API takes", async () => {
  const { server, ask } = await served();
  const said = (text, calls = []) => ({ role: "assistant", text, calls, thinking: "Hm." });
  const id = "functions.get_time:0";
  const messages = [
    said("Your reminder."),
    user("Half of \ud83d"),
    said(" \n"),
    user("Time?"),
    said("", [{ id, name: "get_time", arguments: {} }]),
    { role: "tool", callId: id, name: "get_time", text: " " },
    user("Well?"),
    said("It is"),
  ];
  expect(await ask({ messages })).toMatchObject({ ok: true });
  expect(server.refusals).toEqual([]);
  expect(server.requests[0].messages[2].content).toBe("Half of \ufffd\n\nTime?");
  expect(server.requests[0].tools).toEqual([]);
});

it("keeps to the limits that the server gives for the model", async () => {
  const { server, ask, profiles } = await served(
    { context: 20_000, longest: 4096 },
    { context: 200_000 },
  );
  expect(await ask(showing(png()))).toMatchObject({ ok: true });
  expect(profiles).toMatchObject([{ room: 15_000, vision: false }]);
  expect(server.requests[0].raw.max_tokens).toBe(4096);
});

it("follows an alias when it moves on to another snapshot", async () => {
  const { server, ask } = await served({ id: "first-edition" });
  expect(await ask()).toMatchObject({ ok: true });
  server.models[0].id = "another";
  expect(await ask()).toMatchObject({ ok: true });
});

it("answers without an image that is too large", async () => {
  const { server, ask } = await served({}, {}, { vision: true });
  expect(await ask(showing(png({ width: 8001, height: 1 })))).toMatchObject({ ok: true });
  expect(server.refusals).toEqual(["image dimensions exceed max allowed size"]);
});

it.each([
  [["disabled"], { type: "disabled" }, 0],
  [["between_tools"], { type: "between_tools" }, 1],
  [["adaptive"], undefined, 2],
])(
  "learns once how to turn off the thinking of a model that takes %j",
  async (types, sent, tries) => {
    const { server, ask } = await served({ thinkingTypes: types });
    await ask();
    await ask();
    expect(server.requests.map(({ raw }) => raw.thinking)).toEqual([sent, sent]);
    expect(server.refusals).toHaveLength(tries);
  },
);

it.each([
  [{ status: 529, message: "Overloaded" }, { fault: "rate-limit" }],
  [{ fault: "error", code: "overloaded_error", message: "Overloaded" }, { fault: "rate-limit" }],
  [{ fault: "error", code: "rate_limit_error", text: "Half" }, { fault: "rate-limit" }],
  [{ status: 400, message: "Your credit balance is too low" }, { fault: "auth" }],
  [{ status: 400, message: "You have reached your specified API usage limits" }, { fault: "auth" }],
  [{ status: 404, message: "model: one" }, { fault: "missing" }],
  [{ text: "Half", stop: "refusal" }, { message: expect.stringContaining("blocked this answer") }],
  [{ text: "Half", stop: "model_context_window_exceeded" }, { cutOff: true }],
  [{ text: "Whole", stop: "stop_sequence" }, { cutOff: false }],
  [{ calls: [{ name: "get_time" }] }, { calls: [{ arguments: {} }] }],
])("reads %j as %j", async (reply, result) => {
  const { server, ask } = await served();
  server.answer(reply);
  expect(await ask()).toMatchObject(result);
});

it("is set up on the page with a key, which shows the models if the name is wrong", async () => {
  const { reeve, press, saved } = await notSetUp();
  const key = "the-right-key-0001";
  const hosted = await standIn({ key });
  hosted.answer(capable);
  const typed = { url: hosted.url, model: STAND_IN_MODEL, key };
  const tried = async (more?) =>
    (await press("/setup?step=model", "Test and use Anthropic", { ...typed, ...more })).words;
  expect(await tried({ key: "" })).toContain("Fill in “API key”.");
  expect(await tried({ key: "a-wrong-key-0002" })).toContain("refused access");
  expect(await tried({ model: "mistyped" })).toContain(`one of these: ${STAND_IN_MODEL}`);
  expect(saved()).not.toContain("anthropic");
  expect(await tried()).toContain("passed the test");
  expect(hosted.requests.map(({ api }) => api)).toEqual(["anthropic", "anthropic"]);
  expect(saved()).toMatch(/provider: anthropic\n(.*\n)+ {4}key: secret:anthropic/);
  expect(saved() + reeve.logged()).not.toContain(key);
});
