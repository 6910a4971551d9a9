/** Copies the encrypted backups to a folder on another disk or machine. A plain one never leaves. */
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { flushFolder } from "../../core/disk.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import { type Listed, listBackups, thin, UNFINISHED } from "./folder.ts";
import { explained } from "./scratch.ts";

export interface Copying {
  readonly from: string;
  readonly to: string;
  readonly keep: number;
}

/** Returns a sentence that begins with "Copied" or "Unchanged". */
export default async function copyBackups(
  { from, to, keep }: Copying,
  signal?: AbortSignal,
): Promise<string> {
  const ours = listBackups(from);
  // Older copies must not make it seem that all is well.
  if (!ours[0]?.encrypted) {
    throw new Problem(
      "Only an encrypted backup is copied, and the latest isn't one. Set backup.passphrase in config.yaml.",
    );
  }
  try {
    // It is never made here: in place of a disk that isn't mounted, it would be on this one.
    if (!fs.statSync(to, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Problem(`There is no folder ${to}. Mount its disk, or make it.`);
    }
    const sealed = ours.filter(({ encrypted }) => encrypted);
    const there = new Map(listBackups(to).map(({ name, bytes }) => [name, bytes]));
    const missing = sealed.filter(({ name, bytes }) => there.get(name) !== bytes);
    for (const backup of missing) await copy(backup, to, signal);
    thin(
      to,
      keep,
      sealed.map(({ name }) => name),
    );
    return missing.length > 0
      ? `Copied ${count(missing.length, "backup")} to ${to}.`
      : `Unchanged: ${to} has every backup.`;
  } catch (error) {
    throw explained(`The backup couldn't be copied to ${to}`, error);
  }
}

async function copy({ name, file }: Listed, to: string, signal?: AbortSignal): Promise<void> {
  const draft = join(to, `.${name}${UNFINISHED}`);
  const digestOf = async (path: string) => {
    const hash = createHash("sha256");
    for await (const chunk of fs.createReadStream(path, { signal })) hash.update(chunk);
    return hash.digest("hex");
  };
  try {
    fs.rmSync(draft, { force: true });
    const output = fs.createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true });
    await pipeline(fs.createReadStream(file), output, { signal });
    if ((await digestOf(draft)) !== (await digestOf(file))) {
      throw new Problem(`The copy in ${to} didn't read back as it was written. Check that disk.`);
    }
    fs.renameSync(draft, join(to, name));
  } finally {
    fs.rmSync(draft, { force: true });
  }
  flushFolder(to);
}
