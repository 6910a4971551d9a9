import { describe, expect, test } from "vitest";
import { SECOND } from "../../../core/clock.ts";
import { HIDDEN } from "../../../core/credentials.ts";
import { openHome } from "../../../core/home.ts";
import { connectLocal } from "../../../core/local-socket.ts";
import { TERMINAL_VERB } from "../../../core/terminal-wire.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { bell, call, held } from "../../../fixtures/world.ts";

const DUE = "SELECT * FROM due WHERE kind <> 'agent'";

const RETRY = "outbox%";
const PARTS = ["one", "two", "three"];
const LONG = PARTS.map((word) => `**${word}** ${"filler ".repeat(500)}`).join("\n\n");
const second = ({ text }) => text.includes("two");
const openings = (user) => user.texts().map((text) => text.split(" ")[0]);
const repeat = expect.stringMatching(/^Hello\.\s+\(Possible repeat/);

async function chatting(options) {
  const reeve = await startReeve(options);
  const ana = await reeve.pair("Ana");
  await reeve.idle();
  const fail = (...fault) => reeve.telegram.fail("sendMessage", ...fault);
  async function retries(amount) {
    for (let retry = 0; retry < amount; retry++) await reeve.skipTo(RETRY);
  }
  return { reeve, ana, fail, retries };
}

describe("a 429", () => {
  test("holds that chat in order for the platform's delay, and no other chat", async () => {
    const { reeve, ana, fail } = await chatting();
    const ben = await reeve.pair("Ben", "member");
    reeve.model.answer(LONG);
    fail("rate-limit", { when: second, retryAfter: 17 });
    await ana.ask("go", "one");
    ana.say("/new");
    await ben.ask("/help", "/stop");
    expect(openings(ana)).toEqual(["one"]);
    expect(await reeve.skipTo(RETRY)).toBe(17 * SECOND);
    await reeve.idle();
    expect(openings(ana)).toEqual([...PARTS, "Started"]);
  });

  test("is sat out across a restart, and the reply resumes at the same part", async () => {
    const { reeve, ana, fail } = await chatting();
    const ben = await reeve.pair("Ben", "member");
    reeve.model.answer(LONG);
    fail("rate-limit", { when: second, retryAfter: 17 });
    ana.say("go");
    await expect.poll(() => reeve.query(DUE)).toHaveLength(1);
    await reeve.restart();
    await ben.ask("/help", "/stop");
    await ben.ask("/help", "/stop");
    expect(openings(ana)).toEqual(["one"]);
    expect(await reeve.skipTo(RETRY)).toBe(17 * SECOND);
    await reeve.idle();
    expect(openings(ana)).toEqual(PARTS);
    expect(ana.texts().join()).not.toContain("Possible repeat");
  });

  test("that names no delay is not retried in a tight loop", async () => {
    const { reeve, ana, fail } = await chatting();
    fail("rate-limit", { retryAfter: 0 });
    ana.say("hi");
    expect(await reeve.skipTo(RETRY)).toBe(SECOND);
    await ana.sees(/^Hello\.$/);
  });
});

describe("a send whose outcome is unknown", () => {
  test("goes once more, marked, and never a third time", async () => {
    const { reeve, ana, fail, retries } = await chatting();
    const mend = fail("accept-drop", { times: 99 });
    ana.say("hi");
    await retries(2);
    await reeve.idle();
    expect(ana.texts()).toEqual(["Hello.", repeat]);
    mend();
    await ana.ask("/why", "neither send was confirmed");
  });

  test("gets no further repeat from a 502 in between", async () => {
    const { reeve, ana, fail, retries } = await chatting();
    for (const fault of ["accept-drop", "bad-gateway", "accept-drop"]) fail(fault);
    ana.say("hi");
    await retries(3);
    await reeve.idle();
    expect(ana.texts()).toEqual(["Hello.", repeat]);
  });

  test("still has its repeat after a 502", async () => {
    const { reeve, ana, fail, retries } = await chatting();
    fail("bad-gateway");
    fail("hang");
    ana.say("hi");
    await retries(1);
    await expect.poll(() => reeve.telegram.calls.some(({ fault }) => fault === "hang")).toBe(true);
    await reeve.restart();
    await reeve.idle();
    expect(ana.texts()).toEqual([repeat]);
  });
});

describe("a platform that fails", () => {
  test("is tried at growing intervals until the reply arrives, once", async () => {
    const { reeve, ana, fail } = await chatting();
    fail("bad-gateway", { times: 3 });
    ana.say("hi");
    for (const wait of [1, 2, 4]) expect(await reeve.skipTo(RETRY)).toBe(wait * SECOND);
    await reeve.idle();
    expect(ana.texts()).toEqual([repeat]);
  });

  test("once, after a long wait for another reason, loses nothing", async () => {
    const { ana, fail, retries } = await chatting();
    fail("rate-limit", { times: 35 });
    fail("bad-gateway");
    ana.say("hi");
    await retries(36);
    await ana.sees("Hello.");
  });

  test("on one message for good does not block the chat for good", async () => {
    const { reeve, ana, fail } = await chatting();
    fail("server-error", { times: 999, when: ({ text }) => text.startsWith("Hello.") });
    ana.say("hi");
    await expect.poll(() => reeve.query(DUE)).toHaveLength(1);
    ana.say("/new");
    await reeve.received();
    const resting = () => reeve.query(DUE).length > 0;
    while (ana.texts().length === 0) {
      await expect.poll(() => reeve.telegram.isPolled()).toBe(true);
      // A poll that has just been answered cannot time out while the clock moves.
      reeve.telegram.expirePoll();
      await expect.poll(() => reeve.telegram.isPolled()).toBe(true);
      await expect.poll(() => resting() || ana.texts().length > 0).toBe(true);
      if (resting()) reeve.clock.advance(30 * SECOND);
    }
    await ana.ask("/why", "The reply couldn't be delivered");
  });
});

test("a blocked bot gives that reply up, says so in /why, and works when unblocked", async () => {
  const { reeve, ana } = await chatting();
  ana.block();
  ana.say("hi");
  await reeve.idle();
  expect(reeve.query(DUE)).toEqual([]);
  ana.block(false);
  expect((await ana.ask("/why")).text).toMatch(/couldn't be delivered.*blocked/);
});

test("only the part whose markup is refused goes as plain text", async () => {
  const { reeve, ana, fail } = await chatting();
  reeve.model.answer(LONG);
  fail("bad-markup", { when: second });
  await ana.ask("go", "three");
  expect(openings(ana)).toEqual(PARTS);
  const bold = ana.messages().map(({ entities }) => entities.some(({ type }) => type === "bold"));
  expect(bold.slice(1)).toEqual([true, false, true]);
});

test.each(["```\n```", "[a]: https://example.com", "\u200b"])(
  "an answer that shows as nothing, %j, still gets a reply",
  async (answer) => {
    const { reeve, ana } = await chatting();
    reeve.model.answer(answer);
    ana.say("hi");
    await reeve.idle();
    expect(ana.texts()).toHaveLength(1);
  },
);

test("a secret in a reply or on a button is masked", async () => {
  const { reeve, ana } = await chatting();
  const { token } = reeve.telegram;
  reeve.model.answer(`It is ${token} today.`);
  expect((await ana.ask("token?")).text).toBe(`It is ${HIDDEN} today.`);
  reeve.model.answer(call("ask", { question: "Which?", options: [token] }));
  await ana.press(await ana.ask("again", "Which?"), HIDDEN);
  await ana.sees(`Answered: ${HIDDEN}`);
});

test("a card that ends before it could be sent is never sent", async () => {
  const { reeve, ana, fail } = await chatting({ tools: [bell()] });
  reeve.model.answer(call("ring_bell", {}));
  fail("rate-limit");
  ana.say("ring");
  await expect.poll(() => reeve.query(DUE)).toHaveLength(2);
  ana.say("/stop");
  await reeve.received();
  await reeve.skipTo(RETRY);
  await reeve.idle();
  expect(ana.texts()).toEqual(["Stopped."]);
});

test("a terminal is answered at once, though a card for it was dropped while it was shut", async () => {
  const { reeve, ana } = await chatting({ tools: [bell()] });
  const client = await connectLocal(openHome(reeve.env));
  const answer = held();
  reeve.model.answer(() => answer.promise);
  const first = await client.open(TERMINAL_VERB, { mode: "chat" });
  first.send({ type: "message", id: "1", text: "ring" });
  await expect.poll(() => reeve.model.requests.length).toBe(1);
  await reeve.restart(() => answer.release(call("ring_bell", {})));
  client.close();
  await expect.poll(() => reeve.query(DUE)).toHaveLength(2);
  await ana.ask("/stop", "Stopped.");

  const again = await connectLocal(openHome(reeve.env));
  const terminal = await again.open(TERMINAL_VERB, { mode: "chat" });
  terminal.send({ type: "message", id: "2", text: "/pending" });
  await expect
    .poll(() => reeve.query("SELECT * FROM inbox WHERE platform_id = '2'"))
    .toHaveLength(1);
  await reeve.idle();
  for await (const event of terminal) {
    if (event.type !== "show") continue;
    expect(event.text).toBe("Nothing is waiting for you.");
    break;
  }
  again.close();
});
