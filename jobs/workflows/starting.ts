/** `workflow_run`. A workflow holds only what the run that makes this call holds. */
import { z } from "zod";
import { less } from "../../brain/delegation/permit.ts";
import type { Workers } from "../../brain/delegation/workers.ts";
import type { Grants } from "../../brain/gate/grants.ts";
import type { Runs } from "../../brain/run/runs.ts";
import type { Steps } from "../../brain/run/steps.ts";
import type { Clock } from "../../core/clock.ts";
import { isOutside } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Call, type Change, defineTool, type Failure, type Tool } from "../../core/tool.ts";
import { reachOf } from "../control/destinations.ts";
import { type Choices, choices, choicesIn, startOf } from "./choices.ts";
import type { Conductor } from "./conductor.ts";
import { COMMON, type Files, refusing } from "./files.ts";
import type { Course, Outings } from "./outings.ts";
import type { Telling } from "./telling.ts";
import { RUN } from "./workflow.ts";

/** The run that waits has to take the result in, and to report. */
const KEPT_BACK = { answers: 2, tokens: 0 };

/** A later start passes over the file's own questions and checks, so a grant has to name it. */
function scopeOf(name: string, from?: string) {
  const target = `workflow ${name}${from ? ` from step ${from}` : ""}`;
  return { target, name: `the ${target}` };
}

export function startingTool(parts: {
  clock: Clock;
  grants: Grants;
  runs: Runs;
  steps: Steps;
  workers: Workers;
  files: Files;
  outings: Outings;
  conductor: Conductor;
  telling: Telling;
}): Tool {
  const { clock, grants, runs, steps, workers, files, outings, conductor, telling } = parts;

  async function start(args: Choices, call: Call): Promise<Change | Failure> {
    const { name } = args;
    const { run, context } = call;
    const { person, address, abilities, tools, bounds, unrecalled, task } = context;
    const found = await refusing(name, () => files.examine(name, call));
    if ("ok" in found) return found;
    const { workflow, hash, label, terms, isApproved, card, approve } = found;
    const usual = Object.entries(workflow.variables).flatMap(([key, text]) =>
      text === null ? [] : [[key, { text, label }] as const],
    );
    // So that a person can mend the file of one that broke off, and go on from there.
    const earlier =
      args.from && !(task || tools || bounds) ? outings.latest(person.id, name)?.course : undefined;
    const had = { ...Object.fromEntries(usual), ...(earlier?.state !== "done" && earlier?.values) };
    const chosen = () => startOf(workflow, args, had, call);
    const beginning = isApproved ? chosen() : await refusing(name, chosen);
    if ("ok" in beginning) return beginning;
    const limits = { abilities, tools, bounds, unrecalled };
    const question = `**${isApproved ? "Start" : "Approve and start"} the workflow** ${code(name)}${choicesIn(args)}`;
    // A job is set up by preparing this call, which may well be while its workflow is under way.
    if (!isApproved) outings.checkRoom(person.id, name);
    const scope = scopeOf(name, args.from);
    // Its grant holds for outside values too, which a yes for an hour must not unlock.
    const mustBeNamed = isOutside(call.label) && (bounds?.effects?.includes("send") ?? true);
    const isNamed = grants
      .forRun(run, context)
      .some(
        (grant) => grant.task && grant.tools.includes(RUN) && grant.targets.includes(scope.target),
      );
    // With no card and no grant for this start, background work reaches only what it could itself.
    const isLent = task && isApproved && !isNamed && !mustBeNamed;
    return {
      target: scope.target,
      state: hash,
      // With no scope, no grant can stand in for the card that shows the file.
      ...(isApproved
        ? {
            card: `${question}\n\nIt may reach: ${reachOf(terms.places)}`,
            scope,
            ...(mustBeNamed && { effect: "send" }),
          }
        : { card: card(question), effect: "send" }),
      commit() {
        outings.checkRoom(person.id, name);
        if (!isApproved) approve();
        if (task) runs.wait(run, "workflow");
        const allowance = less(workers.leftFor({ id: run, context }, steps.of(run)), KEPT_BACK);
        const course: Course = {
          state: "going",
          ...beginning,
          loops: {},
          turns: {},
          runs: [],
          left: allowance,
          since: clock.now(),
          parent: task && run,
          under: isLent ? (task.under ?? task.id) : undefined,
        };
        const orders = { workflow, hash, label, address, limits, allowance };
        conductor.go(outings.add({ person: person.id, name, orders, course }));
        const output =
          "It has begun, and its result will come by itself. Do not take its steps too.";
        return { ok: true, output, receipt: `Began the workflow ${code(name)}` };
      },
    };
  }

  function handIn(id: number): Change {
    const outing = outings.get(id);
    if (!outing) throw new Problem("Its record is gone.");
    const { target } = scopeOf(outing.name);
    return { target, card: "Take in a workflow's result?", commit: () => telling.result(outing) };
  }

  return defineTool({
    ...COMMON,
    name: RUN,
    description: "Start a saved workflow. Its result comes by itself.",
    arguments: z.object(choices),
    deeds: ["scheduled"],
    activity: "Starting a workflow",
    destination: (named, { person }) =>
      files.names(person).includes(named) ? scopeOf(named) : undefined,
    prepare: async (args, call) =>
      call.carried ? handIn(Number(call.carried)) : start(args, call),
  });
}
