/**
 * Discord and Slack keep a chat's history, which Reeve reads from its cursors at each start. So a
 * home that used them is kept with its chats, and is opened on stand-ins that hold them again.
 */
import { expect } from "vitest";
import { SECOND } from "../../../core/clock.ts";
import { conversing } from "../../../fixtures/running-reeve.ts";

export const PLATFORMS = ["discord", "slack"];

/**
 * Each person in a DM and in a group, under the name that a story has for them. It must come first
 * after a start: ids follow the clock and the order, and a kept home knows these people by them.
 */
export function takeSeats({ discord, slack, clock }) {
  clock.advance(SECOND);
  const [dan, sue] = [discord.user({ name: "Dan" }), slack.user({ name: "Sue" })];
  const server = discord.group({ title: "Allotment" });
  const seats = {
    Dan: dan,
    "Dan in a thread": dan.in(server, server.thread()),
    Sue: sue,
    "Sue in a channel": sue.in(slack.group({ title: "office" })),
  };
  return Object.fromEntries(
    Object.entries(seats).map(([name, seat]) => [name, conversing({ ...seat, name })]),
  );
}

const HISTORIES = {
  async discord({ url, token }, seat) {
    const [{ chat, thread = chat }] = seat.messages();
    const headers = { authorization: `Bot ${token}` };
    const answer = await fetch(`${url}/v10/channels/${thread}/messages?limit=100`, { headers });
    return (await answer.json()).reverse();
  },
  async slack({ url, tokens }, seat) {
    async function read(method, more?) {
      const headers = { authorization: `Bearer ${tokens.bot}` };
      const body = new URLSearchParams({ channel: seat.chat, ...more });
      return (await (await fetch(url + method, { method: "POST", headers, body })).json()).messages;
    }
    const openings = (await read("conversations.history")).reverse();
    const threads = openings.map(({ ts }) => read("conversations.replies", { ts }));
    return (await Promise.all(threads)).flat();
  },
};

/** The entry under `chats` in `home.json`, with the messages as the platform's API gives them. */
export async function chatOf(reeve, platform, seat) {
  const messages = await HISTORIES[platform](reeve[platform], seat);
  return { id: seat.id, chat: seat.chat, messages };
}

/** While Reeve is off, so that it finds them only by catching up. */
export function refill({ discord }, seats, chats) {
  for (const [name, { messages, ...ids }] of Object.entries(chats)) {
    expect(seats[name], "a stand-in now gives other ids than the kept ones").toMatchObject(ids);
    for (const message of messages) {
      // The Discord stand-in knows the bot's messages by this very object.
      const own = message.author?.id === discord.bot.id && { author: discord.bot };
      seats[name].say("", { ...message, ...own });
    }
  }
}
