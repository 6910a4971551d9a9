/** What Reeve's own loop works on a project with. None of it reaches beyond the task's copy. */
import { z } from "zod";
import { block, code } from "../../core/markdown.ts";
import { defineTool, leaving, type Success, type Tool } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import { type AssignmentParts, assignmentOf, orGitsWords, WORKER } from "./assignment.ts";

export const READING = ["code_read", "code_search", "code_run"];
export const EDITING = "code_edit";

const path = z.string().trim().min(1).max(1000);

/** The copy is the worker's own, so after a crash it can look, and nobody need be asked. */
export async function cutOff(): Promise<Success> {
  const output = "This was cut off, and may be half done. Look at the files before you go on.";
  return { ok: true, output, receipt: "A step in the copy was cut off, and not repeated" };
}

export function workerTools(parts: AssignmentParts): Tool[] {
  const found = (kind: string, name: string, content: string): Success => ({
    ok: true,
    output: content ? { source: { kind, name: shorten(name, 60) }, content } : "There is nothing.",
  });

  const read = defineTool({
    ...WORKER,
    name: "code_read",
    description: "Read a file of the project.",
    arguments: z.object({ path }),
    effect: "read",
    activity: "Reading the code",
    async prepare({ path }, call) {
      const { copy } = assignmentOf(parts, call);
      const perform = () => orGitsWords(copy.read(path).then((text) => found("file", path, text)));
      return { target: path, card: `Read ${code(path)}`, perform };
    },
  });

  const search = defineTool({
    ...WORKER,
    name: "code_search",
    description: "Find the lines of the project that match a regular expression.",
    arguments: z.object({ pattern: z.string().min(1).max(1000) }),
    effect: "read",
    activity: "Searching the code",
    async prepare({ pattern }, call) {
      const { copy, project } = assignmentOf(parts, call);
      const attempt = async () =>
        found("search", project.name, (await copy.search(pattern)).output);
      return {
        target: project.name,
        card: "Search the code",
        perform: () => orGitsWords(attempt()),
      };
    },
  });

  const edit = defineTool({
    ...WORKER,
    name: EDITING,
    description: "Replace text that stands exactly once in a file. With no `old`, make a new file.",
    arguments: z.object({ path, old: z.string().optional(), new: z.string() }),
    effect: "write",
    deeds: ["saved", "deleted"],
    activity: "Editing the code",
    async prepare({ path, old = "", new: text }, call) {
      const { copy } = assignmentOf(parts, call);
      const receipt = `${old ? "Edited" : "Made"} ${code(shorten(path, 80))} in the copy`;
      const done: Success = { ok: true, output: "Done.", receipt };
      return {
        target: path,
        card: `In the task's copy of ${code(path)}, replace\n\n${block(old)}\n\nwith\n\n${block(text)}`,
        perform: () => orGitsWords(copy.edit(path, old, text).then(() => done)),
        lookUp: cutOff,
      };
    },
  });

  const run = defineTool({
    ...WORKER,
    name: "code_run",
    description: "Run a shell command in the project. With `network`, the person is asked first.",
    arguments: z.object({
      command: z.string().trim().min(1).max(10_000),
      network: z.boolean().optional(),
    }),
    effect: "write",
    deeds: ["ran", "saved", "deleted"],
    activity: "Running a command",
    async prepare({ command, network }, call) {
      const { copy, project } = assignmentOf(parts, call);
      const name = shorten(command.replace(/\s+/g, " "), 60);
      const card = `Run this in the task's copy of ${project.name}${network ? ", **with the internet**" : ""}?\n\n${block(command)}`;
      async function attempt(): Promise<Success> {
        const { output, fault } = await copy.run(command, network);
        const whole = [output, fault && `[Failed: ${fault}]`].filter(Boolean).join("\n");
        const how = `${network ? ", with the internet" : ""}${fault ? ` (${fault})` : ""}`;
        const receipt = `Ran ${code(name)} in the copy${how}`;
        return { ...found("command", name, whole || "It printed nothing."), receipt, fault };
      }
      return {
        target: project.name,
        perform: () => orGitsWords(attempt()),
        ...(network
          ? { ...leaving(call, `${card}\n\nIt can send the project out.`), effect: "danger" }
          : { card, lookUp: cutOff }),
      };
    },
  });

  return [read, search, edit, run];
}
