/** The built program among stand-ins, watched from outside. Times are `performance.now()`. */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { openHome } from "../../core/home.ts";
import { connectLocal } from "../../core/local-socket.ts";
import { STAND_IN_MODEL } from "../../fixtures/model-server.ts";
import { launch, launchProgram } from "../../fixtures/reeve-process.ts";
import { createWorld } from "../../fixtures/world.ts";

export const ANSWER = "Noted, and thank you for telling me.";
const PATIENCE = 60_000;
/** Linux counts CPU time for programs in hundredths of a second, on every architecture. */
const TICK = 10;

const ECHO_BOT = fileURLToPath(new URL("echo-bot.js", import.meta.url));

/**
 * Hands `measure` a fresh home on which Reeve has not started yet, and clears up afterwards. With
 * `floor`, the echo bot takes Reeve's place.
 */
export async function withRig(measure, { floor = false, ...options } = {}) {
  const world = await createWorld(options);
  const { telegram, model } = world;
  model.answer(ANSWER);
  let running;

  /** The time of the next call to Telegram that `matches`. */
  function heard(what, matches) {
    return new Promise((resolve, reject) => {
      const late = () => reject(new Error(`Gave up waiting for ${what}.\n${running.errors}`));
      const timer = setTimeout(late, PATIENCE).unref();
      const stop = telegram.onCall((call) => {
        if (!matches(call)) return;
        resolve(performance.now());
        clearTimeout(timer);
        stop();
      });
    });
  }

  const sentTo = (user, text) =>
    heard(
      `"${text}"`,
      ({ params }) => Number(params.chat_id) === user.chat && params.text?.includes(text),
    );
  const proc = (file) => readFileSync(`/proc/${running.child.pid}/${file}`, "utf8");

  const rig = {
    model,
    /** The stand-ins keep every request, which a long run has no room for. */
    forget() {
      for (const kept of [model.requests, model.hits, telegram.calls]) kept.length = 0;
    },
    env: world.env,
    /** Resolves to the milliseconds from the spawn to the first poll. */
    async start() {
      const polled = heard("the first poll", ({ method }) => method === "getUpdates");
      const began = performance.now();
      running = floor
        ? launchProgram(ECHO_BOT, world.env, [telegram.url, STAND_IN_MODEL])
        : launch(world.env, "start");
      return (await polled) - began;
    },
    kill: (signal) => running.kill(signal),

    async pair(name, role = "owner") {
      if (floor) return telegram.user({ name });
      await until("the start", () => running.output.includes("Reeve is running"));
      const client = await connectLocal(openHome(world.env));
      const { code } = await client.request("pair", { name, role });
      const user = telegram.user({ name });
      const paired = sentTo(user, "paired");
      user.say(code);
      await paired;
      return user;
    },
    /** The time at which Telegram takes the model's next answer to this person. */
    answered: (user) => sentTo(user, ANSWER),
    /** Resolves to the time of the answer. */
    turn(user, text, fields?) {
      const answered = rig.answered(user);
      user.say(text, fields);
      return answered;
    },
    /** Waits until Reeve has taken every update and is polling for more. */
    listening: () => until("a poll", () => telegram.isPolled() && telegram.unconfirmed() === 0),

    residentMebibytes: () => Number(/VmRSS:\s+(\d+)/.exec(proc("status"))[1]) / 1024,
    cpuMilliseconds() {
      const [user, system] = proc("stat").split(") ").at(-1).split(" ").slice(11, 13);
      return (Number(user) + Number(system)) * TICK;
    },
  };

  try {
    return await measure(rig);
  } finally {
    await running?.kill();
    await world.close();
  }
}

export async function until(what, isTrue) {
  const deadline = performance.now() + PATIENCE;
  while (!isTrue()) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(2);
  }
}

export const remark = (number) => `This is message ${number}, about my plans for the weekend.`;
