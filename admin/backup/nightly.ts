/** The chores that keep backups, and their state for the doctor and the admin page. */
import { type Clock, DAY, HOUR } from "../../core/clock.ts";
import type { Config } from "../../core/config-schema.ts";
import type { Migration } from "../../core/database.ts";
import type { Home } from "../../core/home.ts";
import { moduleBeside } from "../../core/modules.ts";
import type { Store } from "../../core/store.ts";
import { span } from "../../core/words.ts";
import { type Chore, NIGHTLY } from "../../jobs/chores/chore.ts";
import { type ChoreState, choreStates } from "../../jobs/chores/outcomes.ts";
import type { Order } from "./backup.ts";
import { type Listed, listBackups } from "./folder.ts";
import type { Pushing } from "./notes-remote.ts";
import type { Copying } from "./second-place.ts";

const NAMES = { backup: "backup", copy: "backup copy", notes: "notes push" };
const STALE = 2 * DAY;

export interface Keeping {
  readonly home: Home;
  readonly clock: Clock;
  readonly env: NodeJS.ProcessEnv;
  readonly settings: Config["backup"];
  readonly migrations: readonly Migration[];
  /** Of a credential. */
  readonly resolve: (reference: string) => string;
}

/** One that is configured but missing is an error, and never a reason to write a plain archive. */
export function passphraseOf({
  settings,
  env,
  resolve,
}: Pick<Keeping, "settings" | "env" | "resolve">) {
  if (env.REEVE_BACKUP_PASSPHRASE?.trim()) return resolve("env:REEVE_BACKUP_PASSPHRASE");
  return settings.passphrase && resolve(settings.passphrase).trim();
}

/** What there is to do besides the archive. */
export function elsewhere({ home, env, settings: { keep, copyTo, notesRemote } }: Keeping): {
  copy?: Copying;
  notes?: Pushing;
} {
  return {
    copy: copyTo ? { from: home.backups, to: copyTo, keep } : undefined,
    notes: notesRemote
      ? { notes: home.notes(""), remote: notesRemote, env: { ...env } }
      : undefined,
  };
}

export function backupChores(keeping: Keeping): Chore[] {
  const { home, clock, migrations, settings } = keeping;
  const chore = (name: string, module: string, input: () => unknown): Chore => ({
    name,
    cron: NIGHTLY,
    timeLimit: 2 * HOUR,
    module: moduleBeside(import.meta.url, module),
    input,
  });
  const order = (): Order & { keep: number } => ({
    root: home.root,
    migrations,
    now: clock.now(),
    passphrase: passphraseOf(keeping),
    keep: settings.keep,
  });
  const { copy, notes } = elsewhere(keeping);
  if (!settings.nightly) return [];
  return [
    chore(NAMES.backup, "backup", order),
    ...(copy ? [chore(NAMES.copy, "second-place", () => copy)] : []),
    ...(notes ? [chore(NAMES.notes, "notes-remote", () => notes)] : []),
  ];
}

interface BackupState {
  /** In the home's own folder, newest first. */
  readonly backups: readonly Listed[];
  /** Those of the backup, its copy and the push of the notes that are switched on. */
  readonly chores: readonly ChoreState[];
  /** Plain sentences, each with its fix. None means that all is well. */
  readonly faults: readonly string[];
}

/** It works while Reeve is stopped, and without a store if that cannot be opened. */
export function backupState(home: Home, store: Store | undefined, now: number): BackupState {
  const backups = listBackups(home.backups);
  const all = store ? choreStates(store) : [];
  const chores = all.filter(({ name }) => Object.values(NAMES).includes(name));
  const faults = chores
    .filter(({ failures }) => failures > 0)
    .map(({ name, outcome }) => `The last ${name} failed. ${outcome}`);
  const nightly = chores.find(({ name }) => name === NAMES.backup);
  const [latest] = backups;
  const fix = "Take one now with `reeve backup`.";
  if (latest?.partial && !nightly?.failures) {
    faults.push("The latest backup is partial. Run `reeve backup`, which says what it can't read.");
  } else if (nightly && latest && now - latest.takenAt > STALE) {
    faults.push(`The latest backup is ${span(now - latest.takenAt)} old. ${fix}`);
  } else if (nightly && !latest && (nightly.endedAt !== null || now - nightly.next > DAY)) {
    faults.push(`There is no backup in ${home.backups}. ${fix}`);
  }
  return { backups, chores, faults };
}
