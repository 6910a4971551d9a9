/** Looking at a task's changes, merging them and pushing them. The last two ask every time. */
import { z } from "zod";
import type { Tasks } from "../../brain/delegation/tasks.ts";
import { decodeText } from "../../core/decode.ts";
import { outside } from "../../core/label.ts";
import { block, code, paragraphs } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import {
  type Call,
  defineTool,
  failure,
  type Result,
  type Success,
  type Tool,
} from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import type { Ran, Workbench } from "../../core/workbench.ts";
import { orGitsWords } from "./assignment.ts";
import type { Register } from "./register.ts";

const DIFF_SHOWN = 12_000;

export function landingTools(parts: {
  tasks: Tasks;
  register: Register;
  bench: Workbench;
}): Tool[] {
  const { tasks, register, bench } = parts;
  const common = {
    set: "projects",
    needs: "shell",
    arguments: z.object({ task: z.int().min(1) }),
  } as const;

  async function finished(id: number, { context }: Call, use: "read" | "write") {
    const task = tasks.get(id);
    const work = task?.person === context.person.id ? register.work(id) : undefined;
    const project = work && register.get(work.project);
    if (!task || !work || !project)
      throw new Problem("You have no task on a project with that number. /projects lists them.");
    if (!task.course.verdict) throw new Problem("That task is still under way.");
    if (!work.changes) throw new Problem("That task left no changes.");
    if (use === "write" && (!project.writable || project.archived))
      throw new Problem(`${project.name} is ${project.archived ? "archived" : "read-only"} now.`);
    const ground = register.ground(project, context, use);
    if (use === "write" && work.changes.isPlain !== (ground.holds === "folder"))
      throw new Problem(
        "That folder has gained or lost its repository since. Have the work done again.",
      );
    const localOnly = task.course.result?.label.localOnly || (await bench.holdsLocalOnly(ground));
    return { work, changes: work.changes, project, ground, localOnly, stamp: work.changes.stamp };
  }

  const diff = defineTool({
    ...common,
    name: "project_diff",
    description: "Show what a task changed in a project.",
    effect: "read",
    activity: "Looking at the changes",
    async prepare({ task }, call) {
      const { project, localOnly, stamp } = await finished(task, call, "read");
      const patch = register.patchOf(task);
      if (!patch)
        return failure("Those changes are too large to show. Look at the branch with git.");
      const content = decodeText(patch);
      const source = { kind: "project", name: project.name };
      const label = { ...outside(source), localOnly };
      const shown = block(shorten(content, DIFF_SHOWN));
      return {
        target: `task ${task}`,
        card: "Look at the changes",
        perform: async () => ({ ok: true, output: { source, content }, label, shown, stamp }),
      };
    },
  });

  const merge = defineTool({
    ...common,
    name: "project_merge",
    description: "Merge a task's changes into the project.",
    effect: "danger",
    deeds: ["saved"],
    activity: "Merging",
    async prepare({ task }, call) {
      const { work, changes, project, ground, stamp } = await finished(task, call, "write");
      const patch = register.patchOf(task);
      const found = await orGitsWords(bench.merge(ground, { ...changes, patch }, call.signal));
      if ("ok" in found) return found;
      const { into, head, isDone } = found;
      const target = changes.isPlain ? code(ground.name) : `${code(into)} of ${project.name}`;
      const receipt = `Merged task #${task} into ${target}`;
      // The run that merged it may have been cut off before its step was saved.
      if (isDone && work.merged && work.merged.run !== call.run)
        return failure("That task is merged already.");
      const perform = async (): Promise<Success> => {
        const merged = { into, commit: await found.perform(), run: call.run };
        register.keep({ ...work, merged }, patch);
        return { ok: true, output: "Merged.", receipt };
      };
      const how = isDone
        ? "It is there already, so this only tidies up."
        : "Your uncommitted work stays as it is, and no hook runs.";
      return {
        target: `${project.name} ${changes.commit}`,
        gist: `merging task #${task} into ${target}`,
        card: `**Merge task #${task} into ${target}?**\n\n${stamp}\n\nCommit ${code(changes.commit)}. ${how}`,
        state: head,
        perform: () => orGitsWords(perform()),
        lookUp: async () => (isDone ? perform() : undefined),
      };
    },
  });

  const push = defineTool({
    ...common,
    name: "project_push",
    description: "Push a task's branch to origin, or the branch that it was merged into.",
    effect: "danger",
    deeds: ["sent"],
    activity: "Pushing",
    async prepare({ task }, call) {
      const { work, changes, project, ground, localOnly, stamp } = await finished(
        task,
        call,
        "write",
      );
      const found = await orGitsWords(bench.push(ground, call.context, call.signal));
      if ("ok" in found) return found;
      const { into: branch, commit } = work.merged ?? { ...changes, into: changes.branch };
      const where = `${code(branch)} at ${code(found.remote)}`;
      const resultOf = ({ output: content, fault }: Ran): Result =>
        fault
          ? failure({ source: { kind: "command", name: "git push" }, content })
          : { ok: true, output: "Pushed.", receipt: `Pushed task #${task} to ${where}` };
      const card = paragraphs(
        `**Push task #${task} of ${project.name} to ${where}?**`,
        stamp,
        `Commit ${code(commit)} goes there, with every commit that leads to it. Nothing is forced.`,
        localOnly && "⚠️ This is local only, and would leave this machine.",
      );
      return {
        target: `${project.name} ${commit}`,
        gist: `pushing task #${task} to ${where}`,
        card,
        perform: () => orGitsWords(found.perform(commit, branch).then(resultOf)),
      };
    },
  });

  return [diff, merge, push];
}
