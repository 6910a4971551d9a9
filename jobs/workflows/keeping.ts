/** The tools that save, approve and remove a workflow. */
import { z } from "zod";
import { fingerprint } from "../../core/disk.ts";
import { fileOf, type Library } from "../../core/library.ts";
import { code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { defineTool, leaving, type Tool } from "../../core/tool.ts";
import { size } from "../../core/words.ts";
import type { Approved } from "./approved.ts";
import { choices } from "./choices.ts";
import type { Conductor } from "./conductor.ts";
import { COMMON, type Files, refusing } from "./files.ts";
import type { Outings } from "./outings.ts";
import { WORKFLOWS } from "./workflow.ts";

const { name } = choices;

/** A small model copies an example better than it follows a grammar. This one is a valid file. */
export const EXAMPLE = `phrase: news on {{topic}} # optional: words that start it
variables:
  topic: # no value: given at each start
steps:
  - tool: web_search # any tool, with its arguments
    with: { query: "{{topic}}" }
    save: found
  - prompt: "List three headlines from {{found}}" # add tools: [names] if it needs any, and model: NAME for another model
    save: list
  - ask: "Keep these? {{list}}"
    options: [Yes, No]
    save: answer
  - branch: { value: "{{answer}}", is: No } # or contains, above, below, empty
    then:
      - end: Dropped.
  - wait: 10 minutes
  - for_each: "{{list}}" # each line is {{item}}
    steps:
      - tool: file_write
        with: { path: news.txt, content: "{{item}}", append: true }`;

export function keepingTools(parts: {
  library: Library;
  files: Files;
  approved: Approved;
  outings: Outings;
  conductor: Conductor;
}): Tool[] {
  const { library, files, approved, outings, conductor } = parts;
  const saved = ({ person }: RunContext, called: string) =>
    library.has(person, called) ? library.bytes(person, called) : undefined;
  const tokenFor = (called: string, before?: Buffer, after?: Buffer) =>
    JSON.stringify([called, fingerprint(after), before?.toString("base64")]);

  /** Only a card approves, so a file that comes back has to be approved again. */
  function undo(token: string, context: RunContext): string {
    const [called, after, before] = JSON.parse(token) as [string, string, string | null];
    if (fingerprint(saved(context, called)) !== after)
      throw new Problem("That workflow has been changed since, so I left it.");
    if (before === null) library.remove(context.person, called);
    else library.write(context.person, called, Buffer.from(before, "base64"));
    approved.withdraw(context.person.id, called);
    return before === null
      ? `Removed the workflow ${code(called)}`
      : `Brought back the earlier ${code(called)}. It asks before it next runs`;
  }

  const save = defineTool({
    ...COMMON,
    name: "workflow_save",
    description:
      "Propose a workflow: steps to run again and again. Without yaml: approve its file as it is.",
    arguments: z.object({ name, yaml: z.string().optional().describe(`Such as:\n${EXAMPLE}`) }),
    effect: "send",
    deeds: ["saved"],
    activity: "Checking a workflow",
    undo,
    async prepare({ name: called, yaml }, call) {
      const target = fileOf(WORKFLOWS, called);
      const draft = yaml?.trim()
        ? `${yaml.trimEnd().replace(/^\s*```\w*\n(.*)\n```$/s, "$1")}\n`
        : undefined;
      const bytes = draft === undefined ? undefined : Buffer.from(draft);
      if (bytes && bytes.length > WORKFLOWS.maxBytes)
        throw new Problem(`A workflow holds at most ${size(WORKFLOWS.maxBytes)}.`);
      const examining = () => files.examine(called, call, draft);
      // A fault in a draft quotes only the call's own arguments, and must not expose the model that mends it.
      const found = await (bytes ? examining() : refusing(called, examining));
      if ("ok" in found) return found;
      const before = saved(call.context, called);
      const verb = bytes ? (before ? "Replace and approve" : "Save and approve") : "Approve";
      return {
        target,
        state: JSON.stringify([fingerprint(before), found.terms]),
        ...leaving(call, found.card(`**${verb} the workflow** ${code(called)}?`)),
        commit() {
          if (bytes) library.write(call.context.person, called, bytes);
          found.approve();
          const shown = `${code(`/workflow run ${called}`)} starts it.`;
          const receipt = `${bytes ? "Saved" : "Approved"} the workflow ${code(called)}`;
          return {
            ok: true,
            output: `It is ready, and has not run. ${shown}`,
            shown,
            receipt,
            undo: bytes && tokenFor(called, before, bytes),
          };
        },
      };
    },
  });

  const remove = defineTool({
    ...COMMON,
    name: "workflow_remove",
    description: "Remove a workflow, and stop it if it is under way.",
    arguments: z.object({ name }),
    deeds: ["deleted"],
    activity: "Removing a workflow",
    undo,
    async prepare({ name: called }, { context: { person } }) {
      const bytes = library.bytes(person, called);
      return {
        target: fileOf(WORKFLOWS, called),
        card: `**Remove** the workflow ${code(called)}?`,
        state: fingerprint(bytes),
        commit() {
          for (const outing of outings.open(person.id))
            if (outing.name === called) conductor.stop(outing);
          approved.withdraw(person.id, called);
          library.remove(person, called);
          return {
            ok: true,
            output: "Removed.",
            receipt: `Removed the workflow ${code(called)}`,
            undo: tokenFor(called, bytes),
          };
        },
      };
    },
  });

  return [save, remove];
}
