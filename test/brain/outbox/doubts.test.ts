import { describe, expect, test } from "vitest";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { bell, call, inTurn } from "../../../fixtures/world.ts";

async function chatting(options?) {
  const reeve = await startReeve(options);
  const ana = await reeve.pair("Ana");
  await reeve.delivered();
  /** The next message is cut off on its way twice, and so never arrives. */
  async function losing(cause) {
    reeve.telegram.fail("sendMessage", "drop", { times: 2 });
    await cause();
    await reeve.skipTo("outbox");
    await reeve.skipTo("outbox");
    await reeve.delivered();
  }
  return { reeve, ana, losing };
}

describe("a message of which neither send was confirmed", () => {
  test("is offered on a card, and comes marked if that is pressed", async () => {
    const { reeve, ana, losing } = await chatting();
    await losing(() => ana.say("hi"));
    expect(ana.texts()).toEqual([]);
    await reeve.restart();
    await reeve.skipTo("unconfirmed");
    const card = await ana.sees("can't tell whether my message");
    expect((await ana.choose(card, "Send it again", "Hello.")).text).toContain("Possible repeat");
    expect(reeve.model.requests).toHaveLength(1);
  });

  test("is not sent again to someone who has it", async () => {
    const { reeve, ana, losing } = await chatting();
    await losing(() => ana.say("hi"));
    await reeve.skipTo("unconfirmed");
    await ana.press(await ana.sees("can't tell"), "I have it");
    await reeve.idle();
    expect(ana.texts().join()).not.toContain("Hello.");
  });

  test("in a group, is offered to whoever asked, in private", async () => {
    const { reeve, ana, losing } = await chatting();
    const inGroup = ana.in(reeve.telegram.group());
    inGroup.say("@reeve_test_bot hello");
    await ana.press(await ana.sees("Shall I take part"), "Enable");
    await reeve.idle();
    await losing(() => inGroup.say("@reeve_test_bot hi"));
    await reeve.skipTo("unconfirmed");
    await ana.press(await ana.sees("reached the group"), "Send it again");
    await expect.poll(() => inGroup.messages().at(-1).text).toContain("Hello.");
  });

  test("is shown again if it is a card, and ever more slowly", async () => {
    const tool = bell();
    const { reeve, ana, losing } = await chatting({ tools: [tool] });
    reeve.model.answer(inTurn(call("ring_bell", {}), "Rung."));
    await losing(() => ana.say("Ring it"));
    let first;
    await losing(async () => {
      first = await reeve.skipTo("unconfirmed");
    });
    expect(await reeve.skipTo("unconfirmed")).toBeGreaterThan(2 * first);
    await ana.choose(await ana.sees("Ring the bell?"), "Allow once", "Rung.");
    expect(tool.rings).toBe(1);
  });
});
