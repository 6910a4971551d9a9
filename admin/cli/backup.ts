/** `reeve backup` and `restore`. Both work in this process, so a passphrase never leaves it. */
import { resolve } from "node:path";
import { systemClock as clock } from "../../core/clock.ts";
import { loadConfig } from "../../core/config.ts";
import type { Migration } from "../../core/database.ts";
import { type Home, openHome } from "../../core/home.ts";
import { literal, prose } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { Secrets } from "../../core/secrets.ts";
import { count, moment } from "../../core/words.ts";
import { isWrongPassphrase } from "../backup/archive.ts";
import { backUp, backUpAndThin, describeBackup } from "../backup/backup.ts";
import { elsewhere, passphraseOf } from "../backup/nightly.ts";
import pushNotes from "../backup/notes-remote.ts";
import { restore } from "../backup/restore.ts";
import copyBackups from "../backup/second-place.ts";
import type { Streams } from "./screen.ts";
import { readUnseen } from "./secret.ts";

interface Asked {
  readonly migrations: readonly Migration[];
  readonly passphraseStdin?: boolean;
  readonly io: Streams;
}

/** Without a file, it does what the night would. */
export async function backUpNow(
  file: string | undefined,
  { migrations, passphraseStdin, io }: Asked,
) {
  const home = openHome(process.env);
  const keeping = { ...settingsIn(home), home, clock, migrations };
  const passphrase = passphraseStdin ? await typedTwice(io) : passphraseOf(keeping);
  const order = { root: home.root, migrations, now: clock.now(), passphrase };
  if (file !== undefined) {
    const result = await backUp(order, resolve(file));
    return {
      result,
      lines: describeBackup(result).map(prose),
      fine: result.lacks.length === 0,
    };
  }
  const backup = await backUpAndThin({ ...order, keep: keeping.settings.keep });
  const wanted = elsewhere(keeping);
  const copy = wanted.copy && (await outcomeOf(copyBackups(wanted.copy)));
  const notes = wanted.notes && (await outcomeOf(pushNotes(wanted.notes)));
  const others = [copy, notes].flatMap((each) => each ?? []);
  return {
    result: { ...backup, copy, notes },
    lines: [...describeBackup(backup), ...others.map(({ detail }) => detail)].map(prose),
    fine: backup.lacks.length === 0 && others.every(({ outcome }) => outcome !== "failed"),
  };
}

export async function restoreNow(file: string, { migrations, passphraseStdin, io }: Asked) {
  const home = openHome(process.env);
  async function passphrase(): Promise<string> {
    const known = passphraseStdin ? undefined : knownIn(home);
    if (known && !isWrongPassphrase(file, known)) return known;
    const other = `${file} was made with another passphrase than the one that is set now.`;
    if (known && !io.input.isTTY) throw new Problem(`${other} Pipe it in with --passphrase-stdin.`);
    if (known) io.error.write(`${other}\n`);
    if (passphraseStdin || io.input.isTTY) return typed("the backup's passphrase", io);
    throw new Problem(
      `${file} is encrypted. Put its passphrase in REEVE_BACKUP_PASSPHRASE, or pipe it in with --passphrase-stdin.`,
    );
  }
  const result = await restore({
    home,
    file: resolve(file),
    migrations,
    now: clock.now(),
    passphrase,
  });
  const { takenAt, files, setAside, todo } = result;
  const when = moment(Date.parse(takenAt), Intl.DateTimeFormat().resolvedOptions().timeZone);
  const lines = [
    `Restored ${count(files, "file")} from the backup of ${when}.`,
    ...(setAside
      ? [`The earlier data is in ${literal(setAside)}. Delete it when all is well.`]
      : []),
    "Whatever was unfinished then is cancelled, and jobs are paused until their person answers a card.",
    "People, grants and memories are as they were then too, so remove again any that you removed since.",
    ...todo.map(prose),
    "Next: `reeve start`.",
  ];
  return { result, lines, fine: true };
}

function settingsIn(home: Home) {
  const { env } = process;
  const resolve = (reference: string) => new Secrets(home, env).resolve(reference);
  return { env, resolve, settings: loadConfig(home).backup };
}

/** A broken config or store of secrets may be the very reason for the restore. */
function knownIn(home: Home): string | undefined {
  try {
    return process.env.REEVE_BACKUP_PASSPHRASE?.trim() || passphraseOf(settingsIn(home));
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

async function typed(what: string, io: Streams): Promise<string> {
  const passphrase = (await readUnseen(what, io)).trim();
  if (!passphrase) throw new Problem("No passphrase came on standard input.", 2);
  return passphrase;
}

/** A slip of the finger would make a backup that nobody can open. */
async function typedTwice(io: Streams): Promise<string> {
  const passphrase = await typed("a passphrase", io);
  if (!io.input.isTTY || passphrase === (await typed("it again", io))) return passphrase;
  throw new Problem("The two differ, so no backup was made. Try again.");
}

async function outcomeOf(work: Promise<string>) {
  try {
    const detail = await work;
    return { outcome: detail.startsWith("Unchanged") ? "unchanged" : "copied", detail };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { outcome: "failed", detail: `Failed: ${error.message}` };
  }
}
