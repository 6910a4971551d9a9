/** A small home whose people are on the channels other than Telegram, and wrote while it was off. */
import { MINUTE } from "../../../../core/clock.ts";
import { homeAt } from "../../../../core/home.ts";
import { connectLocal } from "../../../../core/local-socket.ts";
import { TERMINAL_VERB } from "../../../../core/terminal-wire.ts";
import { call, inTurn } from "../../../../fixtures/world.ts";
import { chatOf, PLATFORMS, takeSeats } from "../platforms.ts";
import { startMaking } from "./maker.ts";

async function atTheTerminal({ reeve }) {
  const client = await connectLocal(homeAt(reeve.home));
  const connection = await client.open(TERMINAL_VERB, { mode: "chat" });
  connection.send({ type: "message", id: "1", text: "Hello from the terminal" });
  for await (const { kind } of connection) if (kind === "reply") break;
  client.close();
}

/** Returns the card that is left waiting in the DM, and the group's first line. */
async function settleIn({ reeve, ana }, { direct, group, mention, title, fact, errand }) {
  const { name } = direct;
  await direct.ask((await reeve.invite({ role: "member", name })).code, "paired");
  await direct.ask(`/remember ${fact}`, "Remembered");
  const opening = group.say(`${mention} hello`);
  await ana.press(await ana.sees(title), "Enable");
  await group.sees("I'm on in this group");
  reeve.model.answer("On Friday.");
  // On Slack a reply opens a thread, which has a cursor of its own.
  await group.ask(`${mention} when do we meet?`, "On Friday.", { replyTo: opening });
  reeve.model.answer(inTurn(call("message_send", { to: "Ana", text: errand })));
  return { opening, card: await direct.ask("Write to Ana", "Send this to Ana?") };
}

export async function channels() {
  // An index of vectors would nearly double this home's size, and the household has one.
  const config = () => ({ embeddings: undefined });
  const making = await startMaking({ channels: [...PLATFORMS, "email"], config });
  const { reeve, ana, lists, promise, promisePress, promiseRead, promiseOnce } = making;
  const seats = takeSeats(reeve);
  const members = [
    {
      platform: "discord",
      direct: seats.Dan,
      group: seats["Dan in a thread"],
      mention: reeve.discord.mention,
      title: "Allotment",
      fact: "I grow leeks",
      errand: "The shed is locked.",
      missed: "who has the hose?",
    },
    {
      platform: "slack",
      direct: seats.Sue,
      group: seats["Sue in a channel"],
      mention: reeve.slack.bot.mention,
      title: "office",
      fact: "I cycle to work",
      errand: "The printer is mended.",
      missed: "who has the stapler?",
    },
  ];
  await reeve.pair("Mia", "member", "email");
  await atTheTerminal(making);
  for (const member of members) Object.assign(member, await settleIn(making, member));
  await lists(ana, "/people", "Dan", "Sue", "Mia");
  await lists(ana, "/groups", "Allotment", "office");
  await reeve.idle();

  for (const { direct, group, card, fact, errand, missed } of members) {
    promise(group, {}, "I went on.");
    promiseRead("when do we meet?", missed);
    promisePress(direct, card, "Allow once", "I went on.");
    promise(ana, {}, errand);
    promise(direct, { says: "/memory" }, fact);
    promiseOnce(direct, "paired", "Remembered", "I went on.");
    promiseOnce(group, "I'm on in this group", "On Friday.", "I went on.");
    promiseOnce(ana, errand);
  }

  let files;
  await reeve.restart(async () => {
    reeve.clock.advance(MINUTE);
    const chats = {};
    for (const { platform, direct, group, mention, opening, missed } of members) {
      group.say(`${mention} ${missed}`, { replyTo: opening });
      for (const seat of [direct, group]) chats[seat.name] = await chatOf(reeve, platform, seat);
    }
    reeve.clock.advance(MINUTE);
    files = making.packed({ chats });
  });
  return files;
}
