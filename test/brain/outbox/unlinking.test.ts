import { expect, test } from "vitest";
import { signIn } from "../../../fixtures/admin.ts";
import { conversing, startReeve } from "../../../fixtures/running-reeve.ts";

/** Ana has two Telegram accounts, and is about to lose the first, which is her home chat. */
async function twoAccounts() {
  const reeve = await startReeve();
  const lost = await reeve.pair("Ana");
  const kept = await reeve.pair("Ana");
  await reeve.idle();
  async function unlink() {
    const [{ sender }] = reeve.query(
      "SELECT sender FROM identities WHERE chat = ?",
      `${lost.chat}`,
    );
    await (await signIn(reeve)).post("/people/unlink", { id: "ana", channel: "telegram", sender });
  }
  /** The next message is cut off on its way twice. */
  async function losing(cause) {
    reeve.telegram.fail("sendMessage", "drop", { times: 2 });
    cause();
    await reeve.skipTo("outbox");
    await reeve.skipTo("outbox");
    await reeve.delivered();
  }
  return { reeve, lost, kept, unlink, losing };
}

test("a reply that waits for an account goes to another once that is unlinked", async () => {
  const { reeve, lost, kept, unlink } = await twoAccounts();
  reeve.telegram.fail("sendMessage", "drop");
  lost.say("hi");
  await expect.poll(() => reeve.query("SELECT id FROM outbox WHERE failures > 0")).toHaveLength(1);
  await unlink();
  await kept.sees("Hello.");
  await reeve.skipTo("outbox");
  await reeve.idle();
  expect(lost.texts()).toEqual([expect.stringContaining("now linked to you")]);
});

test("so does a card that is held for the morning", async () => {
  const { reeve, lost, kept, unlink } = await twoAccounts();
  await kept.ask("/quiet 8-12", "From 08:00");
  await conversing(reeve.telegram.user({ name: "Zed" })).ask("hi", "I don't know you");
  await unlink();
  await reeve.idle();
  expect(kept.texts().join()).not.toContain("Zed");
  await kept.ask("/quiet off", "no quiet hours");
  await kept.press(await kept.sees("Zed"), "Guest");
  await reeve.idle();
  expect(reeve.query("SELECT role FROM people WHERE name = 'Zed'")).toEqual([{ role: "guest" }]);
  expect(lost.texts()).toEqual([expect.stringContaining("now linked to you")]);
});

test("an unconfirmed reply is not sent again to an account that was unlinked since", async () => {
  const { reeve, lost, kept, unlink, losing } = await twoAccounts();
  await losing(() => lost.say("hi"));
  await unlink();
  await reeve.skipTo("unconfirmed");
  await kept.choose(await kept.sees("reached you"), "Send it again", "Hello.");
  await reeve.idle();
  expect(lost.texts()).toEqual([expect.stringContaining("now linked to you")]);
});

test("nor is an unconfirmed card shown there again", async () => {
  const { reeve, lost, kept, unlink } = await twoAccounts();
  const isForAna = ({ chat_id }) => Number(chat_id) === lost.chat;
  reeve.telegram.fail("sendMessage", "drop", { times: 2, when: isForAna });
  reeve.telegram.user({ name: "Zed" }).say("hi");
  await reeve.skipTo("outbox");
  await reeve.skipTo("outbox");
  await reeve.delivered();
  await unlink();
  await reeve.skipTo("unconfirmed");
  await reeve.idle();
  expect(lost.texts()).toEqual([expect.stringContaining("now linked to you")]);
  await kept.ask("/pending", "Zed");
});
