/** `/tool`: the household's own tools, listed, shown and run with no model. */
import type { Command, Shortcut } from "../../core/command.ts";
import type { Registered } from "../../core/config-shell.ts";
import { PREFIX } from "../../core/custom-tools.ts";
import { block, code, literal } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { shorten } from "../../core/words.ts";
import { quoted, signatureOf } from "./named-tools.ts";
import { termsOf } from "./proposals.ts";
import type { Script } from "./scripts.ts";

const PAIR = /(\w+)=(?:["“]([^"”]*)["”]|(\S*))(?:\s+|$)/gy;
const USAGE =
  "`/tool run NAME key=value` runs one. `/tool show NAME` and `/tool remove NAME` do as they say.";
const NONE =
  "There are no tools of your own yet. An owner can ask me to write a script and keep it as one, " +
  "or register a command under `shell.commands` in config.yaml.";

export function toolCommand(
  all: () => readonly (Registered | Script)[],
  sandboxed: () => boolean,
): Command {
  function read(argument: string) {
    const [, verb = "", name, rest = ""] =
      /^(run|show|remove)\s+(\S+)\s*(.*)$/is.exec(argument) ?? [];
    if (!name) throw new Problem(USAGE);
    const tool = all().find((each) => [each.name, PREFIX + each.name].includes(name.toLowerCase()));
    if (tool) return { verb: verb.toLowerCase(), tool, rest };
    throw new Problem(
      `There is no tool called ${code(shorten(name, 60))}. Send /tool to see them.`,
    );
  }

  function asCall(argument: string): Shortcut | undefined {
    const { verb, tool, rest } = read(argument);
    if (verb !== "run") return undefined;
    const pairs = [...rest.matchAll(PAIR)];
    const values = Object.fromEntries(pairs.map(([, key, spaced, bare]) => [key, spaced ?? bare]));
    const isWhole = pairs.map(([pair]) => pair).join("") === rest;
    if (isWhole && tool.arguments.every(({ name, optional }) => optional || name in values)) {
      return { tool: PREFIX + tool.name, arguments: values };
    }
    throw new Problem(
      `Write ${code(`/tool run ${signatureOf(tool)}`)}, with quotes around a value that has spaces.`,
    );
  }

  return {
    name: "tool",
    summary: "List or run the tools that were added to me",
    needs: "shell",
    asCall,
    run({ argument }) {
      if (!argument) {
        const lines = all().map(
          (each) => `- ${code(signatureOf(each))}: ${literal(each.description)}`,
        );
        return { markdown: lines.length > 0 ? `${lines.join("\n")}\n\n${USAGE}` : NONE };
      }
      const { verb, tool } = read(argument);
      if (verb === "run") return asCall(argument);
      if (verb === "remove") return { tool: "tool_remove", arguments: { name: tool.name } };
      if ("source" in tool) return { markdown: termsOf(tool, sandboxed()) };
      const where = tool.sandbox && sandboxed() ? "in the sandbox" : "with no sandbox";
      return {
        markdown: `${block(tool.run.map(quoted).join(" "))}\n\nIt is registered in config.yaml, and runs ${where}.`,
      };
    },
  };
}
