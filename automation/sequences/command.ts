/** `/sequence`, which needs no model. */
import type { Command, Shortcut } from "../../core/command.ts";
import { decodeText } from "../../core/decode.ts";
import type { Library } from "../../core/library.ts";
import { block, code } from "../../core/markdown.ts";
import type { Person } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { pairsIn, signatureOf } from "../../core/variables.ts";
import { count, shorten } from "../../core/words.ts";
import { fileOf, readSequence } from "./library.ts";
import { RUN } from "./replay.ts";

const MAX_SHOWN = 12_000;
const USAGE = [
  "`/sequence save NAME item=tea` keeps my latest browser or desktop task, with `tea` as a variable.",
  "`/sequence record NAME ADDRESS` records your own clicks.",
  "`/sequence run NAME item=coffee` replays one. There are also `show NAME` and `remove NAME`.",
].join("\n");

export function sequenceCommand(library: Library): Command {
  function asCall(argument: string): Shortcut | undefined {
    const { verb, name, rest } = read(argument);
    if (verb !== "run") return undefined;
    return { tool: RUN, arguments: { name, values: pairsIn(rest) } };
  }

  return {
    name: "sequence",
    summary: "Save, record or replay a browser or desktop task",
    needs: "files",
    asCall,
    run({ argument, person }) {
      if (!argument) return { markdown: `${listSequences(library, person)}\n\n${USAGE}` };
      const { verb, name, rest } = read(argument);
      if (verb === "run") return asCall(argument);
      if (verb === "save") {
        return { tool: "sequence_save", arguments: { name, variables: pairsIn(rest) } };
      }
      const [, url, profile] = /^(\S+)(?:\s+(fresh|signed-in))?$/.exec(rest) ?? [];
      if (verb === "record" ? !url : rest) throw new Problem(USAGE);
      if (verb === "record") return { tool: "sequence_record", arguments: { name, url, profile } };
      if (verb === "remove") return { tool: "sequence_remove", arguments: { name } };
      const text = shorten(decodeText(library.bytes(person, name)).trim(), MAX_SHOWN);
      return { markdown: `${code(fileOf(name))} in your workspace:\n${block(text)}` };
    },
  };
}

/** As Markdown. */
export function listSequences(library: Library, person: Person): string {
  const lines = library.names(person).map((name) => {
    try {
      const sequence = readSequence(library, person, name).content;
      const steps = count(sequence.steps.length, `${sequence.in} step`);
      return `- ${signatureOf(name, sequence.variables)}: ${steps}`;
    } catch (error) {
      if (error instanceof Problem) return `- ${code(name)}: ${error.message}`;
      throw error;
    }
  });
  return lines.join("\n") || "You have no sequences yet.";
}

function read(argument: string) {
  const [, verb = "", name, rest = ""] =
    /^(run|save|record|show|remove)\s+(\S+)\s*(.*)$/is.exec(argument) ?? [];
  if (!name) throw new Problem(USAGE);
  return { verb: verb.toLowerCase(), name, rest };
}
