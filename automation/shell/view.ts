/** What a sandboxed command sees of the disk: no more than the fence would let a file tool read. */
import { lstatSync, statSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { codeOf } from "../../core/problem.ts";
import { isWithin } from "../../core/real-path.ts";
import { count } from "../../core/words.ts";
import { namesCredentials } from "../files/credentials.ts";
import { isAmong } from "../files/grants.ts";
import { walk } from "../files/walk.ts";

export const WORKSPACE = "/workspace";
const MAX_NAMES = 100_000;
const MAX_HIDDEN = 500;

export interface Hidden {
  readonly path: string;
  readonly folder: boolean;
}

export interface Mount {
  /** The real path. */
  readonly from: string;
  readonly at: string;
  readonly write: boolean;
  /** Within `from`, and covered by something empty. */
  readonly hidden: readonly Hidden[];
}

export interface Wanted {
  readonly workspace: string;
  readonly granted: readonly string[];
  /** Within one of those, and holding nothing that is closed. */
  readonly writable?: string | undefined;
  /** Reeve's own data, credentials, and what the owner has denied. */
  readonly closed: readonly string[];
}

export interface View {
  /** Outermost first. */
  readonly mounts: readonly Mount[];
  readonly leftOut: readonly { readonly path: string; readonly why: string }[];
}

export async function viewOf({ workspace, granted, writable, closed }: Wanted): Promise<View> {
  const { hidden } = await hiddenIn(workspace, true, [], true);
  const mounts: Mount[] = [{ from: workspace, at: WORKSPACE, write: true, hidden }];
  const leftOut: { path: string; why: string }[] = [];
  const paths = new Set([...granted, ...(writable ? [writable] : [])].sort());
  for (const path of paths) {
    const write = path === writable;
    if (!write && mounts.slice(1).some(({ from }) => isWithin(from, path))) continue;
    const why = reasonAgainst(path, closed);
    const found = why ? undefined : await hiddenIn(path, write, closed);
    if (found?.whole) mounts.push({ from: path, at: path, write, hidden: found.hidden });
    else leftOut.push({ path, why: why ?? TOO_LARGE });
  }
  return { mounts, leftOut };
}

export const TOO_LARGE = `it holds over ${count(MAX_NAMES, "name")}, or over ${MAX_HIDDEN} that must be hidden`;

function reasonAgainst(path: string, closed: readonly string[]): string | undefined {
  if (isAmong(closed, path) || namesCredentials(path)) return "no tool can touch that place";
  if (isWithin(path, WORKSPACE) || isWithin(WORKSPACE, path))
    return "the workspace is at that path";
  const found = statSync(path, { throwIfNoEntry: false });
  return found?.isDirectory() || found?.isFile() ? undefined : "no file or folder is there";
}

/** A read-only mount does not stop a command from talking to whatever listens on a socket in it. */
export async function hiddenIn(
  root: string,
  write: boolean,
  closed: readonly string[],
  own = false,
) {
  const hidden = new Map(closedWithin(root, closed).map(({ path, folder }) => [path, folder]));
  const whole =
    !lstatSync(root).isDirectory() ||
    (await walk(root, MAX_NAMES, {
      visit(path, _held, entry) {
        if (entry.isSymbolicLink() || hidden.has(path)) return false;
        if (namesCredentials(own ? relative(root, path) : path)) {
          const top = write ? topOf(path, root) : path;
          hidden.set(top, top !== path || entry.isDirectory());
        } else if (entry.isSocket() || (entry.isFIFO() && !own)) hidden.set(path, false);
        return !hidden.has(path);
      },
      unreadable(folder, error) {
        if (codeOf(error) !== "ENOENT") hidden.set(folder, true);
      },
    }));
  const some = [...hidden].slice(0, MAX_HIDDEN).map(([path, folder]) => ({ path, folder }));
  return { whole: whole && hidden.size <= MAX_HIDDEN, hidden: outermost(some) };
}

/** All of `.config` goes with `.config/gh`, or renaming it would show the rest to the next command. */
function topOf(path: string, root: string): string {
  let top = path;
  while (dirname(top) !== root && !namesCredentials(`${basename(top)}/${relative(top, path)}`)) {
    top = dirname(top);
  }
  return top;
}

export function closedWithin(root: string, closed: readonly string[]): Hidden[] {
  const there = closed
    .filter((path) => isWithin(root, path))
    .flatMap((path) => {
      const found = lstatSync(path, { throwIfNoEntry: false });
      return found ? { path, folder: found.isDirectory() } : [];
    });
  return outermost(there);
}

function outermost(all: readonly Hidden[]): Hidden[] {
  return all.filter(({ path }) => !all.some((each) => isWithin(each.path, dirname(path))));
}
