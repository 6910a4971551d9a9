/** Has a call's tool work out what it would do, which changes nothing yet. */
import type { Log } from "../../core/log.ts";
import { Problem } from "../../core/problem.ts";
import {
  type Action,
  type Change,
  type Failure,
  failure,
  type Question,
  type Tool,
} from "../../core/tool.ts";
import { permits } from "../gate/gate.ts";
import type { Channels } from "../inbox/channels.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Runs } from "./runs.ts";
import type { Shift } from "./shift.ts";
import type { CallStep } from "./steps.ts";
import type { Transcripts } from "./transcripts.ts";

export const NOT_PERMITTED = failure("This tool is not permitted for this person in this chat.");

export interface Prepared {
  readonly tool: Tool;
  readonly action: Action | Change;
}

export interface PreparingParts {
  log: Log;
  runs: Runs;
  toolbox: Toolbox;
  channels: Channels;
  transcripts: Transcripts;
}

export async function prepare(
  parts: PreparingParts,
  { run, signal, progress }: Shift,
  step: CallStep,
): Promise<Prepared | Question | Failure> {
  const { log, runs, toolbox, channels, transcripts } = parts;
  const { context } = run;
  const tool = toolbox.find(step.tool);
  if (!tool) return failure(toolbox.adviceFor(step.tool, context));
  // The gate would refuse it anyway, and preparing could reveal what exists.
  if (!permits(context, tool)) return NOT_PERMITTED;
  const reading = toolbox.read(tool, step.arguments);
  if ("advice" in reading) return failure(reading.advice);
  progress.using(tool.activity, tool.name);
  runs.emit("busy", run, tool.activity);
  const uploadLimit = context.task?.delegated
    ? 0
    : channels.fileLimit(context.address.channel, "upload");
  const said = transcripts.lastWords(run);
  const action = await tool
    .prepare(reading.values, {
      run: run.id,
      context,
      label: step.label,
      said,
      uploadLimit,
      at: step.amendedAt ?? step.at,
      answers: step.answers ?? [],
      carried: step.carried,
      signal,
    })
    .catch((error: unknown) => broke(log, step, error));
  if ("question" in action && context.task?.delegated) return unasked(action);
  return "target" in action ? { tool, action } : action;
}

export function broke(log: Log, call: CallStep, err: unknown): Failure {
  if (err instanceof Problem) return failure(err.message);
  log.error({ err, step: call.id, tool: call.tool }, "a tool failed");
  return failure("The tool broke. The details are in Reeve's log.");
}

/** A worker never speaks to the person. A question may quote anything that its tool has seen. */
export function unasked({ question }: Question): Failure {
  const content = `Not done: only the person could answer this, so put it in your report.\n\n${question}`;
  return failure({ source: { kind: "question", name: "from a tool" }, content });
}
