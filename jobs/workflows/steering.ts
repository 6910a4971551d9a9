/** Pausing, resuming and stopping, by a tool or by the buttons under a workflow's progress. */
import { z } from "zod";
import type { Clock } from "../../core/clock.ts";
import type { ButtonHandler } from "../../core/command.ts";
import { code, unmarked } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { type Call, defineTool } from "../../core/tool.ts";
import { type Choices, choices, choicesIn, startOf } from "./choices.ts";
import type { Conductor } from "./conductor.ts";
import { COMMON, type Files, NOT_IN_PRIVATE } from "./files.ts";
import { isOver, type Outing, type Outings } from "./outings.ts";
import { BUTTON } from "./telling.ts";
import { CONTROL, isSkippable, quote, titleOf } from "./workflow.ts";

const action = z.enum(["pause", "resume", "skip", "stop"]);
const VERBS = { pause: "Pause", resume: "Resume", skip: "Skip the failed step of", stop: "Stop" };

type Order = Choices & { readonly action: z.output<typeof action> };

const goesOn = (order: Order) => order.action === "resume" || order.action === "skip";

export function steering(parts: {
  clock: Clock;
  files: Files;
  outings: Outings;
  conductor: Conductor;
}) {
  const { clock, files, outings, conductor } = parts;

  /** Throws a `Problem` now if it can't be done. What it returns does it, and gives the receipt. */
  function plan(outing: Outing | undefined, order: Order, call?: Call): () => string {
    const called = `the workflow ${quote(order.name)}`;
    const revives = goesOn(order) && outing?.course.state === "failed";
    if (!outing || (isOver(outing) && !revives))
      throw new Problem(`${quote(order.name)} isn't under way. Send /workflow to see what is.`);
    const { name, orders, course } = outing;
    if (order.action === "stop") {
      return () => {
        conductor.stop(outing);
        return `Stopped ${called}`;
      };
    }
    if (order.action === "pause") {
      return () => {
        conductor.pause(outing);
        return `Paused ${called}${course.busy ? ", once its present step is over" : ""}`;
      };
    }
    if (course.state === "going") throw new Problem(`${quote(name)} isn't paused.`);
    if (order.from && course.busy)
      throw new Problem(
        "Its present step isn't over. Wait for that, or stop it and run it from the step that you want.",
      );
    if (revives) outings.checkRoom(outing.person, name);
    if (revives && call && files.hashOf(call.context.person, name) !== orders.hash) {
      const again = code(`/workflow run ${name} from STEP`);
      throw new Problem(
        `Its file has changed since it failed. ${again} goes on in the new one, with the values that it had.`,
      );
    }
    const step = orders.workflow.steps[course.at];
    const skips = order.action === "skip";
    if (skips && !(revives && isSkippable(step)))
      throw new Problem(
        "No step has failed that can be skipped. Resume it from the step that you want.",
      );
    const at = skips ? step?.next : course.at;
    const start = call && startOf(orders.workflow, order, course.values, call, at);
    return () => {
      Object.assign(course, start, { since: clock.now() }, order.from && { loops: {}, turns: {} });
      // Its receipts have been given, and whatever waited for it has gone on.
      if (revives) {
        const { at, values, loops, since } = course;
        const afresh = { state: "going", turns: {}, runs: [], left: orders.allowance } as const;
        Object.assign(outing, { course: { ...afresh, at, values, loops, since } });
      }
      const receipt = `Resumed ${called} at ${titleOf(orders.workflow, course.at)}`;
      conductor.go(outing);
      return receipt;
    };
  }

  const tool = defineTool({
    ...COMMON,
    name: CONTROL,
    description: "Pause, resume or stop a workflow, or skip the step at which it failed.",
    arguments: z.object({ action, ...choices }),
    activity: "Steering a workflow",
    async prepare(order, call) {
      const { person, task, tools, bounds } = call.context;
      // It goes on within the limits of whoever started it, which may be wider than these.
      if (goesOn(order) && (task || tools || bounds))
        throw new Problem(
          `Only the person can resume it, with ${code(`/workflow resume ${order.name}`)}.`,
        );
      if (goesOn(order) && call.context.private) throw new Problem(NOT_IN_PRIVATE);
      const planned = () => plan(outings.latest(person.id, order.name), order, call);
      // Once now, so that nobody is asked about what would be refused, and afresh when it is allowed.
      planned();
      // A model that is told to carry on must not be what repeats an action.
      const { state, hasActed } = outings.latest(person.id, order.name)?.course ?? {};
      const repeats =
        goesOn(order) &&
        (order.from || (order.action === "resume" && state === "failed" && hasActed));
      return {
        ...(repeats && !call.context.scripted && { effect: "send" }),
        target: `workflow ${order.name}`,
        card: `**${VERBS[order.action]}** the workflow ${code(order.name)}${choicesIn(order)}${repeats ? "\n\nThis may repeat what it has already done." : ""}`,
        commit: () => ({ ok: true, output: "Done.", receipt: planned()() }),
      };
    },
  });

  const button: ButtonHandler = {
    prefix: BUTTON,
    press({ person, argument }) {
      const [verb, id] = argument.split(":");
      const [chosen, outing] = [action.safeParse(verb).data, outings.get(Number(id) || 0)];
      if (!chosen || outing?.person !== person.id || isOver(outing))
        return "That run of the workflow is over.";
      return `${unmarked(plan(outing, { name: outing.name, action: chosen })())}.`;
    },
  };

  return { tool, button };
}
