/**
 * Runs the drill. Each life of the process gets its share of the messages and faults, and ends in a
 * kill that is aimed: it falls a random few milliseconds after the stand-ins see work of one kind.
 */
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchFolder } from "../../../fixtures/scratch.ts";
import { chance } from "./chance.ts";
import { createFaults } from "./faults.ts";
import { openHousehold } from "./household.ts";
import { playModel } from "./model.ts";
import { Person } from "./person.ts";
import { requestBook } from "./requests.ts";
import { inFlight, STARTING } from "./wreck.ts";

/** For each aim, the most milliseconds between its cue and the kill. */
const AIMS = { "start-up": 0, inbox: 10, "model call": 60, press: 15, action: 2, send: 2, any: 0 };
/** A kill whose cue has not come by then falls anyway. */
const CUE_WAIT = 1500;
/** Longer than any pause that Reeve takes. After so long with no progress, what is missing is lost. */
const PATIENCE = 100_000;
const SPARE = 100;
const SENDS = ["sendMessage", "createMessage", "chat.postMessage"];

export async function undergo({ seed, messages, kills, people: size, rounds, budgets, modelKey }) {
  const household = await openHousehold(size);
  const { world, secrets, arrivals } = household;
  const dice = chance(seed, "kills");
  const talk = chance(seed, "people");
  const idly = chance(seed, "ticks");
  const book = requestBook(chance(seed, "requests"), messages);
  const { requests } = book;
  const cues = new EventEmitter();
  const counts = new Map();
  const scratch = scratchFolder();
  let life = 0;
  let quota = 0;
  let stalled = false;

  const faults = createFaults({ world, secrets, life: () => life, modelKey });
  const schedule = scheduleOf(faults.all, chance(seed, "faults"), { messages, rounds, budgets });

  function count(what) {
    counts.set(what, (counts.get(what) ?? 0) + 1);
    if (what === "Pressed: Raise for today") faults.budgetRaised();
  }
  const drill = {
    requests,
    arrivals,
    count,
    life: () => life,
    isKillDue: () => life < kills && !stalled,
    onPress: () => cues.emit("press"),
  };
  const people = household.members.map(({ user, channel }) => new Person(user, channel, drill));

  const onCall = () => cues.emit("model call");
  world.model.answer(playModel({ requests, dice: chance(seed, "model"), ...faults, onCall }));
  const onSend = (text) => cues.emit(/From \w+:.*Parcel|^Parcel/s.test(text) ? "action" : "send");
  const ping = (chat) => people.find(({ user }) => String(user.chat) === String(chat))?.ping();
  for (const platform of [world.telegram, world.discord, world.slack]) {
    platform.onCall(({ method, params }) => {
      if (!/typing|action|history|getMessages/i.test(method))
        ping(params.chat_id ?? params.channel);
      if (SENDS.includes(method)) onSend(params.text ?? params.content ?? "");
    });
  }
  world.email.smtp.onMail(({ plain, recipients }) => {
    ping(recipients[0]);
    onSend(plain);
  });

  /** Whoever waits for no answer may write. A chat line may have another on its heels. */
  function write() {
    const free = people.filter(({ awaited }) => awaited.length === 0);
    const person = free[talk.below(free.length)];
    if (!person || requests.size >= quota) return;
    const others = people.filter((other) => other !== person);
    let kind;
    do {
      const request = book.next(person, others, kind);
      for (const fault of schedule.filter(({ at }) => at === requests.size)) fault.arm();
      person.say(request);
      kind = request.kind;
    } while (kind === "chat" && requests.size < quota && talk.odds(0.3));
    cues.emit("inbox");
  }

  let failure;
  function tick() {
    try {
      for (const person of people) person.look();
      write();
      // Slack offers again what was not acknowledged, and drops it if nobody is connected then.
      if (idly.odds(0.02)) world.slack.redeliver();
    } catch (error) {
      failure ??= error;
    }
  }

  /** False if nothing was written or settled for too long. */
  async function until(isTrue, patience = PATIENCE) {
    const progress = () => `${requests.size} ${people.map(({ open }) => open.size)}`;
    let last = { progress: progress(), at: Date.now() };
    while (!isTrue()) {
      const { child, errors } = household.process();
      if (failure) throw failure;
      if (child.exitCode !== null) throw new Error(`Reeve exited by itself:\n${errors}`);
      if (progress() !== last.progress) last = { progress: progress(), at: Date.now() };
      if (Date.now() - last.at > patience) return false;
      await sleep(10);
    }
    return true;
  }

  /** The signal leaves within the cue's own call, if there is no delay, and so before any answer. */
  async function killAt(aim) {
    const delay = dice.below(AIMS[aim] + 1);
    const running = household.process();
    const strike = () => (delay === 0 ? running.kill() : sleep(delay).then(() => running.kill()));
    const isDead = () => running.child.signalCode !== null;
    cues.once(aim, strike);
    await until(isDead, aim === "any" ? dice.below(500) : CUE_WAIT);
    cues.off(aim, strike);
    await running.kill();
  }

  let cameToRest;
  const ticking = setInterval(tick, 100);
  try {
    let startUp = 500;
    for (const aim of dice.deal(Object.keys(AIMS), kills)) {
      const share = (part) => Math.round((messages * (life + part)) / (kills + 1));
      const began = Date.now();
      quota = Math.max(quota, share(0.3));
      if (aim === "start-up") {
        await sleep((dice.below(100) / 100) * startUp);
        await household.process().kill();
      } else {
        await until(household.hasStarted);
        // One life in five is cut short while its channels still connect and catch up.
        if (dice.odds(0.8)) await until(() => isListening(world), 3000);
        if (life > 0) startUp = Date.now() - began;
        // People who wait for a restart before they press must not wait for each other.
        stalled = !(await until(() => requests.size >= quota, 3000));
        if (stalled) await until(() => requests.size >= quota);
        stalled = false;
        quota = share(1);
        await killAt(aim);
      }
      const awaited = people.flatMap((person) => person.awaited.map(({ token }) => token));
      const hit = household.hasStarted() ? inFlight(world.home, scratch, awaited) : [STARTING];
      for (const what of hit) count(`Kills with ${what}`);
      if (hit.length === 0) count("Kills with nothing in flight");
      count("Kills");
      life++;
      household.start();
    }
    quota = messages;
    const isSettled = () => requests.size === quota && people.every(({ open }) => open.size === 0);
    // A fault on a channel that has been quiet since needs more messages to be met.
    const isUnmet = ({ fired }) => fired() === 0;
    while ((await until(isSettled)) && faults.all.some(isUnmet) && quota < messages + SPARE)
      quota += 4;
    // A second copy of anything would be in the outbox or in a run by now.
    cameToRest = await until(household.isIdle);
  } finally {
    clearInterval(ticking);
    faults.stop();
  }

  const textsOf = ({ name, user }) => [name, user.messages().map(({ text }) => text)];
  return {
    seen: {
      requests: [...requests.values()],
      shown: new Map(people.map(textsOf)),
      arrivals: arrivals(),
    },
    counts,
    cameToRest,
    faults: faults.all.map(({ name, where, fired }) => ({ name, where, fired: fired() })),
  };
}

function isListening({ telegram, discord, slack, email }) {
  const sockets = discord.gateway.isConnected() && slack.connections() > 0;
  return sockets && telegram.isPolled() && email.isWatched();
}

/** Says at which message each fault is armed. The last few have none, so that all are met. */
function scheduleOf(faults, dice, { messages, rounds, budgets }) {
  const timesFor = ({ name }) => {
    if (name.startsWith("Budget")) return budgets;
    return name.startsWith("Credential") ? Math.ceil(rounds / 5) : rounds;
  };
  return faults.flatMap((fault) =>
    Array.from({ length: timesFor(fault) }, () => ({
      ...fault,
      at: 1 + dice.below(Math.max(messages / 3, messages - 60)),
    })),
  );
}
