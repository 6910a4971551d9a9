/** A folder of nightly backups. Only files that are named like one are ever listed or deleted. */
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

export const UNFINISHED = ".unfinished";
const NAME = /^reeve-(\d{4}-\d\d-\d\d)T(\d\d)(\d\d)(\d\d)Z(\.partial)?\.tar\.gz(\.enc)?$/;

export interface Listed {
  readonly name: string;
  readonly file: string;
  readonly takenAt: number;
  readonly bytes: number;
  readonly encrypted: boolean;
  /** It lacks the config or a whole folder, and so takes the place of no other day's. */
  readonly partial: boolean;
}

/** "2026-03-03T030000Z", which any disk takes in a name. */
export function stampOf(now: number): string {
  return new Date(now).toISOString().replace(/:|\.\d+/g, "");
}

export function nameFor(now: number, encrypted: boolean, partial = false): string {
  return `reeve-${stampOf(now)}${partial ? ".partial" : ""}.tar.gz${encrypted ? ".enc" : ""}`;
}

/** Newest first. */
export function listBackups(folder: string): Listed[] {
  const names = existsSync(folder) ? readdirSync(folder).sort().reverse() : [];
  return names.flatMap((name) => {
    const [, day, hour, minute, second, partial, sealed] = NAME.exec(name) ?? [];
    const file = join(folder, name);
    const found = day ? statSync(file, { throwIfNoEntry: false }) : undefined;
    const takenAt = Date.parse(`${day}T${hour}:${minute}:${second}Z`);
    if (!found?.isFile()) return [];
    return { name, file, takenAt, bytes: found.size, encrypted: !!sealed, partial: !!partial };
  });
}

/**
 * Keeps those of the latest `days` days that have any, and of the latest `days` with one that is not
 * partial. So neither many backups in one day nor a long time without a good one pushes the older ones
 * out. While the latest is partial, only that day's earlier partial ones go.
 */
export function thin(folder: string, days: number, spared: readonly string[]): void {
  const dayOf = (name: string) => NAME.exec(name)?.[1];
  const daysOf = (some: Listed[]) =>
    [...new Set(some.map(({ name }) => dayOf(name)))].slice(0, days);
  const all = listBackups(folder);
  const kept = [...daysOf(all), ...daysOf(all.filter(({ partial }) => !partial))];
  const latest = spared.toSorted().at(-1) ?? "";
  const spent = all.some(({ name, partial }) => partial && name === latest)
    ? all.filter(({ name, partial }) => partial && dayOf(name) === dayOf(latest))
    : all.filter(({ name }) => !kept.includes(dayOf(name)));
  for (const { name, file } of spent) if (!spared.includes(name)) rmSync(file, { force: true });
  for (const name of readdirSync(folder).filter((each) => each.endsWith(UNFINISHED))) {
    const meant = name.slice(1, -UNFINISHED.length);
    // A crash left it. One with a later name may still be being written.
    if (NAME.test(meant) && meant < latest) rmSync(join(folder, name), { force: true });
  }
}
