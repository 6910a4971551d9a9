/** The notes that a project keeps for coding agents. They are read where they lie, behind the fence. */
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { decodeText, isBinary } from "../../core/decode.ts";
import { explain, explained, readBytes, writeAtomically } from "../../core/disk.ts";
import { ifThere, pinned } from "../../core/held-folder.ts";
import { isLocalOnly } from "../../core/local-only.ts";
import { Problem } from "../../core/problem.ts";
import { isWithin } from "../../core/real-path.ts";
import type { Workbench } from "../../core/workbench.ts";
import { appended } from "../files/append.ts";
import type { Fence } from "../files/fence.ts";

const USUAL = "AGENTS.md";
/** By folder, and in the order in which they are read. */
const NOTES = [
  [".", /^agents?\.md$/i],
  [".", /^(?:claude|gemini|conventions)\.md$|^\.(?:cursor|windsurf|cline)rules$/i],
  [".claude", /^claude\.md$/i],
  [".github", /^copilot-instructions\.md$/],
  [".cursor/rules", /\.mdc?$/],
] as const;
const MAX_FILES = 20;
const MAX_BYTES = 1024 * 1024;

export function projectNotes(fence: Fence): Pick<Workbench, "notes" | "addNote"> {
  const notes: Workbench["notes"] = (ground, reader) => {
    const inside = (name: string) => {
      const { path } = fence(join(ground.path, name), "read", reader);
      // Notes bear the project's mark, so one from a folder with a mark of its own stays out.
      const isApart = !ground.localOnly && isLocalOnly(dirname(path));
      return isWithin(ground.path, path) && !isApart ? [path] : [];
    };
    const present = NOTES.filter(([folder]) => existsSync(join(ground.path, folder)));
    const names = present.flatMap(([folder, pattern]) =>
      orNone(() => inside(folder).flatMap((path) => readdirSync(path).sort()))
        .filter((name) => pattern.test(name))
        .map((name) => join(folder, name)),
    );
    // One is often a link to another.
    const paths = new Set(names.slice(0, MAX_FILES).flatMap((name) => orNone(() => inside(name))));
    return [...paths].flatMap((path) =>
      orNone(() => {
        const bytes = ifThere(path, (held) => readBytes(held, MAX_BYTES));
        if (!bytes || isBinary(bytes)) return [];
        const text = decodeText(bytes).replace(/\r\n?/g, "\n");
        return [{ name: relative(ground.path, path), text }];
      }),
    );
  };

  return {
    notes,
    addNote(ground, reader, line) {
      const name = notes(ground, reader)[0]?.name ?? USUAL;
      const { path } = fence(join(ground.path, name), "write", reader);
      if (!isWithin(ground.path, path)) throw new Problem(`${USUAL} leads out of the project.`);
      const add = (held: string) =>
        writeAtomically(held, appended(readBytes(held) ?? Buffer.alloc(0), `- ${line}\n`));
      explained(() => pinned(path, add));
      return name;
    },
  };
}

/** A note that is missing, too large or fenced off doesn't keep the others from being read. */
function orNone<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch (error) {
    explain(error);
    return [];
  }
}
