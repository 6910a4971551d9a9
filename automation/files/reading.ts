import type { Dirent } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { MAX_FILE_BYTES } from "../../core/channel.ts";
import { decodeText } from "../../core/decode.ts";
import { readBytes } from "../../core/disk.ts";
import type { Reading, Sheaf } from "../../core/document.ts";
import { hold, ifThere } from "../../core/held-folder.ts";
import { isLocalOnly } from "../../core/local-only.ts";
import { reveal } from "../../core/markdown.ts";
import { unlabel } from "../../core/page-label.ts";
import { failure, type Result } from "../../core/tool.ts";
import { count } from "../../core/words.ts";
import { resultOf } from "../documents/result.ts";
import { cut } from "./cut.ts";
import type { Place } from "./fence.ts";
import type { Shelf } from "./shelf.ts";

const MAX_ENTRIES = 2000;
const MARKED_WITHIN = 1_000_000;

export async function readFile(
  { path, name, holds, inWorkspace }: Place,
  read: (file: Sheaf) => Promise<Reading>,
  shelf?: Shelf,
): Promise<Result> {
  if (holds === "folder") return failure("That is a folder. Use file_list to see what is in it.");
  const bytes = ifThere(path, (held) => readBytes(held, MAX_FILE_BYTES));
  if (!bytes) return failure("There is no such file. Use file_list to see what there is.");
  const reading = await read({ name, bytes });
  if (reading.kind === "other") {
    const size = count(bytes.length, "byte");
    return failure(`That file isn't text: its ${size} hold binary data. Ask for a copy as text.`);
  }
  const result = resultOf(reading, { source: { kind: "file", name }, bytes, shelf });
  return result.ok
    ? { ...result, localOnly: isMarked({ path, inWorkspace }, bytes) || undefined }
    : result;
}

/** Whether a file is local only. The mark is read from its bytes, whatever its text is turned into. */
export function isMarked(
  { path, inWorkspace }: Pick<Place, "path" | "inWorkspace">,
  bytes: Buffer,
): boolean {
  const opening = inWorkspace ? "" : decodeText(bytes.subarray(0, MARKED_WITHIN));
  return isLocalOnly(dirname(path)) || unlabel(opening).label?.localOnly === true;
}

export async function listFolder(
  { path, name, holds }: Place,
  granted: readonly string[] = [],
): Promise<Result> {
  if (holds === "file") return failure("That is a file. Use file_read to read it.");
  if (holds === "nothing")
    return failure("There is no such folder. Leave out the path to see all.");
  const folder = hold(path);
  const lines = await linesIn(folder.path).finally(folder.release);
  if (!name && granted.length > 0) lines.unshift(`[Also granted: ${granted.join(", ")}]`);
  if (lines.length === 0) return { ok: true, output: "The folder is empty." };
  const source = { kind: "folder", name: name || "your workspace" };
  return { ok: true, output: { source, content: cut(lines.join("\n")) } };
}

async function linesIn(path: string): Promise<string[]> {
  const entries = await readdir(path, { withFileTypes: true });
  const shown = entries.sort((a, b) => (a.name < b.name ? -1 : 1)).slice(0, MAX_ENTRIES);
  const lines = await Promise.all(shown.map((entry) => lineFor(entry, path)));
  if (entries.length > shown.length) {
    lines.unshift(`[Cut: ${count(shown.length, "name")} of ${count(entries.length, "name")}.]`);
  }
  return lines;
}

async function lineFor(entry: Dirent, folder: string): Promise<string> {
  const name = reveal(entry.name).replaceAll("\n", "\\n");
  if (entry.isDirectory()) return `${name}/`;
  if (entry.isSymbolicLink()) return `${name} (link)`;
  const found = await lstat(join(folder, entry.name)).catch(() => undefined);
  return found?.isFile() ? `${name} (${count(found.size, "byte")})` : `${name} (can't be read)`;
}
