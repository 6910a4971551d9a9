/** Joins the parts of background work. */
import type { Brain } from "../brain/brain.ts";
import type { Feature } from "../core/feature.ts";
import { Changes } from "./control/changes.ts";
import { jobCommands, reminderShortcut } from "./control/commands.ts";
import { ownTools } from "./control/own-tools.ts";
import { Planning } from "./control/planning.ts";
import { jobTools } from "./control/tools.ts";
import { Views } from "./control/views.ts";
import { Deliveries } from "./scheduler/deliveries.ts";
import { Dispatch } from "./scheduler/dispatch.ts";
import { Jobs } from "./scheduler/jobs.ts";
import { Missed } from "./scheduler/missed.ts";
import { Occurrences } from "./scheduler/occurrences.ts";
import { Scheduler } from "./scheduler/scheduler.ts";
import { Snoozing } from "./scheduler/snoozing.ts";
import { meansAgent } from "./system/agent.ts";
import { spelling } from "./system/entry.ts";
import type { Trigger } from "./triggers/trigger.ts";
import { createTriggers } from "./triggers/triggers.ts";

export type Scheduling = ReturnType<typeof createScheduling>;

export function createScheduling(brain: Brain, serverUrl: () => string) {
  const given = brain.parts;
  const jobs = new Jobs(given.store, given.clock);
  const occurrences = new Occurrences(given.store, given.clock);
  const records = { ...given, jobs, occurrences };
  const deliveries = new Deliveries(records);
  const dispatch = new Dispatch({ ...records, deliveries });
  const missed = new Missed({ ...records, dispatch });
  const scheduler = new Scheduler({ ...records, dispatch, missed });

  // Views tell of triggers, and triggers find jobs through views, so the list is filled afterwards.
  const triggers: Trigger[] = [];
  const views = new Views({ ...records, triggers });
  const cues = createTriggers({ ...records, dispatch, deliveries, views, serverUrl });
  triggers.push(...cues.triggers);

  const snoozing = new Snoozing({ ...records, scheduler });
  const work = { ...records, dispatch, scheduler, triggers, snoozing, views };
  const control = { ...work, planning: new Planning(work), changes: new Changes(work) };

  const feature: Feature = {
    tools: [...jobTools(control), ...ownTools(control)],
    commands: jobCommands(control),
    shortcuts: [reminderShortcut],
    buttons: [snoozing],
    explain({ person, address, argument }) {
      if (meansAgent(argument, jobs.of(person.id))) return undefined;
      if (jobs.withAgents(person.id).some(({ agent }) => agent === spelling(argument)))
        return undefined;
      const job = views.find({ person, address }, argument);
      return { markdown: views.story(job, person), run: views.lastRunOf(job) };
    },
    start: () => scheduler.reconcile(),
  };
  const features = [cues.feature, feature];
  return { jobs, occurrences, dispatch, scheduler, views, webhooks: cues.webhooks, features };
}
