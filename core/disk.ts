/**
 * Reading and replacing whole files. It is all synchronous, so that no other run can act between
 * a check of the fence and the write that it allows.
 */
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { codeOf, Problem } from "./problem.ts";
import { size } from "./words.ts";

export const MAX_TEXT_BYTES = 10 * 1024 * 1024;

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;

/** Nothing, if there is no such file. A link or pipe slipped in after the check is not read. */
export function readBytes(path: string, limit = MAX_TEXT_BYTES): Buffer | undefined {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })) return undefined;
  return withOpen(fs.openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK), (file) => {
    const found = fs.fstatSync(file);
    if (!found.isFile() || found.nlink > 1) throw new Problem("That isn't an ordinary file.");
    if (found.size > limit) {
      throw new Problem(`That file is over ${size(limit)}, the most that Reeve can take here.`);
    }
    return fs.readFileSync(file);
  });
}

export function fingerprint(bytes: Uint8Array | undefined): string {
  return bytes ? createHash("sha256").update(bytes).digest("hex") : "absent";
}

/** After a crash the file is wholly old or wholly new. A replaced file keeps its mode and owner. */
export function writeAtomically(path: string, bytes: Uint8Array, mode = 0o666): void {
  const earlier = fs.lstatSync(path, { throwIfNoEntry: false });
  const draft = join(dirname(path), `.reeve-${randomUUID()}.tmp`);
  try {
    withOpen(fs.openSync(draft, "wx", earlier ? 0o600 : mode), (file) => {
      fs.writeFileSync(file, bytes);
      if (earlier) takeAfter(file, earlier);
      fs.fsyncSync(file);
    });
    fs.renameSync(draft, path);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
  flushFolder(dirname(path));
}

function takeAfter(file: number, earlier: fs.Stats): void {
  try {
    fs.fchownSync(file, earlier.uid, earlier.gid);
  } catch {
    // Only root may give a file away.
  }
  fs.fchmodSync(file, earlier.mode & 0o777);
}

export function makeFolder(folder: string, mode?: number): void {
  const first = fs.mkdirSync(folder, { recursive: true, mode });
  for (let made = folder; first && made.length >= first.length; made = dirname(made)) {
    flushFolder(dirname(made));
  }
}

export function flushFolder(folder: string): void {
  try {
    withOpen(fs.openSync(folder, "r"), fs.fsyncSync);
  } catch {
    // Windows and some network disks cannot flush a folder, and the change is already made.
  }
}

function withOpen<Value>(file: number, use: (file: number) => Value): Value {
  try {
    return use(file);
  } finally {
    fs.closeSync(file);
  }
}

/** Whatever the disk refuses in `work` is thrown as a `Problem`. */
export function explained<Value>(work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw new Problem(explain(error));
  }
}

/** Goes by the error's code alone: its message quotes paths, which others may have named. */
export function explain(error: unknown): string {
  if (error instanceof Problem) return error.message;
  const code = codeOf(error);
  if (code === undefined) throw error;
  if (code === "EACCES" || code === "EPERM")
    return "Reeve has no permission there. Use another path.";
  if (code === "ENOSPC" || code === "EDQUOT") return "The disk is full. Free some space first.";
  if (code === "EROFS") return "That disk is read-only. Use another path.";
  return `The disk refused (${code}). Check the path and try again.`;
}
