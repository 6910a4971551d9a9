/** The working of runs: how one begins, the loop, and all that the loop calls. */
import { BudgetWaits } from "../budget/waiting.ts";
import { summaryArchive } from "../compaction/archive.ts";
import { Compaction } from "../compaction/compaction.ts";
import { Summaries } from "../compaction/summaries.ts";
import { Tasks } from "../delegation/tasks.ts";
import { Workers } from "../delegation/workers.ts";
import { MessageSteps } from "../inbox/message-steps.ts";
import { Turns } from "../inbox/turns.ts";
import { Personas } from "../personas/personas.ts";
import { Answers } from "../run/answers.ts";
import { Approvals } from "../run/approvals.ts";
import { Attachments } from "../run/attachments.ts";
import { Background } from "../run/background.ts";
import { Calls } from "../run/calls.ts";
import { RunLoop } from "../run/loop.ts";
import { Materials } from "../run/materials.ts";
import { Outages } from "../run/outages.ts";
import { Performing } from "../run/performing.ts";
import { Questions } from "../run/questions.ts";
import { RunQueue } from "../run/queue.ts";
import { Recollections } from "../run/recollections.ts";
import { followRevocations } from "../run/revocations.ts";
import { Watchdog } from "../watchdog/watchdog.ts";
import type { Talk } from "./talk.ts";

export type Work = ReturnType<typeof joinWork>;

export function joinWork(talk: Talk) {
  const { store, services, memory } = talk;
  const given = { ...talk, outages: new Outages(talk), attachments: new Attachments(talk) };
  const personas = new Personas(store, services.catalogue);
  const turns = new Turns({ ...given, personas, messageSteps: new MessageSteps(given) });
  const background = new Background({ ...given, turns });
  const watchdog = new Watchdog({ ...given, background });
  const questions = new Questions(given);
  const approvals = new Approvals({ ...given, questions });
  const performing = new Performing({ ...given, watchdog, questions });
  const calls = new Calls({ ...given, approvals, questions, performing });
  const summaries = new Summaries(given);
  memory.archiveParts.push(personas.archivePart(), summaryArchive(summaries));
  const compaction = new Compaction({ ...given, summaries });
  const tasks = new Tasks(given);
  const work = {
    ...given,
    ...{ personas, turns, background, tasks },
    recollections: new Recollections(given),
    budgetWaits: new BudgetWaits(given),
    workers: new Workers({ ...given, tasks }),
  };

  const materials = new Materials({ ...work, compaction });
  const answers = new Answers({ ...work, watchdog });
  const loop = new RunLoop({ ...work, calls, compaction, materials, answers });
  const queue = new RunQueue({ ...work, loop });
  followRevocations(work);
  return { ...work, queue };
}
