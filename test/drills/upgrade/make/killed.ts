/** A small home that was killed in the second after a start, with work in mid-air on every side. */
import { onTestFinished } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../../core/clock.ts";
import { startDesktop } from "../../../../fixtures/desktop.ts";
import { BOT } from "../../../../fixtures/household.ts";
import { conversing } from "../../../../fixtures/running-reeve.ts";
import { startSpeech } from "../../../../fixtures/speech.ts";
import { call, inTurn, never } from "../../../../fixtures/world.ts";
import { lastSecond } from "./last-second.ts";
import { startMaking } from "./maker.ts";

/** The restore drops a reply that had not gone out, and the start after it asks about the jobs. */
async function restore({ reeve, ana, stored, restoreBackup }) {
  await ana.ask("remind me every Sunday at 8 to stretch", "Set reminder");
  reeve.telegram.fail("sendMessage", "rate-limit");
  ana.say("/jobs");
  await stored("due WHERE kind = 'outbox limit'");
  await reeve.restart(async () => {
    await restoreBackup();
    reeve.clock.advance(MINUTE);
  });
  return ana.sees("Shall they go on");
}

async function park({ reeve, stored, kill }, user) {
  reeve.model.answer(never);
  user.say("Count the herons");
  for (const cutoffs of [0, 1, 2]) {
    await stored(`runs WHERE state = 'running' AND cutoffs = ${cutoffs}`);
    await kill();
  }
  return user.sees("cut off 3 times");
}

/** The mention takes in a line that must later be erased, and its answer trips the watchdog. */
async function inAGroup({ reeve, ana, stored }, ben) {
  const club = reeve.telegram.group({ title: "Club" });
  const there = conversing(ana.in(club));
  there.say(`${BOT} hello`);
  await ana.press(await ana.sees("Club"), "Enable");
  await there.sees("I'm on in this group");
  ben.in(club).say("The court is wet");
  reeve.model.answer("The disk is full.");
  await there.ask(`${BOT} what is new?`, "The disk is full.");
  await stored("due WHERE kind = 'watchdog cooldown'");
  await ana.ask("/groups off 1", "Club");
}

/** A memory of each kind, a deleted job, and a workflow for each state, which is named after it. */
async function variety({ ana, use, put, allowed, lists, stored }) {
  const memories = {
    "I like the window seat": { kind: "preference" },
    "We saw an otter in May": { kind: "episode" },
    "Bleed the radiators from the top": { kind: "procedure" },
    "Answer in few words": { pinned: true },
  };
  for (const [at, [text, traits]] of Object.entries(memories).entries()) {
    await ana.ask(`/remember ${text}`, "Remembered");
    await use("memory_change", { memory: at + 1, ...traits });
  }
  await lists(ana, "/memory", ...Object.keys(memories));
  await ana.ask("remind me tomorrow at 5pm to post the letter", "Set reminder");
  await ana.ask("/jobs delete 3", /delete/i);

  const steps = {
    done: "end: Brewed.",
    failed: "{ tool: file_read, with: { path: missing.txt } }",
    stopped: "wait: 1 hour",
    paused: "wait: 1 hour",
    going: "wait: 1 hour",
  };
  for (const [name, step] of Object.entries(steps)) {
    const text = `description: Tea\nsteps:\n  - ${step}\n  - end: The tea has drawn.\n`;
    put({ [`workspace/ana/workflows/${name}.yaml`]: text });
    await allowed(ana, `/workflow approve ${name}`, name);
    if (name === "going") break;
    await ana.ask(`/workflow run ${name}`, /./);
    if (name === "stopped") await ana.ask("/workflow stop stopped", /./);
    if (name === "paused") await ana.ask("/workflow pause paused", /./);
    await stored(`workflow_runs WHERE course ->> 'state' = '${name}'`);
  }
}

/** The second card takes the place of the first. */
async function missTwice({ reeve, use, off }, user) {
  await use("job_create", { when: "every hour", text: "Sweep up", missed: "ask" }, { user });
  for (let times = 0; times < 2; times++) {
    await off(HOUR + MINUTE);
    reeve.clock.advance(SECOND);
    await reeve.idle();
  }
}

function unheardNote({ upload }, user, speech) {
  speech.before = async () => ({ status: 503 });
  return user.ask("", "couldn't transcribe", { files: [upload({ speaks: "Buy quinces" })] });
}

/** What Ana has allowed on her screen waits for her other card. */
async function onScreen({ reeve, ana }) {
  const desktop = await startDesktop({ managed: false });
  onTestFinished(desktop.close);
  Object.assign(reeve.env, desktop.env);
  reeve.model.answer(inTurn(call("desktop_windows", {})));
  const card = await ana.ask("List my windows", "allows the whole task");
  await ana.choose(card, "Allow once", "I don't touch your screen");
}

export async function killed() {
  const speech = await startSpeech();
  const rule = {
    name: "disk",
    when: "disk is full",
    do: "prompt",
    text: "Try again.",
    cooldown: 24 * 60,
  };
  const config = () => ({
    voice: speech.settings,
    desktop: { enabled: true },
    watchdog: [rule],
    // An index of vectors would nearly double this home's size, and the household has one.
    embeddings: undefined,
  });
  const making = await startMaking({ config, speech });
  const { ana, promisePress, promiseRead } = making;
  const restored = await restore(making);
  const people = {};
  for (const name of ["Ben", "Kim", "Eve", "Gus", "Zoe", "Ivo"]) {
    people[name.toLowerCase()] = await making.join(name);
  }
  const { ben, kim, eve } = people;
  const parked = await park(making, ben);
  await inAGroup(making, ben);
  await missTwice(making, eve);
  await variety(making);
  const unheard = await unheardNote(making, kim, speech);
  await onScreen(making);

  promisePress(ben, parked, "Retry", "I went on.");
  promiseRead("Count the herons");
  promisePress(kim, unheard, "Try again", "I went on.");
  promiseRead("Buy quinces");
  promisePress(ana, restored, "Resume", "I went on.");
  promiseRead("List my windows");
  return lastSecond(making, people);
}
