/** How a script in the workspace becomes a tool, and stops being one. */
import { extname } from "node:path";
import { z } from "zod";
import { ARGUMENT_TYPES, type Argument, TOOL_NAME } from "../../core/config-shell.ts";
import { PREFIX } from "../../core/custom-tools.ts";
import { decodeText, isBinary } from "../../core/decode.ts";
import { explained, fingerprint, readBytes } from "../../core/disk.ts";
import { ifThere } from "../../core/held-folder.ts";
import { block, code } from "../../core/markdown.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { defineTool, failure, type Tool } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import type { Fence } from "../files/fence.ts";
import { type Named, SET, signatureOf } from "./named-tools.ts";
import type { Script, Scripts } from "./scripts.ts";

/** The card shows all of it, and someone has to read that. */
const MAX_SOURCE = 10_000;
const INTERPRETERS: Record<string, string> = {
  ".sh": "bash",
  ".py": "python3",
  ".js": "node",
  ".mjs": "node",
};

const name = z
  .string()
  .overwrite((given) => given.replace(new RegExp(`^${PREFIX}`), ""))
  .refine((given) => TOOL_NAME.test(given), "write a short name in small letters, digits and _");

export function proposalTools(
  scripts: Scripts,
  fence: Fence,
  registered: () => readonly Named[],
  sandboxed: () => boolean,
): Tool[] {
  const common = {
    set: "shell",
    needs: "manage",
    undo(token: string) {
      const undone = scripts.takeBack(token);
      if (!undone) throw new Problem("That tool has changed since then, so I left it as it is.");
      return `${scripts.find(undone) ? "Brought back the earlier" : "Removed the"} tool ${code(undone)}`;
    },
  } as const;

  function refuseRegistered(wanted: string): void {
    if (!registered().some((each) => each.name === wanted)) return;
    throw new Problem(
      `${code(wanted)} is registered in config.yaml, and only the owner changes that.`,
    );
  }

  const propose = defineTool({
    ...common,
    name: "tool_propose",
    opens: SET,
    description: "Make a script in the workspace a lasting tool. Try it with shell_run first.",
    arguments: z.object({
      name,
      description: z.string().trim().min(1).max(200),
      path: z.string(),
      arguments: z
        .array(z.string())
        .max(10)
        .optional()
        .describe('Passed in this order, such as "city", "days:number"'),
      network: z.boolean().optional(),
    }),
    // It is code that will run later without a card, so no grant may stand in for the yes.
    effect: "danger",
    deeds: ["saved"],
    activity: "Proposing a tool",
    async prepare({ path, arguments: given = [], network = false, ...about }, { context }) {
      refuseRegistered(about.name);
      const script = {
        ...about,
        network,
        arguments: argumentsIn(given),
        ...read(path, fence, context),
      };
      const earlier = scripts.find(script.name);
      return {
        target: `${script.name} sha256:${script.hash}`,
        card: `**${earlier ? "Replace the tool with this script?" : "Add this script as a tool?"}**\n\n${termsOf(script, sandboxed())}`,
        state: earlier?.hash,
        commit: () => ({
          ok: true,
          output: `Approved. You can now call ${PREFIX}${script.name}.`,
          receipt: `${earlier ? "Replaced" : "Added"} the tool ${code(script.name)} (${code(script.hash.slice(0, 12))})`,
          undo: scripts.put(script.name, script),
        }),
      };
    },
  });

  const remove = defineTool({
    ...common,
    name: "tool_remove",
    description: "Remove a tool that was made from a script.",
    arguments: z.object({ name }),
    effect: "write",
    deeds: ["deleted"],
    activity: "Removing a tool",
    async prepare({ name: wanted }) {
      refuseRegistered(wanted);
      if (!scripts.find(wanted)) return failure("There is no such tool. /tool lists them.");
      const receipt = `Removed the tool ${code(wanted)}`;
      return {
        target: wanted,
        card: `Remove the tool ${code(wanted)}?`,
        commit: () => ({ ok: true, output: "Removed.", receipt, undo: scripts.put(wanted) }),
      };
    },
  });

  return [propose, remove];
}

export function termsOf(script: Script, sandboxed: boolean): string {
  const runBy = `Run by ${code(script.interpreter.join(" "))}`;
  const reach = sandboxed
    ? [
        `${runBy} in the sandbox, for whoever may use the shell`,
        script.network ? "It uses the internet, and so asks each time" : "It has no network",
      ]
    : [`${runBy} with no sandbox, since that is switched off, and so it asks each time`];
  const terms = [
    `Use: ${code(signatureOf(script))}`,
    `The model is told: ${code(script.description)}`,
    ...reach,
    `SHA-256: ${code(script.hash)}`,
  ];
  return `${block(script.source.trimEnd())}\n\n${terms.map((term) => `- ${term}`).join("\n")}`;
}

function read(written: string, fence: Fence, context: RunContext) {
  const bytes = explained(() => {
    const { path, holds, inWorkspace } = fence(written, "read", context);
    return holds === "file" && inWorkspace && ifThere(path, readBytes);
  });
  if (!bytes) throw new Problem("There is no such file in the workspace. Save the script first.");
  const source = decodeText(bytes);
  if (isBinary(bytes) || !source.trim()) throw new Problem("That file holds no script.");
  if (source.length > MAX_SOURCE) {
    throw new Problem(
      `A script can have at most ${count(MAX_SOURCE, "character")}, so that it can be read on a card.`,
    );
  }
  const extension = /^\.\w{1,8}$/.exec(extname(written).toLowerCase())?.[0] ?? "";
  const interpreter = (/^#![ \t]*(\S.*)/.exec(source)?.[1] ?? INTERPRETERS[extension])
    ?.trim()
    .split(/\s+/);
  if (!interpreter)
    throw new Problem("Begin the script with a #! line, or name it .sh, .py or .js.");
  return { source, hash: fingerprint(Buffer.from(source)), interpreter, extension };
}

function argumentsIn(given: readonly string[]): Argument[] {
  const all = given.map((written) => {
    const [word = "", kind = "text"] = written
      .replace("?", "")
      .trim()
      .split(/\s*:\s*/);
    const type = ARGUMENT_TYPES.find((each) => each === kind.replace("string", "text"));
    if (type && TOOL_NAME.test(word)) return { name: word, type, optional: written.includes("?") };
    throw new Problem(
      "Write each argument as name, name:number or name:boolean, with ? if it is optional.",
    );
  });
  if (new Set(all.map((each) => each.name)).size === all.length) return all;
  throw new Problem("Give each argument a name of its own.");
}
