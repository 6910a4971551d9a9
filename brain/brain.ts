/** Joins the brain's own parts. What it can do, and where it listens, is handed in by `main.ts`. */
import { type Adapter, WEB } from "../core/channel.ts";
import { installOwnFeatures } from "./joining/own-features.ts";
import { type Given, joinRecords } from "./joining/records.ts";
import { joinTalk } from "./joining/talk.ts";
import { joinWayIn } from "./joining/way-in.ts";
import { joinWork } from "./joining/work.ts";

export type Brain = ReturnType<typeof createBrain>;
type Whole = ReturnType<typeof installOwnFeatures>;

export function createBrain(given: Given) {
  // Each step takes what it needs from those before it. Listeners hear in the order of their making.
  const records = joinRecords(given);
  const talk = joinTalk(records);
  const work = joinWork(talk);
  const whole = installOwnFeatures(joinWayIn(work));

  const { services, install, halt, memory, people, pairing, status, webLog, commands } = whole;
  const parts = lentParts(whole);
  return {
    ...{ services, install, halt, memory, people, pairing, status, webLog },
    parts,
    menu: () => commands.menu(),
    ...lifeOf(whole),
  };
}

/** What `jobs/` and `admin/` are built from, where other features get only the services. */
function lentParts(whole: Whole) {
  const { services, mask, halt, budget, budgetWaits, choices, memory, personas } = whole;
  const { people, household, pairing, groups, channels, hearing, screening, inbox } = whole;
  const { runs, steps, conversations, transcripts, recollections, attachments } = whole;
  const { turns, background, outages, replies, outbox, reach, decisions, grants } = whole;
  const { toolbox, commands, shortcuts, desk, status, stories } = whole;
  const { tasks, workers, delegation, commissions } = whole;
  return {
    ...services,
    ...{ mask, halt, budget, budgetWaits, choices, memory, personas },
    ...{ people, household, pairing, groups, channels, hearing, screening, inbox },
    ...{ runs, steps, conversations, transcripts, recollections, attachments },
    ...{ turns, background, outages, replies, outbox, reach, decisions, grants },
    ...{ toolbox, commands, shortcuts, desk, status, stories },
    ...{ tasks, workers, delegation, commissions },
    hide: (text: string) => screening.hide(text),
  };
}

function lifeOf(whole: Whole) {
  const { channels, reception, webLog, courier, watch, queue, voiceNotes } = whole;
  const { budget, speech, features } = whole;
  const inletOf = (name: string) =>
    name === WEB ? webLog.noting(reception.inlet(name)) : reception.inlet(name);
  let stopped = false;
  return {
    /** Takes up what the last process left unfinished, and opens the channels. */
    async start(adapters: ReadonlyMap<string, Adapter>): Promise<void> {
      // Before anything arrives, so that no new run is taken for one that was cut off.
      queue.start();
      budget.reconsider();
      speech.tidy();
      await Promise.all(
        [...adapters].map(([name, adapter]) => channels.open(name, adapter, inletOf(name))),
      );
      courier.start();
      voiceNotes.queue.start();
      watch.start();
      for (const feature of features) feature.start?.();
    },

    /** Without an adapter the channel is off, and what is to be sent there waits for it. */
    async switchChannel(name: string, adapter: Adapter | undefined): Promise<void> {
      await courier.settle(name);
      await channels.close(name);
      if (adapter && !stopped) await channels.open(name, adapter, inletOf(name));
    },

    async stop(): Promise<void> {
      stopped = true;
      watch.stop();
      const others = features.map((feature) => feature.stop?.());
      await Promise.all([
        queue.stop(),
        voiceNotes.queue.stop(),
        courier.stop(),
        channels.stop(),
        ...others,
      ]);
    },
  };
}
