/** `project_work`: a delegated task with a copy of the project, and the one card that approves it. */
import { z } from "zod";
import { begun, type Commissions } from "../../brain/delegation/commissions.ts";
import type { Plan } from "../../brain/delegation/tasks.ts";
import { allowsSite } from "../../core/bounds.ts";
import type { Coder } from "../../core/config-coders.ts";
import { block, bullets, code } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { within } from "../../core/tokens.ts";
import { type Destination, defineTool, type Tool } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import type { Workbench } from "../../core/workbench.ts";
import { CHECK } from "./check-tool.ts";
import { CODER, coderNamed, destinationOf } from "./coder-tool.ts";
import type { Notes } from "./notes.ts";
import type { Project, Register } from "./register.ts";
import { EDITING, READING } from "./worker-tools.ts";

const CODER_TRIES = 3;
/** For all of a project's notes. The worker can read the rest by itself. */
const NOTE_TOKENS = 1200;
const LESSONS =
  'If you learned something lasting about this project that its notes lack, end with a line "Lesson: …".';
const GUIDES = {
  writes: `You are in your own copy of the project. Reeve commits it when you have answered. ${LESSONS}`,
  reads: `You are in a copy of a project that is read-only, so no change is kept. ${LESSONS}`,
};

const placeOf = ({ name, path }: Project): Destination => ({
  target: `project ${path}`,
  name: `the project ${name}`,
});

export function workTool(parts: {
  commissions: Commissions;
  register: Register;
  notes: Notes;
  bench: Workbench;
  coders: () => readonly Coder[];
}): Tool {
  const { commissions, register, notes, bench } = parts;

  return defineTool({
    set: "projects",
    needs: "shell",
    name: "project_work",
    description: "Have a worker change or study a project's code, in a copy and on its own branch.",
    arguments: z.object({
      project: z.string().optional(),
      brief: z.string().trim().min(1).max(8000).describe("All that it needs to know"),
      check: z.string().trim().max(1000).optional().describe("A shell command that must succeed"),
      coder: z.string().optional().describe("A coding program, only if the person names one"),
      steps: z.int().min(2).optional(),
    }),
    effect: "send",
    deeds: ["scheduled"],
    activity: "Delegating",
    destination(named, context) {
      const project = register
        .seenBy(context)
        .find((each) => [each.name, each.path].includes(named));
      return project && placeOf(project);
    },
    async prepare({ brief, check, steps, ...named }, call) {
      const { context, label } = call;
      const project = register.find(named.project, context);
      const writes = !!project.writable;
      const ground = register.ground(project, context, writes ? "write" : "read");
      const localOnly = label.localOnly || (await bench.holdsLocalOnly(ground));
      const coder = named.coder ? coderNamed(named.coder, parts.coders()) : undefined;
      if (coder && localOnly)
        throw new Problem("This is local only, so no coding program may have it. Name no coder.");
      if (coder?.hosts.some((host) => !allowsSite(context.bounds, host)))
        throw new Problem("That coder reaches beyond the sites that this work is kept to.");
      if (coder) bench.checkCoder(coder);
      await bench.ready();

      const tools = [...(coder ? [CODER] : READING), ...(writes && !coder ? [EDITING] : []), CHECK];
      if (tools.some((name) => context.tools?.includes(name) === false))
        throw new Problem("Work on a project also needs the worktree tools, which you lack.");
      // A task is spent when one answer is left, which a model would report with.
      const permit = commissions.permit(call, { tools, answers: coder ? CODER_TRIES + 1 : steps });
      const until = check || (writes && project.checked_by) || undefined;
      const terms = bullets(
        ground.holds === "repository"
          ? `It works in a sandbox, on a copy of the last commit of ${code(ground.name)}`
          : `It works in a sandbox, on a copy of ${code(ground.name)}`,
        writes
          ? "Your own files stay as they are until you allow a merge"
          : "The project is read-only, so nothing that it changes is kept",
        until && `Its check: ${code(until)}`,
        coder && `Done by ${code(coder.run.join(" "))}, in at most ${CODER_TRIES} paid runs`,
        coder?.hosts.length && `⚠️ It can send the project to ${coder.hosts.map(code).join(", ")}`,
        !coder && `At most ${count(permit.allowance.answers, "step")}`,
      );
      return {
        target: project.name,
        scope: placeOf(project),
        effect: coder ? "danger" : "send",
        card: `**Work on ${project.name} in the background?**\n\n${block(brief)}\n\n${terms}`,
        commit() {
          const all = notes.of(project, ground, context);
          const plan: Plan = {
            guide: writes ? GUIDES.writes : GUIDES.reads,
            reading: all.map(({ source, content }) => ({
              source,
              content: within(content, NOTE_TOKENS / all.length),
            })),
            work: coder && { tool: CODER, arguments: {} },
            check: { tool: CHECK, arguments: {}, carried: true },
            unchecked: `✗ **The work in ${project.name} ended before it was checked**, so its copy is gone`,
          };
          // Background work passes on its own grant, unless a press has just approved a coder.
          const targets = coder ? [destinationOf(coder).target] : context.task ? undefined : [];
          const marked = { ...call, label: { ...label, localOnly } };
          const task = commissions.begin(marked, { brief, until, permit, plan }, targets);
          const work = { task: task.id, project: project.name, writes, coder: coder?.name };
          register.keep(work, undefined);
          return begun(task);
        },
      };
    },
  });
}
