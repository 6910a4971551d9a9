import { expect, onTestFinished, test } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../core/clock.ts";
import { exampleProfile } from "../../../fixtures/chat-page.ts";
import { startModelServer } from "../../../fixtures/model-server.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { held, never, shownIn } from "../../../fixtures/world.ts";

const PROMISE = "I'll answer as soon as it's back";
const told = expect.stringContaining(PROMISE);

async function chatting(config?) {
  const reeve = await startReeve({ config });
  const ana = await reeve.pair("Ana");
  await reeve.idle();
  const asked = (times) => expect.poll(() => reeve.model.requests.length).toBe(times);
  async function retry() {
    const wait = await reeve.skipTo("model");
    await reeve.idle();
    return wait;
  }
  return { reeve, ana, asked, retry };
}

test("a refused connection is told at once, and answered when the server is back", async () => {
  const { reeve, ana, retry } = await chatting();
  await reeve.model.close();
  expect((await ana.ask("hi", PROMISE)).text).toContain(`isn't answering at ${reeve.model.host}`);
  await reeve.idle();
  for (const wait of [1, 2, 4, 8, 15, 15]) expect(await retry()).toBe(wait * SECOND);
  onTestFinished((await startModelServer({ port: reeve.model.port })).close);
  await retry();
  expect(ana.texts()).toEqual([told, "Hello."]);
  expect(reeve.query("SELECT * FROM due WHERE kind <> 'agent'")).toEqual([]);
});

test("HTTP 500 every time is told after one quiet retry, and only once", async () => {
  const { reeve, ana, retry } = await chatting();
  reeve.model.answer({ status: 500 });
  ana.say("hi");
  expect(await retry()).toBe(SECOND);
  expect(ana.texts()).toEqual([told]);
  await retry();
  expect(ana.texts()).toEqual([told]);
});

test("a 500 that was slow to come is told without a second slow try", async () => {
  const { reeve, ana, asked } = await chatting();
  const answer = held();
  reeve.model.answer(() => answer.promise);
  ana.say("hi");
  await asked(1);
  reeve.clock.advance(6 * SECOND);
  answer.release({ status: 500 });
  await reeve.idle();
  expect(ana.texts()).toEqual([told]);
});

test.each(["malformed", "dropped", "unfinished", "error"])(
  "one %s stream costs a quiet retry, and no half answer",
  async (fault) => {
    const { reeve, ana, asked, retry } = await chatting();
    reeve.model.answer({ fault, text: "Half" });
    ana.say("hi");
    await asked(1);
    reeve.model.answer("Whole.");
    await retry();
    expect(ana.texts()).toEqual(["Whole."]);
  },
);

test("a hang is mentioned within 10 seconds, after a quiet retry too", async () => {
  const { reeve, ana, asked } = await chatting();
  reeve.model.answer({ status: 500 });
  ana.say("hi");
  await asked(1);
  reeve.model.answer(never);
  const waited = await reeve.skipTo("model");
  await asked(2);
  reeve.clock.advance(10 * SECOND - waited - 1);
  await ana.sees("The model isn't answering yet");
});

test("a model that hangs on every try is told of once", async () => {
  const { reeve, ana, asked } = await chatting(({ model }) => ({
    models: [{ provider: "ollama", model: model.models[0], url: model.url, timeout: 20 }],
  }));
  reeve.model.answer(never);
  ana.say("hi");
  await asked(1);
  reeve.clock.advance(10 * SECOND);
  await ana.sees("The model isn't answering yet");
  await reeve.delivered();
  reeve.clock.advance(10 * SECOND);
  await reeve.idle();
  expect(ana.texts()).toEqual([told]);
  await reeve.skipTo("model");
  await asked(2);
  reeve.clock.advance(10 * SECOND);
  await reeve.delivered();
  expect(ana.texts()).toEqual([told]);
});

test("with no model, commands work, and the message is answered once one is pulled", async () => {
  const { reeve, ana, retry } = await chatting({ models: [] });
  const [model] = reeve.model.models.splice(0);
  expect((await ana.ask("hi", PROMISE)).text).toMatch(/ollama pull qwen3\.5/);
  await ana.ask("/status", "ollama pull");
  await reeve.idle();
  reeve.model.models.push(model);
  await retry();
  expect(ana.texts().at(-1)).toBe("Hello.");
});

test("a member whom no model may serve is promised nothing, and nothing waits", async () => {
  const { reeve } = await chatting(({ model }) => ({
    models: [{ provider: "web", profile: exampleProfile(model.url) }],
  }));
  const bob = await reeve.pair("Bob", "member");
  const { text } = await bob.ask("hi", "serves only the owner");
  expect(text).toContain("send /retry");
  expect(text).not.toContain(PROMISE);
  await reeve.idle();
  expect(reeve.query("SELECT state FROM runs")).toEqual([{ state: "failed" }]);
});

test("all that was written during an outage gets one answer, across a restart", async () => {
  const { reeve, ana } = await chatting();
  reeve.model.answer({ status: 401 });
  await ana.ask("first", PROMISE);
  await ana.ask("second", PROMISE);
  await reeve.idle();
  await reeve.restart(() => {
    reeve.clock.advance(50 * MINUTE);
    reeve.model.answer("Both.");
  });
  await reeve.idle();
  expect(ana.texts()).toEqual([told, told, "Both."]);
  expect(shownIn(reeve.model.latest())).toMatch(/first.*second/s);
});

test("after an hour it gives up and says why, and /retry asks again", async () => {
  const { reeve, ana, retry } = await chatting();
  reeve.model.answer({ status: 429, retryAfter: 40 * 60 });
  await ana.ask("hi", PROMISE);
  await reeve.idle();
  expect((await retry()) + (await retry())).toBe(HOUR);
  expect(ana.texts()).toEqual([told, expect.stringMatching(/stopped waiting.*\/retry/)]);
  expect(reeve.query("SELECT * FROM due WHERE kind <> 'agent'")).toEqual([]);
  await reeve.reconnected();
  expect((await ana.ask("/why")).text).toMatch(/It failed.*too many requests/s);
  reeve.model.answer("Back.");
  await ana.ask("/retry", "Back.");
});

test("/stop ends the waiting", async () => {
  const { reeve, ana } = await chatting();
  reeve.model.answer({ status: 401 });
  await ana.ask("hi", PROMISE);
  await ana.ask("/stop", "Stopped.");
  expect(reeve.query("SELECT * FROM due WHERE kind <> 'agent'")).toEqual([]);
});
