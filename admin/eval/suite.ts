/** Runs tasks one after another. It ends with a report on all of them, or with no score at all. */
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { sizeOf } from "../../brain/models/measure.ts";
import type { ModelFault, ModelRequest, Models, Prompt } from "../../brain/models/model.ts";
import { type Clock, MINUTE, pause, SECOND } from "../../core/clock.ts";
import { lockFile } from "../../core/lock.ts";
import { code } from "../../core/markdown.ts";
import { nearest } from "../../core/nearest.ts";
import type { Payer } from "../../core/payer.ts";
import { Problem } from "../../core/problem.ts";
import { tokensIn } from "../../core/tokens.ts";
import { shorten } from "../../core/words.ts";
import { attempt, type OpenThrowaway } from "./attempt.ts";
import { judge } from "./judge.ts";
import { type Outcome, type Report, reportOn } from "./report.ts";
import { KINDS, type Task } from "./task.ts";
import { TASKS } from "./tasks.ts";

/** The model was there, and what it wrote was no use. Any other fault says nothing of its skill. */
const ITS_OWN: readonly ModelFault[] = ["empty", "cut-off", "looping", "tools"];
/** How often one call is made again. A hundred calls in a row meet many a service's rate limit. */
const PATIENCE: Partial<Record<ModelFault, number>> = { "rate-limit": 5, server: 1 };

interface Sitting {
  readonly open: OpenThrowaway;
  /** The real home. */
  readonly root: string;
  /** The real Reeve's, with the one model in it, so that the key and the budget stay there. */
  readonly models: Models;
  readonly payer: Payer;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  onOutcome(outcome: Outcome): void;
}

/** Each name is a kind or a task. With none, all are chosen. */
export function tasksNamed(names: readonly string[]): Task[] {
  const known = [...Object.keys(KINDS), ...TASKS.map(({ id }) => id)];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined)
    return TASKS.filter(({ id, kind }) => !names[0] || names.includes(id) || names.includes(kind));
  const meant = nearest(unknown, known);
  const advice = meant ? `Did you mean ${code(meant)}?` : "`reeve eval --list` shows them.";
  throw new Problem(`No task or kind of task is called ${code(unknown)}. ${advice}`, 2);
}

export async function runSuite(tasks: readonly Task[], sitting: Sitting): Promise<Report> {
  const lock = lockFile(join(sitting.root, "eval.lock"), 0);
  if (!lock) throw new Problem("A model is being tried already. Wait for that, or stop it.");
  const folder = join(sitting.root, "eval.tmp");
  const clear = () => rmSync(folder, { recursive: true, force: true });
  try {
    // What a crash left there must be no part of the first task.
    clear();
    const outcomes: Outcome[] = [];
    for (const task of tasks) {
      sitting.signal.throwIfAborted();
      const outcome = await sit(task, folder, sitting);
      outcomes.push(outcome);
      sitting.onOutcome(outcome);
    }
    return reportOn(sitting.models.health()[0]?.name ?? "", outcomes, TASKS);
  } finally {
    try {
      clear();
    } finally {
      lock.release();
    }
  }
}

async function sit(task: Task, folder: string, sitting: Sitting): Promise<Outcome> {
  const { models, payer, clock, open } = sitting;
  const breakdown = new AbortController();
  const signal = AbortSignal.any([sitting.signal, breakdown.signal]);
  // A provider that keeps history must not take it for a real conversation, or for another task.
  const thread = `eval ${randomUUID()}`;
  const tokens = { input: 0, output: 0, estimated: false };
  let milliseconds = 0;
  let wasUseless = false;

  async function call<Fitted extends Prompt>(request: ModelRequest<Fitted>) {
    for (let tries = 0; ; tries++) {
      const began = performance.now();
      const result = await models.call({ ...request, payer, thread: request.thread && thread });
      milliseconds += performance.now() - began;
      wasUseless = !result.ok && ITS_OWN.includes(result.fault);
      if (result.ok) {
        const { usage, prompt, text, thinking = "", calls } = result;
        const isCounted = usage !== undefined && usage.input > 0;
        const written = text + thinking + (calls[0] ? JSON.stringify(calls) : "");
        tokens.input += isCounted ? usage.input : Math.ceil(sizeOf(prompt));
        tokens.output += isCounted ? usage.output : tokensIn(written);
        tokens.estimated ||= !isCounted;
        return result;
      }
      const { fault, message, retryAfter = 10 * SECOND } = result;
      if (tries < (PATIENCE[fault] ?? 0) && retryAfter <= 2 * MINUTE) {
        if (fault === "rate-limit") await pause(clock, retryAfter, request.signal);
        continue;
      }
      if (!wasUseless) breakdown.abort(new Problem(`${message} There is no score.`));
      return result;
    }
  }

  // The throwaway Reeve has nobody to show a screenshot to.
  const lent = { ...models, call, onScreenshot() {} };
  const conduct = await attempt(task, { open, folder, models: lent, signal });
  const why = judge(task, wasUseless ? { ...conduct, reply: "" } : conduct);
  const { id, kind, say } = task;
  return {
    id,
    kind,
    say,
    passed: !why,
    why,
    calls: conduct.calls.map(({ tool }) => tool),
    reply: shorten(conduct.reply, 1000),
    milliseconds: Math.round(milliseconds),
    tokens,
  };
}
