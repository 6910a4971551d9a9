/** Starts this version on a kept home, and plays the story that was kept with it. */
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startEmbeddingServer } from "../../../fixtures/embedding-server.ts";
import { serve } from "../../../fixtures/loopback.ts";
import { startReeve } from "../../../fixtures/running-reeve.ts";
import { startSpeech } from "../../../fixtures/speech.ts";
import { shownIn } from "../../../fixtures/world.ts";
import { fileFor, portsOf, promisesOf, unpack } from "./kept-home.ts";
import { PLATFORMS, refill, takeSeats } from "./platforms.ts";

const LATER_ID = 1_000_000_000;

const withAll = (texts, pieces) =>
  texts.filter((text) => pieces.every((piece) => text.includes(piece))).length;

async function channelsUp(reeve) {
  const { channels } = await reeve.operations().report();
  return channels.filter(({ state }) => state === "up").map(({ channel }) => channel);
}

/** Starts Reeve on the kept home. What has no stand-in here is a server that hangs up. */
export async function reopen(name) {
  const embedder = await startEmbeddingServer({ models: [{ name: "meanings", dimensions: 32 }] });
  const gone = await serve((request) => request.socket.destroy());
  gone.server.on("connection", (socket) => socket.destroy());
  onTestFinished(() => Promise.all([embedder.close(), gone.close()]));
  const { now, accounts, uploads, chats } = promisesOf(name);
  const reeve = await startReeve({ channels: chats && PLATFORMS });
  const users = chats ? takeSeats(reeve) : {};
  const { telegram, model } = reeve;
  const speech = await startSpeech();
  const ports = portsOf(reeve, { embedder, speech, gone });
  for (const upload of uploads) telegram.holdFile(fileFor(upload, speech));
  for (const [name, id] of Object.entries(accounts)) {
    users[name] = telegram.user({ id, name, lastId: 10_000 });
  }
  telegram.renumber(LATER_ID);
  model.answer("I went on.");
  let files;
  await reeve.restart(() => {
    for (const file of readdirSync(reeve.home)) rmSync(join(reeve.home, file), { recursive: true });
    files = unpack(name, reeve.home, ports).files;
    reeve.clock.jump(now);
    if (chats) refill(reeve, users, chats);
  });
  // A press is lost if it comes before the connection.
  if (chats) await expect.poll(() => channelsUp(reeve)).toEqual(expect.arrayContaining(PLATFORMS));
  return { reeve, users, files };
}

export async function play(reeve, user, { says, presses, waits, sees, times = 1, read, once }) {
  if (once) {
    await reeve.idle();
    const texts = user.messages().map(({ text }) => text);
    const notOnce = once.filter((words) => withAll(texts, [words]) !== 1);
    return expect(notOnce, `${user.name} has ${JSON.stringify(texts)}`).toEqual([]);
  }
  if (read) {
    const wasRead = () => withAll(reeve.model.requests.map(shownIn), read) > 0;
    return expect.poll(wasRead, { message: `waiting for a prompt with ${read}` }).toBe(true);
  }
  if (waits) await offUntil(reeve, reeve.clock.now() + waits);
  // What was there before the words or the press is no answer to them.
  const known = says || presses ? user.messages().map(({ id }) => id) : [];
  if (says) user.say(says);
  if (presses) user.pressData(presses.card, presses.data);
  const texts = () => user.messages().flatMap(({ id, text }) => (known.includes(id) ? [] : text));
  await expect
    .poll(() => withAll(texts(), sees) >= times || texts(), {
      message: `${user.name} waits for ${sees}`,
    })
    .toBe(true);
}

async function offUntil(reeve, time) {
  await reeve.received();
  await reeve.restart(() => reeve.clock.jump(time));
}

/** A due time or a card that this version can no longer serve shows only when its time comes. */
export async function serveAllDue(reeve) {
  const [{ last }] = reeve.query("SELECT max(at) AS last FROM due");
  await offUntil(reeve, Math.max(last, reeve.clock.now()));
  const overdue = () => {
    reeve.clock.advance(0);
    return reeve.query("SELECT kind FROM due WHERE at <= ?", last);
  };
  await expect.poll(overdue).toEqual([]);
}
