import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { Progress } from "../../../brain/run/progress.ts";
import { SECOND } from "../../../core/clock.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { bell, call, held, inTurn, never } from "../../../fixtures/world.ts";

/** Ana has asked, and the model writes what the test gives it. */
async function streaming({ tools, ending } = {}) {
  const reeve = await startReeve({ tools });
  const ana = await reeve.pair("Ana");
  const stream = new PassThrough({ objectMode: true });
  // Nothing outside shows that a piece has been read, and the clock must not move before it has.
  const reading = vi.spyOn(Progress.prototype, "writing");
  reeve.model.answer(() => ({ stream, ...ending }));
  ana.say("tell me");
  await expect.poll(() => reeve.model.requests.length).toBe(1);
  async function write(piece) {
    reading.mockClear();
    stream.write(piece);
    await expect.poll(() => reading.mock.calls.length).toBeGreaterThan(0);
  }
  async function pass(time) {
    reeve.clock.advance(time);
    await reeve.delivered();
  }
  return { reeve, ana, stream, write, pass };
}

/** Stands before Telegram, and holds back its answer to a preview until `release`. */
async function slowRelay() {
  const { promise, release } = held();
  let target;
  const relay = await serve(async (request, response) => {
    try {
      const body = await text(request);
      const answer = await (await fetch(target + request.url, { method: "POST", body })).text();
      if (body.includes("still waiting")) await promise;
      response.end(answer);
    } catch {
      response.destroy();
    }
  });
  onTestFinished(relay.close);
  function config({ telegram }) {
    target = telegram.url;
    return { channels: { telegram: { apiUrl: relay.url } } };
  }
  return { config, release };
}

test("an answer that comes at once is one send, with no typing or edit", async () => {
  const reeve = await startReeve();
  const ana = await reeve.pair("Ana");
  expect(await ana.ask("hi", "Hello.")).toMatchObject({ edits: 0 });
  await reeve.idle();
  reeve.clock.advance(10 * SECOND);
  await ana.ask("/new");
  expect(reeve.telegram.callsTo("sendChatAction")).toEqual([]);
});

test("a slow answer shows typing, then after a second one message that grows", async () => {
  const { reeve, ana, stream, write, pass } = await streaming();
  await write("Once ");
  await pass(SECOND - 1);
  await expect.poll(() => reeve.telegram.callsTo("sendChatAction")).toHaveLength(1);
  expect(ana.texts()).toEqual([]);
  await pass(1);
  expect(ana.texts()).toEqual(["Once"]);
  for (const piece of ["upon ", "a ", "time "]) await write(piece);
  await pass(4 * SECOND);
  expect(ana.messages().at(-1)).toMatchObject({ text: "Once upon a time", edits: 1 });
  await expect.poll(() => reeve.telegram.callsTo("sendChatAction")).toHaveLength(2);
  stream.end("it ended.");
  await reeve.idle();
  expect(ana.texts()).toEqual(["Once upon a time it ended."]);
});

test("a 429 on a preview is waited out, and leaves the full reply alone", async () => {
  const { reeve, ana, stream, write, pass } = await streaming();
  await write("Once ");
  await pass(SECOND);
  reeve.telegram.fail("editMessageText", "rate-limit", { retryAfter: 9 });
  await write("upon ");
  reeve.clock.advance(SECOND);
  await expect.poll(() => reeve.query("SELECT * FROM due WHERE kind <> 'agent'")).toHaveLength(1);
  stream.end("a time.");
  await expect.poll(() => reeve.query("SELECT state FROM runs")).toEqual([{ state: "done" }]);
  expect(ana.texts()).toEqual(["Once"]);
  expect(await reeve.skipTo("outbox%")).toBe(9 * SECOND);
  await reeve.idle();
  expect(ana.texts()).toEqual(["Once upon a time."]);
});

test("the reply arrives although the person deleted its preview", async () => {
  const { reeve, ana, stream, write, pass } = await streaming();
  await write("Once ");
  await pass(SECOND);
  ana.delete(ana.messages().at(-1));
  stream.end("more.");
  await reeve.idle();
  expect(ana.texts()).toEqual(["Once more."]);
});

test("a preview from before a restart becomes the reply", async () => {
  const { reeve, ana, write, pass } = await streaming();
  await write("Once ");
  await pass(SECOND);
  await reeve.restart(() => reeve.model.answer("Twice."));
  await reeve.idle();
  expect(ana.texts()).toEqual(["Twice."]);
});

test("a preview never shows the first half of a secret", async () => {
  const { reeve, ana, write, pass } = await streaming();
  await write(`It is ${reeve.telegram.token.slice(0, 30)}`);
  await pass(SECOND);
  expect(ana.texts()).toEqual(["It is"]);
});

test("a preview gives way to a card", async () => {
  const scene = await streaming({ tools: [bell()], ending: call("ring_bell", {}) });
  await scene.write("Let me ring. ");
  await scene.pass(SECOND);
  scene.stream.end();
  await scene.reeve.idle();
  expect(scene.ana.texts()).toEqual(["Ring the bell?"]);
});

test("/stop removes the preview and hangs up on the model", async () => {
  const { reeve, ana, write, pass } = await streaming();
  await write("Once ");
  await pass(SECOND);
  ana.say("/stop");
  await reeve.idle();
  expect(ana.texts()).toEqual(["Stopped."]);
  await expect.poll(() => reeve.model.requests[0].abandoned).toBe(true);
});

test("a preview that is on its way when the turn fails is removed", async () => {
  const relay = await slowRelay();
  const reeve = await startReeve({ config: relay.config });
  const ana = await reeve.pair("Ana");
  const answer = held();
  reeve.model.answer(() => answer.promise);
  ana.say("hi");
  await expect.poll(() => reeve.model.requests.length).toBe(1);
  reeve.clock.advance(8 * SECOND);
  await ana.sees("still waiting");
  answer.release({ status: 400 });
  await expect.poll(() => reeve.query("SELECT state FROM runs")).toEqual([{ state: "failed" }]);
  relay.release();
  await reeve.idle();
  expect(ana.texts()).toEqual([expect.stringContaining("refused the request")]);
});

test("one status line names the running tool, and becomes the reply", async () => {
  const ringing = held();
  const tool = bell({ effect: "self", during: () => ringing.promise });
  const reeve = await startReeve({ tools: [tool] });
  const ana = await reeve.pair("Ana");
  reeve.model.answer(inTurn(call("ring_bell", {}), "There."));
  ana.say("ring");
  await expect.poll(() => tool.rings).toBe(1);
  reeve.clock.advance(SECOND);
  await ana.sees("Ringing (ring_bell)…");
  ringing.release();
  await reeve.idle();
  expect(ana.texts()).toEqual(["There.\n\n✓ Rang the bell"]);
});

test("a stopped tool that carries on shows no status line", async () => {
  const tool = bell({ effect: "read", during: never });
  const reeve = await startReeve({ tools: [tool] });
  const ana = await reeve.pair("Ana");
  reeve.model.answer(call("ring_bell", {}));
  ana.say("ring");
  await expect.poll(() => tool.rings).toBe(1);
  ana.say("/stop");
  await reeve.idle();
  reeve.clock.advance(5 * SECOND);
  await reeve.idle();
  expect(ana.texts()).toEqual(["Stopped."]);
});
