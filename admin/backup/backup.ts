/** Takes one backup. It only reads Reeve's data, so it is the same whether Reeve runs or not. */
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Migration } from "../../core/database.ts";
import { flushFolder, makeFolder } from "../../core/disk.ts";
import { homeAt, refuseHalfRestored } from "../../core/home.ts";
import { Problem } from "../../core/problem.ts";
import { isWithin, realPath } from "../../core/real-path.ts";
import { count, shorten, size } from "../../core/words.ts";
import { kindOf, pack } from "./archive.ts";
import { CONFIG, FOLDERS, FORMAT, isWhole, MANIFEST, type Manifest, SECRETS } from "./contents.ts";
import { nameFor, thin, UNFINISHED } from "./folder.ts";
import { empty, explained, inScratch } from "./scratch.ts";
import { checkPassphrase } from "./seal.ts";
import { snapshot } from "./snapshot.ts";
import { tryRestoring } from "./trial.ts";

const NAMED = 5;
const MEND = "Mount the disk that is linked to, mend the permissions or remove the link.";

export interface Order {
  readonly root: string;
  readonly migrations: readonly Migration[];
  readonly now: number;
  readonly passphrase?: string;
}

interface Backup {
  readonly file: string;
  readonly bytes: number;
  readonly files: number;
  /** Only then does it hold the secrets. */
  readonly encrypted: boolean;
  readonly leftOut: readonly string[];
  /** Those of `leftOut` that make it partial, which counts as a failure. */
  readonly lacks: readonly string[];
}

/**
 * `file` appears, or is replaced, only once the new archive has passed a trial restore. A partial
 * archive goes to `ifPartial`, and never in place of an earlier `file`.
 */
export async function backUp(
  order: Order,
  file: string,
  signal?: AbortSignal,
  ifPartial = file,
): Promise<Backup> {
  const { root, migrations, now, passphrase } = order;
  const doing = `The backup couldn't be put together in ${root} and written to ${file}`;
  try {
    check(order, file);
  } catch (error) {
    throw explained(doing, error);
  }
  return inScratch(root, doing, async (folder) => {
    const names = [CONFIG, ...FOLDERS, ...(passphrase ? SECRETS : [])];
    const { version, files, leftOut } = await snapshot(root, names, folder, signal);
    const lacks = leftOut.filter(isWhole);
    const kept = lacks.length > 0 ? ifPartial : file;
    if (lacks.length > 0 && kept === file && fs.statSync(file, { throwIfNoEntry: false })?.size) {
      throw new Problem(
        `${file} was not replaced, since the new backup would lack ${lacks.join(", ")}. ${MEND} Or choose another name.`,
      );
    }
    const takenAt = new Date(now).toISOString();
    const manifest: Manifest = { format: FORMAT, version, takenAt, root, files, lacks };
    fs.writeFileSync(join(folder, MANIFEST), JSON.stringify(manifest));
    const draft = { file: join(dirname(file), `.${basename(file)}${UNFINISHED}`), passphrase };
    try {
      fs.rmSync(draft.file, { force: true });
      await pack(folder, draft, signal);
      empty(folder);
      await tryRestoring(draft, folder, migrations, signal).catch((error: unknown) => {
        if (!(error instanceof Problem)) throw error;
        const why = error.message.replace(draft.file, "It").replace(/ Use another copy.*/, "");
        throw new Problem(`The backup failed its trial restore, and was not kept. ${why}`);
      });
      fs.renameSync(draft.file, kept);
    } finally {
      fs.rmSync(draft.file, { force: true });
    }
    flushFolder(dirname(file));
    const bytes = fs.statSync(kept).size;
    return { file: kept, bytes, files, encrypted: !!passphrase, leftOut, lacks };
  });
}

/** Into the home's own folder of backups, from which the oldest then go. */
export async function backUpAndThin(order: Order & { keep: number }, signal?: AbortSignal) {
  const { backups } = homeAt(order.root);
  try {
    makeFolder(backups, 0o700);
  } catch (error) {
    throw explained(`${backups} couldn't be made`, error);
  }
  const place = (partial: boolean) =>
    join(backups, nameFor(order.now, !!order.passphrase, partial));
  const backup = await backUp(order, place(false), signal, place(true));
  thin(backups, order.keep, [basename(backup.file)]);
  return backup;
}

export function describeBackup({
  file,
  bytes,
  files,
  encrypted,
  leftOut,
  lacks,
}: Backup): string[] {
  const lesser = leftOut.filter((path) => !lacks.includes(path));
  const named = lesser.slice(0, NAMED).map((path) => shorten(path, 80));
  const more = lesser.length > NAMED ? ` and ${lesser.length - NAMED} more` : "";
  return [
    `Backed up ${count(files, "file")} to ${file} (${size(bytes)}), and checked it with a trial restore.`,
    encrypted
      ? "It is encrypted and holds the secrets. Keep its passphrase somewhere else too."
      : "It has no passphrase, so it isn't encrypted and holds no secrets.",
    ...(named.length > 0 ? [`Left out, as links or unreadable: ${named.join(", ")}${more}.`] : []),
    ...(lacks.length > 0 ? [describeLack(lacks)] : []),
  ];
}

export default async function nightly(order: Order & { keep: number }, signal: AbortSignal) {
  const backup = await backUpAndThin(order, signal);
  if (backup.lacks.length === 0) return describeBackup(backup).join(" ");
  throw new Problem(
    `${describeLack(backup.lacks)} The rest is in ${backup.file}, and older backups stay until then.`,
  );
}

function describeLack(lacks: readonly string[]): string {
  return `It lacks ${lacks.join(", ")}, which couldn't be read. ${MEND}`;
}

function check({ root, passphrase }: Order, file: string): void {
  const home = homeAt(root);
  refuseHalfRestored(home);
  if (!fs.existsSync(home.database)) {
    throw new Problem(
      `There is nothing to back up in ${root}. Check REEVE_HOME, or start Reeve first.`,
    );
  }
  if (passphrase) checkPassphrase(passphrase);
  if (!fs.existsSync(dirname(file))) {
    throw new Problem(`There is no folder ${dirname(file)}. Make it, or choose another place.`);
  }
  const { path } = realPath(file);
  if (FOLDERS.some((name) => isWithin(realPath(join(root, name)).path, path))) {
    throw new Problem(
      "A backup holds everyone's data, and tools can read that folder. Choose another place.",
    );
  }
  const found = fs.statSync(file, { throwIfNoEntry: false });
  if (found && !(found.isFile() && (found.size === 0 || kindOf(file)))) {
    throw new Problem(
      `${file} exists, and is not a backup that a new one could replace. Choose another name.`,
    );
  }
}
