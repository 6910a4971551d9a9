/** Lists a folder for a job that waits for new files, behind the same fence as the tools. */
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { explained } from "../../core/disk.ts";
import { hold } from "../../core/held-folder.ts";
import { reveal } from "../../core/markdown.ts";
import type { FoundFile, Openers } from "../../core/openers.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import { createFence, type Place } from "./fence.ts";
import type { FileParts } from "./tools.ts";

const MAX_NAMES = 10_000;
/** New files looked at closely in one go. The rest have their turn at a later look. */
const MAX_EXAMINED = 100;
/** What browsers, editors and sync programs call a file until it is whole. */
const UNFINISHED =
  /^[.~]|~$|\.(part|partial|filepart|crdownload|download|opdownload|tmp|temp|swp|!qb)$/i;
const ENDING = /^\*(\.[^*]+)?$/;

export function folderOpener({ home, userHome, rules }: FileParts): Openers["folder"] {
  const fence = createFence(home, userHome, rules);
  return (given, reader) => {
    const written = given.trim().replace(/^["“](.*)["”]$/, "$1");
    if (!written) throw new Problem("Name the folder, such as ~/Scans or ~/Scans/*.pdf.");
    const [pattern = "", ending = ""] = ENDING.exec(basename(written)) ?? [];
    const place = explained(() => fence(pattern ? dirname(written) : written, "read", reader));
    if (place.holds !== "folder") throw new Problem("There is no such folder.");
    const names = inside(place, (held) => namesIn(held, ending.toLowerCase()));

    function examine(name: string, held: string): FoundFile[] {
      const found = fs.lstatSync(join(held, name), { throwIfNoEntry: false });
      // A download or a scan often begins as an empty file.
      if (!found?.isFile() || found.size === 0) return [];
      const shown = reveal(join(place.name, name)).replaceAll("\n", "\\n");
      const stamp = [found.ino, found.size, found.mtimeMs, found.ctimeMs].join(" ");
      return [{ name, path: join(place.path, name), shown, size: found.size, stamp }];
    }

    return {
      name: join(place.name, pattern),
      names,
      examine: (some) =>
        inside(place, (held) => {
          const files: FoundFile[] = [];
          for (const name of some)
            if (files.length < MAX_EXAMINED) files.push(...examine(name, held));
          return files;
        }),
      finished(files) {
        const busy = files.length > 0 ? beingWritten(place.path) : [];
        return files.filter(({ path }) => !busy.includes(path));
      },
    };
  };
}

function namesIn(folder: string, ending: string): string[] {
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  if (entries.length > MAX_NAMES) {
    throw new Problem(`It holds over ${count(MAX_NAMES, "name")}, which is more than I watch.`);
  }
  return entries
    .flatMap((entry) => (entry.isFile() ? entry.name : []))
    .filter((name) => !UNFINISHED.test(name) && name.toLowerCase().endsWith(ending))
    .sort();
}

/** A writer that stalls leaves a file unchanged. Linux tells of those that run as Reeve's user. */
function beingWritten(folder: string): string[] {
  const processes = quietly(() => fs.readdirSync("/proc")).filter((name) => /^\d+$/.test(name));
  return processes.flatMap((pid) =>
    quietly(() => fs.readdirSync(`/proc/${pid}/fd`)).flatMap((number) =>
      quietly(() => {
        const link = `/proc/${pid}/fd/${number}`;
        const path = fs.readlinkSync(link);
        // The link's own mode says how the file was opened.
        return dirname(path) === folder && fs.lstatSync(link).mode & 0o200 ? [path] : [];
      }),
    ),
  );
}

function quietly(look: () => string[]): string[] {
  try {
    return look();
  } catch {
    return [];
  }
}

function inside<Value>({ path }: Place, use: (held: string) => Value): Value {
  const folder = explained(() => hold(path));
  try {
    return explained(() => use(folder.path));
  } finally {
    folder.release();
  }
}
