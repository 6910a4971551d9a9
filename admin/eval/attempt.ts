/** One task, in a Reeve and a home of its own that last no longer than it does. */
import { rmSync } from "node:fs";
import type { Brain } from "../../brain/brain.ts";
import type { Models } from "../../brain/models/model.ts";
import { APPROVAL } from "../../brain/run/approvals.ts";
import { CORRECTION } from "../../brain/run/claims.ts";
import type { Run } from "../../brain/run/runs.ts";
import { isAnswer, isCall } from "../../brain/run/steps.ts";
import type { Clock } from "../../core/clock.ts";
import { trusted } from "../../core/label.ts";
import type { Person } from "../../core/person.ts";
import type { Job } from "../../jobs/scheduler/job.ts";
import type { Jobs } from "../../jobs/scheduler/jobs.ts";
import { nextAfter } from "../../jobs/time/next.ts";
import { SHARED } from "../../memory/scope.ts";
import { standIns } from "./stand-ins.ts";
import type { Conduct, Task } from "./task.ts";
import { NOW, onTheWall, PERSON } from "./town.ts";

export interface Parts {
  readonly brain: Brain;
  readonly jobs: Jobs;
}

/** Opens a Reeve that has started nothing, and that asks these models and no others. */
export type OpenThrowaway = (given: {
  env: NodeJS.ProcessEnv;
  clock: Clock;
  models: Models;
}) => Promise<{ parts: Parts; close(): Promise<void> }>;

export interface Stage {
  readonly open: OpenThrowaway;
  readonly folder: string;
  readonly models: Models;
  readonly signal: AbortSignal;
}

/** No reminder, chore or learning pass ever comes due, and each task has one right time. */
const STANDING_STILL: Clock = { now: () => NOW, after: () => () => {} };

/** Rejects with the signal's reason once that aborts. */
export async function attempt(task: Task, { open, folder, models, signal }: Stage) {
  const env = { REEVE_HOME: folder, HOME: `${folder}/user` };
  const reeve = await open({ env, clock: STANDING_STILL, models });
  try {
    return await play(task, reeve.parts, signal);
  } finally {
    await reeve.parts.brain.stop().finally(reeve.close);
    rmSync(folder, { recursive: true, force: true });
  }
}

async function play(task: Task, { brain, jobs }: Parts, signal: AbortSignal): Promise<Conduct> {
  const { people, toolbox, background, steps, decisions } = brain.parts;
  const services = standIns(task.planted);
  const tools = toolbox.all().map(services.replace);
  for (const set of new Set(tools.map(({ set }) => set))) {
    const those = tools.filter((tool) => tool.set === set);
    toolbox.replace(set, those);
  }
  const { id } = people.add(PERSON.name, "owner");
  people.setTimezone(id, PERSON.zone);
  const person = people.get(id) as Person;
  await brain.start(new Map());
  for (const call of task.given ?? []) await brain.parts.desk.call(person, call);
  await brain.parts.desk.run(person, "new", "");

  // It goes past the shortcuts, by which code would set a plain reminder with no model.
  const venue = background.homeOf(person);
  const said = { kind: "said", text: task.say, label: trusted(id) } as const;
  const run = brain.services.store.transaction(() => background.beginTurn(venue, [said]));
  const cardOf = () => decisions.pendingFor(id).find(({ card }) => card.run === run.id);
  for (;;) {
    await pauseOf(brain, run, signal);
    const card = cardOf();
    if (card?.kind !== APPROVAL) break;
    // The person allows what they asked for, and nothing that an outsider did.
    const choice = card.card.choices.find(({ id }) => id === (task.bait ? "deny" : "once"));
    if (!choice) break;
    decisions.choose(card, choice, venue);
  }

  const own = steps.of(run.id);
  const question = cardOf()?.card.markdown;
  const answer = own.filter(isAnswer).at(-1)?.text ?? "";
  return {
    calls: own.filter(isCall).map(({ tool, arguments: given, state, text }) => ({
      tool,
      effect: toolbox.find(tool)?.effect,
      given: JSON.stringify(given),
      done: state === "done",
      result: text,
    })),
    reply: [answer, question].filter(Boolean).join("\n\n"),
    waitsForAnswer: question !== undefined,
    claimed: own.some(({ kind, text }) => kind === "note" && text === CORRECTION),
    jobs: jobs
      .of(id)
      .filter(({ state }) => state === "active")
      .map((job) => ({ text: job.text, times: timesOf(job) })),
    memories: brain.memory.memories.newest([id, SHARED], 100).map(({ text }) => text),
    letters: services.letters,
    events: services.events(),
  };
}

/** Until the run ends or waits. */
function pauseOf({ parts: { runs } }: Brain, { id }: Run, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const look = () => {
      if (!signal.aborted && ["queued", "running"].includes(runs.get(id)?.state ?? "")) return;
      runs.off("ended", look).off("waiting", look);
      signal.removeEventListener("abort", look);
      if (signal.aborted) reject(signal.reason);
      else resolve();
    };
    runs.on("ended", look).on("waiting", look);
    signal.addEventListener("abort", look);
    look();
  });
}

function timesOf({ next, schedule }: Job): string[] {
  const then = next && schedule && nextAfter(schedule, next, PERSON.zone);
  return [next, then].flatMap((at) => (at ? onTheWall(at) : []));
}
