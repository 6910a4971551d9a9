/** The ways to look at a task or cancel it: tools, `/tasks` and a button. */
import { z } from "zod";
import type { ButtonHandler, Command } from "../../core/command.ts";
import type { Feature } from "../../core/feature.ts";
import { derive, isOutside, MODEL } from "../../core/label.ts";
import { block } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { defineTool } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import type { Steps } from "../run/steps.ts";
import { type Board, CANCEL, titleOf, VERDICTS } from "./board.ts";
import { type Delegation, RESULT } from "./delegation.ts";
import { type Delegated, nameOf, type Tasks } from "./tasks.ts";
import type { Workers } from "./workers.ts";

/** Where code made the call that delegated it, no model retells it. */
const REPORT_SHOWN = 3000;
const number = z.int().min(1);

export function following(parts: {
  steps: Steps;
  tasks: Tasks;
  workers: Workers;
  board: Board;
  delegation: Delegation;
}): Feature {
  const { steps, tasks, workers, board, delegation } = parts;
  const common = { set: "tasks", needs: "jobs" } as const;

  function find(person: Person, id: number): Delegated {
    const task = tasks.get(id);
    if (task?.person === person.id) return task;
    throw new Problem("You have no task with that number. /tasks lists them.");
  }

  function cancel(person: Person, id: number): string {
    const task = find(person, id);
    if (task.course.verdict) throw new Problem(`That task has ended: it ${board.standing(task)}.`);
    delegation.cancel(task);
    return `Stopped task #${id}`;
  }

  const listFor = ({ id }: Person) => tasks.latest(id);
  const lineFor = (task: Delegated) => `- Task ${titleOf(task)}, ${board.standing(task)}`;

  const result = defineTool({
    ...common,
    name: RESULT,
    description: "Read a task's result. With no number, list the tasks.",
    arguments: z.object({ task: number.optional() }),
    effect: "read",
    activity: "Looking at a task",
    async prepare({ task: id }, { context: { person, task: own }, carried }) {
      if (own && !carried) throw new Problem("The results of your tasks come by themselves.");
      const chosen = id === undefined ? listFor(person) : [find(person, id)];
      const task = id === undefined ? undefined : chosen[0];
      const label = derive(
        MODEL,
        chosen.map(({ orders, course }) => (task && course.result ? course.result : orders).label),
      );
      const stamp = task?.course.stamp;
      const content = [
        chosen.map(lineFor).join("\n") || "There are none.",
        stamp,
        task?.course.result?.text,
      ]
        .filter(Boolean)
        .join("\n\n");
      const output = isOutside(label)
        ? { source: { kind: "task", name: id ? `#${id}` : "list" }, content }
        : content;
      const verdict = carried ? task?.course.verdict : undefined;
      return {
        target: id ? `task ${id}` : "tasks",
        card: "Look at a task",
        async perform() {
          if (!task || !verdict) return { ok: true, output, label, stamp };
          const receipt = `Task #${task.id} ${VERDICTS[verdict]}`;
          const deeds = steps
            .actionsIn(task.course.runs)
            .flatMap((call) => (call.state === "done" && call.deeds) || []);
          const ok = verdict === "done" || verdict === "passed";
          const report = task.course.result?.text;
          const shown = report && block(shorten(report, REPORT_SHOWN));
          const told = { output, label, receipt, stamp, shown };
          return ok ? { ok, ...told, deeds } : { ok, ...told };
        },
      };
    },
  });

  const canceller = defineTool({
    ...common,
    name: "task_cancel",
    description: "Stop a task.",
    arguments: z.object({ task: number }),
    effect: "write",
    activity: "Stopping a task",
    prepare: async ({ task: id }, { context: { person } }) => ({
      target: nameOf(find(person, id)),
      card: `Stop task #${id}`,
      commit: () => ({ ok: true, output: "Stopped.", receipt: cancel(person, id) }),
    }),
  });

  const command: Command = {
    name: "tasks",
    summary: "List or cancel the work that I do in the background",
    needs: "jobs",
    run({ person, argument }) {
      const [, id] = /^(?:cancel|stop) +#?(\d{1,15})$/i.exec(argument) ?? [];
      if (id) return { markdown: `${cancel(person, Number(id))}.` };
      if (argument)
        throw new Problem("Send /tasks to list them, or `/tasks cancel 3` to stop one.");
      const all = listFor(person);
      const open = all.filter(({ course }) => !course.verdict);
      const buttons = open.map(({ id }) => ({ label: `Cancel #${id}`, data: `${CANCEL}:${id}` }));
      return {
        markdown:
          all.map(lineFor).join("\n") ||
          "There are no tasks. Ask me to do something in the background.",
        ...(open.length > 0 && {
          buttons,
          withoutButtons: "To stop one, send `/tasks cancel` and its number.",
        }),
      };
    },
  };

  const button: ButtonHandler = {
    prefix: CANCEL,
    press: ({ person, argument }) => `${cancel(person, Number(argument) || 0)}.`,
  };

  return {
    tools: [result, canceller],
    commands: [command],
    buttons: [button],
    start: () => workers.start(),
    stop: () => board.stop(),
  };
}
