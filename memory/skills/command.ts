/** `/skills`. */
import { renameSync } from "node:fs";
import { join } from "node:path";
import type { Command, Request } from "../../core/command.ts";
import { explain, makeFolder } from "../../core/disk.ts";
import type { Services } from "../../core/feature.ts";
import { block, code, literal, paragraphs } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { describeLimit, toolsNamed } from "../../core/tool-limits.ts";
import { shorten } from "../../core/words.ts";
import { type Repertoire, type Skill, skipped } from "./repertoire.ts";

const REMOVED = ".removed";
const USAGE =
  'I use a skill when your request fits it, or names it. `/skills NAME` shows one, and "turn that into a skill" proposes one.';

export function skillsCommand(
  parts: Pick<Services, "clock" | "audit" | "catalogue"> & { repertoire: Repertoire },
): Command {
  const { clock, audit, catalogue, repertoire } = parts;

  function list(): string {
    const { skills, faults } = repertoire.look();
    const lines = skills.map(
      ({ name, description }) => `- ${code(name)}: ${literal(shorten(description, 160))}`,
    );
    return paragraphs(lines.join("\n"), faults.length > 0 && skipped(faults), USAGE);
  }

  function show({ name, description, tools, body }: Skill): string {
    const { unknown } = toolsNamed(tools ?? [], catalogue());
    return paragraphs(
      `${code(name)}, with ${describeLimit(tools?.filter((tool) => !unknown.includes(tool)))}: ${literal(description)}`,
      unknown.length > 0 && `It also lists ${unknown.map(code).join(", ")}, which I don't have.`,
      block(shorten(body, 12_000)),
    );
  }

  function remove({ person }: Request, { name, folder }: Skill): string {
    if (person.role !== "owner") throw new Problem("Only the owner can remove a skill.");
    if (!folder)
      throw new Problem("That skill comes with Reeve. One of the same name replaces it.");
    const kept = `${REMOVED}/${folder}-${clock.now()}`;
    try {
      makeFolder(join(repertoire.root, REMOVED));
      renameSync(join(repertoire.root, folder), join(repertoire.root, kept));
    } catch (error) {
      throw new Problem(explain(error));
    }
    audit.record({ actor: person.id, action: "remove skill", target: name, outcome: "done" });
    return `Removed the skill ${code(name)}. Its folder is now ${code(`skills/${kept}`)}.`;
  }

  return {
    name: "skills",
    summary: "List or show my skills",
    needs: "shared",
    run(request) {
      const { argument } = request;
      const removed = /^(?:remove|delete)\s+(.+)/is.exec(argument)?.[1];
      if (removed) return { markdown: remove(request, repertoire.need(removed)) };
      return { markdown: argument ? show(repertoire.need(argument)) : list() };
    },
  };
}
