/** After each try, code commits the copy, runs the check on that commit, and writes the stamp. */
import { z } from "zod";
import { Problem } from "../../core/problem.ts";
import { type Call, defineTool, type Success, type Tool } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import { type AssignmentParts, assignmentOf, orGitsWords, WORKER } from "./assignment.ts";
import { stampOf } from "./stamp.ts";

export const CHECK = "code_check";

export function checkTool(parts: AssignmentParts & { mask: (text: string) => string }): Tool {
  const { register, mask } = parts;

  /** All of it can be done again after a crash, and then finds the same. */
  async function check(call: Call): Promise<Success> {
    const { task, work, project, ground, copy } = assignmentOf(parts, call);
    const { brief, until: command } = task.orders;
    const subject = shorten(brief.trim().split("\n")[0] ?? "", 72);
    const changes = await copy.record(mask(`${subject}\n\nReeve's task #${task.id}.`));
    const { branch, base, commit, files, patch } = changes;
    const isPlain = ground.holds !== "repository";
    const keeps = work.writes && !!project.writable && files.length > 0 && !(isPlain && !patch);
    if (keeps) register.ground(project, call.context, "write");
    const ran = command ? await copy.run(command) : undefined;
    if (keeps && !isPlain) await copy.publish(changes);
    if (ran?.fault) await copy.reopen();

    const text = patch?.toString() ?? "";
    const stamp = stampOf({
      task: task.id,
      project: project.name,
      changes,
      holdsSecret: mask(text) !== text,
      kept: !keeps ? "nowhere" : isPlain ? "patch" : "branch",
      check: command ? { command, fault: ran?.fault, usual: project.checked_by } : undefined,
      report: task.course.result?.text ?? "",
    });
    const { [call.run]: _own, ...earlier } = work.tries ?? {};
    const tries = { ...earlier, [call.run]: commit };
    const kept = keeps ? { branch, base, commit, isPlain, stamp } : undefined;
    register.keep({ ...work, tries, changes: kept }, kept && patch);
    return {
      ok: true,
      output: { source: { kind: "project", name: project.name }, content: ran?.output ?? "" },
      receipt: command ? "Ran the check" : "Looked at what had changed",
      stamp,
      fault: ran?.fault,
      ends: !work.writes || Object.values(earlier).includes(commit),
    };
  }

  return defineTool({
    ...WORKER,
    name: CHECK,
    description: "Reeve alone calls this, after your answer.",
    arguments: z.object({}),
    effect: "write",
    activity: "Checking the work",
    async prepare(_none, call) {
      const { project } = assignmentOf(parts, call);
      if (!call.carried) throw new Problem("This follows by itself. Answer when you are done.");
      return {
        target: project.name,
        card: `Commit the task's copy of ${project.name} on its own branch, and check it?`,
        perform: () => orGitsWords(check(call)),
        lookUp: () => check(call),
      };
    },
  });
}
