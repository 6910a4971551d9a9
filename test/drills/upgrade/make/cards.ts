/** What the household's people can list, and a card of each kind that waits for them. */
import { BOT } from "../../../../fixtures/household.ts";
import { call, inTurn } from "../../../../fixtures/world.ts";

export async function listings({ reeve, ana, lists, findsByMeaning }, { ben }) {
  await ana.ask("/new", /./);
  reeve.model.answer(inTurn(call("message_send", { to: "Kim", text: "Bed at nine." }), "Sent."));
  const card = await ana.ask("Tell Kim about bedtime", "Send this to Kim?");
  await ana.choose(card, card.buttons[1].label, "Sent.");
  await lists(ana, "/grants", "Kim", "the workflow bread");
  await lists(ana, "/memory", "coffee with milk", "The bins go out", "Biscoito 🐕");
  await lists(ana, "/memory search bins", "The bins go out");
  findsByMeaning("puppy", "Biscoito");
  await lists(ben, "/memory", "My diary key");
  await lists(ana, "/notes Trip", "pack boots", "book the ferry");
  await lists(ana, "/notes search router", "Wifi");
  await lists(ana, "/jobs", "stretch", "water the fern", "local news", "Harbour news", "doorbell");
  await lists(ben, "/jobs", "buy Ana's present");
  await lists(ana, "/todo", "renew the passport");
  await lists(ana, "/people", "Ben", "Kim", "Gus");
  await lists(ana, "/groups", "Family");
  await lists(ana, "/skills", "packing");
  await lists(ana, "/persona", "pirate");
  await lists(ana, "/tool", "double");
  await lists(ana, "/workflow", "Bake bread");
  await lists(ana, "/sequence", "tea");
  await lists(ana, "/agents scout", "Find a flat in Porto", "Bonfim is quiet", "Visit Bonfim");
  await lists(ana, "/agents mutes", "shop@ads.test");
  await lists(ana, "/projects", "shop");
}

export async function openCards({ reeve, ana, use, stored }, { ben, kim }) {
  const proposes = async (user, ...calls) => {
    reeve.model.answer(inTurn(...calls, "Proposed."));
    await user.ask("See to this", "Proposed.");
  };
  const skill = { name: "brewing", description: "Brew tea", instructions: "Warm the pot." };
  await proposes(ana, call("skill_propose", skill));
  await proposes(
    ana,
    call("file_read", { path: "pantry.txt" }),
    call("remember", { text: "The pantry has rice" }),
  );
  await ana.ask("/new", /./);
  await ana.ask("/remember The dog eats at six", "Remembered");
  await ana.ask("/forget dog", /./);
  await ana.ask(`/note ${reeve.site.page("/ferry", "The ferry goes hourly.")}`, /./);
  await stored("decisions WHERE kind = 'keep note'");
  await ben.ask("/conversations delete this", /for good|Delete/);
  await use("message_send", { to: "Ben", text: "The rent is paid." });
  await ana.ask("/retry", /./);
  reeve.telegram.user({ name: "Sam" }).say("Hello?");
  await ana.sees("Sam");
  reeve.telegram.user({ name: "Trudy" }).say("/start ABCD-EFGH");
  ana.in(reeve.telegram.group({ title: "Choir" })).say(`${BOT} hello`);
  await ana.sees("Choir");
  await reeve.email.user({ name: "Shop" }).say("Your parcel is on its way.", { subject: "Parcel" });
  await stored("held_mail");
  reeve.model.answer("Hello.");
  await kim.ask("I have done my homework", "Hello.");
}
