/** Reminders, to-dos and jobs in plain words. The commands call these same tools, with no model. */
import { z } from "zod";
import type { Halt } from "../../brain/run/halt.ts";
import type { Steps } from "../../brain/run/steps.ts";
import { Problem } from "../../core/problem.ts";
import {
  type Call,
  type Change,
  type Deed,
  defineTool,
  failure,
  type Question,
  type Tool,
} from "../../core/tool.ts";
import type { Dispatch } from "../scheduler/dispatch.ts";
import { type Job, type Plan, taskOf } from "../scheduler/job.ts";
import type { Jobs } from "../scheduler/jobs.ts";
import type { Occurrences } from "../scheduler/occurrences.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import type { Snoozing } from "../scheduler/snoozing.ts";
import { titleOf } from "../scheduler/wording.ts";
import { isWhen } from "../time/read.ts";
import type { Trigger } from "../triggers/trigger.ts";
import type { Changes } from "./changes.ts";
import { checkLineage } from "./lineage.ts";
import { jobListTool } from "./list-tool.ts";
import type { Planning } from "./planning.ts";
import type { Views } from "./views.ts";
import { jobText, named, settings, type Wishes } from "./wishes.ts";

const SET = "jobs";
const target = z.string().trim().max(2000).optional();

export function jobTools(parts: {
  halt: Halt;
  steps: Steps;
  jobs: Jobs;
  occurrences: Occurrences;
  scheduler: Scheduler;
  dispatch: Dispatch;
  snoozing: Snoozing;
  planning: Planning;
  changes: Changes;
  views: Views;
  triggers: readonly Trigger[];
}): Tool[] {
  const { halt, jobs, scheduler, dispatch, snoozing, planning, changes, views, triggers } = parts;
  const changing = {
    set: SET,
    effect: "write",
    needs: "jobs",
    deeds: ["scheduled", "saved"],
    activity: "Changing your schedule",
    takes: isWhen,
    undo: changes.undo.bind(changes),
  } as const;

  async function create(
    kind: Plan["kind"],
    wishes: Wishes,
    call: Call,
  ): Promise<Change | Question> {
    const plan = await planning.create(kind, wishes, call);
    return "question" in plan ? plan : changes.create(plan, call);
  }

  const schedule = defineTool({
    ...changing,
    name: "schedule",
    set: "core",
    opens: SET,
    description: "Later or repeatedly: remind delivers the text, task does what it says.",
    arguments: z.object({
      when: z.string().describe("In the person's words"),
      text: jobText,
      kind: z.enum(["remind", "task"]).default("remind"),
    }),
    effect: "self",
    needs: "schedule",
    deeds: ["scheduled", "remembered"],
    prepare: ({ kind, ...wishes }, call) => create(kind, wishes, call),
  });

  const targets = triggers.map(({ kind, target }) => `${kind}: ${target}`).join("; ");
  const jobCreate = defineTool({
    ...changing,
    name: "job_create",
    description:
      "Set up a task that needs to send or write, or anything that waits `on` a trigger. A text such as `/shell ls` runs that command with no model.",
    arguments: z.object({
      text: jobText,
      kind: z.enum(["task", "remind"]).default("task"),
      on: z.enum(triggers.map(({ kind }) => kind)).optional(),
      target: target.describe(targets),
      ...settings.shape,
    }),
    prepare: ({ kind, ...wishes }, call) => create(kind, wishes, call),
  });

  const todoAdd = defineTool({
    ...changing,
    name: "todo_add",
    description: "Add to the person's to-do list. With `when`, they are also reminded.",
    arguments: z.object({ text: jobText, when: z.string().optional() }),
    effect: "self",
    prepare: (wishes, call) => create("todo", wishes, call),
  });

  const jobEdit = defineTool({
    ...changing,
    name: "job_edit",
    description: "Move or change a reminder, to-do or job. Give only what changes.",
    arguments: z.object({ ...named.shape, text: jobText.optional(), target, ...settings.shape }),
    async prepare({ job: name, ...wishes }, call) {
      const job = views.find(call.context, name);
      if (Object.keys(wishes).length === 0) throw new Problem("Say what should change.");
      const plan = await planning.edit(job, wishes, call);
      return "question" in plan ? plan : changes.edit(job, plan, call);
    },
  });

  const control = (
    name: string,
    verbs: [string, string],
    from: readonly Job["state"][],
    change: (job: Job) => Job,
    deeds: readonly Deed[] = changing.deeds,
  ) =>
    defineTool({
      ...changing,
      name,
      deeds,
      description: `${verbs[0]} a reminder, to-do or job.`,
      arguments: named,
      async prepare({ job: name }, call) {
        const job = views.find(call.context, name);
        checkLineage(job, call.context, jobs);
        if (from.includes(job.state)) return changes.other(job, verbs, call, () => change(job));
        throw new Problem(`That one is ${job.state === "ended" ? "over" : job.state} already.`);
      },
    });

  const jobRun = defineTool({
    ...changing,
    name: "job_run",
    description: "Run a job now. A dry run changes and sends nothing.",
    arguments: z.object({ ...named.shape, dry: z.boolean().optional() }),
    deeds: ["ran"],
    async prepare({ job: name, dry }, { context, run }) {
      const job = views.find(context, name);
      checkLineage(job, context, jobs);
      if (halt.isOn()) throw new Problem("I'm halted, so no job runs. The owner can send /resume.");
      if (dry && job.kind !== "task")
        throw new Problem("A reminder only shows its text, so it has no dry run.");
      const what = dry ? "a dry run of " : "";
      return {
        target: taskOf(job),
        card: `**Start ${what}${titleOf(job)} now?**`,
        commit() {
          const asker = context.task ? "another job" : "the person";
          const words = `${asker} asked for ${dry ? "a dry run" : "it"}`;
          const depth = context.task && (parts.occurrences.ofRun(run)?.cause.depth ?? 0) + 1;
          // It is no `Problem`, which would take back the record of the skip.
          if (!dispatch.setOff(job, { words, trial: dry, awaited: !context.task, depth }))
            return failure(`Not started: it has been set off too often. See \`/why ${job.id}\`.`);
          const output = "Started. Its result comes as a message of its own.";
          return { ok: true, output, receipt: `Started ${what}${titleOf(job)}` };
        },
      };
    },
  });

  const anyState = ["active", "paused", "ended"] as const;
  return [
    schedule,
    jobListTool(parts),
    jobCreate,
    jobEdit,
    jobRun,
    todoAdd,
    control("job_pause", ["Pause", "Paused"], ["active"], (job) =>
      jobs.change(job, { state: "paused" }),
    ),
    control("job_resume", ["Resume", "Resumed"], ["paused"], (job) => {
      changes.checkTimeLeft(job);
      return scheduler.resume(job);
    }),
    control(
      "job_delete",
      ["Delete", "Deleted"],
      anyState,
      (job) => jobs.change(job, { state: "deleted" }),
      ["deleted", "scheduled"],
    ),
    control("todo_done", ["Tick off", "Ticked off"], ["active", "paused"], (job) =>
      snoozing.finish(job),
    ),
  ];
}
