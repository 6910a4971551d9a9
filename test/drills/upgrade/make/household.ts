/** The people of the household, and what they keep. */

import { onTestFinished } from "vitest";
import { addAccount, addMailbox } from "../../../../fixtures/accounts.ts";
import { signIn } from "../../../../fixtures/admin.ts";
import { BOT } from "../../../../fixtures/household.ts";
import { startRadicale } from "../../../../fixtures/radicale.ts";
import { conversing } from "../../../../fixtures/running-reeve.ts";
import { openChat } from "../../../../fixtures/web-chat.ts";
import { call, inTurn, never } from "../../../../fixtures/world.ts";

export async function people({ reeve, ana, join, secret, stored }) {
  const [ben, kim, gus] = [await join("Ben"), await join("Kim"), await join("Gus", "guest")];
  await join("Zoe");
  await ana.ask("/people remove Zoe", /Zoe/);
  await reeve.invite({ role: "member", name: "Eve" });
  secret("cloud", "a-made-up-key-for-the-kept-home");
  await ben.ask("/timezone Berlin", "Berlin");
  await ana.ask("/usage allow Ben 50k", "Ben");

  gus.block();
  gus.say("/help");
  await stored("outbox WHERE state = 'failed'");
  gus.block(false);
  reeve.telegram.fail("sendMessage", "accept-drop", { times: 2 });
  gus.say("/help");
  await stored("outbox WHERE state = 'unconfirmed'", 200);

  const site = await signIn(reeve);
  await site.post("/people/supervise", { id: "kim", supervisor: "ana" });
  const page = await openChat(site);
  await page.ask("Hello from the Chat page", "Hello.");

  const family = reeve.telegram.group({ title: "Family" });
  const there = conversing(ana.in(family));
  there.say(`${BOT} hello`);
  await ana.press(await ana.sees("Family"), "Enable");
  await there.sees("I'm on in this group");
  await there.ask(`${BOT} who is cooking?`, "Hello.");
  ben.in(family).say("I am, tonight");

  reeve.telegram.user({ name: "Mallory" }).say("Let me in");
  await ana.press(await ana.sees("Mallory"), "Block");
  await stored("strangers WHERE blocked");

  const { token } = await reeve.operations().createToken({ name: "editor" });
  const askByApi = (content) =>
    fetch(`${site.origin}/v1/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ model: "reeve", messages: [{ role: "user", content }] }),
    });
  await askByApi("Hello from an editor");
  return { ben, kim, gus, family };
}

export async function knowledge({ reeve, ana, use, put, history }, { ben }) {
  await ana.ask("/new", /./);
  await ana.ask("/remember I take my coffee black", "Remembered");
  await ana.ask("/remember shared: The bins go out on Tuesday night", "Remembered");
  await ana.ask("/remember The dog is called Biscoito 🐕", "Remembered");
  await ana.ask("/remember My locker code is 4711", "Remembered");
  await ben.ask("/remember My diary key is under the vase", "Remembered");
  await ana.ask("/memory correct 1 I take my coffee with milk", "milk");
  await ana.ask("/forget 4", /Forg/);
  await ana.press(await use("remember", { text: "Ana likes figs" }), "Undo");
  await ana.ask("/note Trip: pack boots", "Trip");
  await ana.ask("/note Trip: book the ferry", "Trip");
  await ana.ask("/note shared/Wifi: the router is in the hall", "Wifi");
  await history("notes/ana");
  await ana.ask("/persona set pirate: Speak like a pirate.", "pirate");
  await ana.ask("/voice confirm on", /./);
  put({
    "skills/packing/SKILL.md":
      "---\nname: packing\ndescription: Pack for a trip\n---\nBoots first.\n",
    "skills/broken/SKILL.md": "It has no front matter.\n",
  });
  await ana.ask("/skills", "packing");
  await use("file_write", { path: "pantry.txt", content: "rice" });
  await use("file_write", { path: "pantry.txt", content: "rice, figs" });
  await use("file_read", { path: "missing.txt" });
  reeve.model.answer(inTurn(call("message_send", { to: "Ben", text: "Sell the boat." }), "Left."));
  await ana.choose(await ana.ask("Write to Ben", "Send this to Ben?"), "Deny", "Left.");
  await ana.ask("Write to Ben again", "Send this to Ben?");
  await ana.ask("/stop", /./);
  await ana.ask("Write to Ben once more", "Send this to Ben?");
}

export async function accounts({ reeve, ana, use, stored, off }) {
  const radicale = await startRadicale();
  onTestFinished(() => radicale.close());
  const calendar = await radicale.account();
  await addAccount(reeve, calendar.fields);
  await use("calendar_create", { title: "Dentist", when: "20 March at 10am" });
  await use("calendar_list", { when: "20 March" });
  await use("calendar_change", { id: "e1", title: "Dentist, upstairs" });
  calendar.intercept = ({ method }) => method === "PUT" && never();
  reeve.model.answer(
    inTurn(call("calendar_create", { title: "Swim", when: "22 March at 9am" }), "Left."),
  );
  ana.press(await ana.ask("Put a swim in my calendar", /Swim.*22/s), "Allow once");
  await stored("steps WHERE detail ->> 'state' = 'started'");
  await reeve.restart();
  await ana.press(await ana.sees("Outcome unknown"), "Leave it");
  await ana.sees("Left.");
  calendar.intercept = undefined;

  const mailbox = await addMailbox(reeve);
  reeve.clock.advance(0);
  await stored(
    `watches WHERE agent = 'triage' AND state LIKE '%"places"%' AND state NOT LIKE '%"retry"%'`,
  );
  await mailbox.user({ name: "Landlord" }).say("The rent is due today.", { subject: "Rent" });
  reeve.model.answer(({ messages }) => {
    const [, kind] = /\n(\w+): /.exec(messages[0].content) ?? [];
    return JSON.stringify({ picks: [{ item: 1, kind }] });
  });
  await off(3_600_000);
  await ana.press(await ana.sees("Rent"), "Mute");
  await ana.ask("/agents mute shop@ads.test", "Muted");
  await ana.ask("/mail", "Rent");
  return calendar;
}
