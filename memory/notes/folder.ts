/** A wiki's files. No link inside it is followed, since one could lead to another person's. */
import {
  accessSync,
  constants,
  type Dirent,
  lstatSync,
  readdirSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import * as disk from "../../core/disk.ts";
import type { Home } from "../../core/home.ts";
import { isLocalOnly, LOCAL_ONLY_FILE } from "../../core/local-only.ts";
import { codeOf, Problem } from "../../core/problem.ts";
import { nearestFolder, realPath } from "../../core/real-path.ts";
import { size } from "../../core/words.ts";
import type { Scope } from "../scope.ts";
import { EXTENSION, folded, type Place, STAGING } from "./names.ts";
import { type Page, pageFrom } from "./page.ts";

const MAX_PAGE_BYTES = 1024 * 1024;
/** Ends the stamp of a page whose folder is local only. */
export const LOCAL = " local";
const MISSING = "0";

export class Folders {
  constructor(private readonly home: Home) {}

  /** The folder itself may be a link, which only whoever controls the machine can make. */
  root(scope: Scope): string {
    return realPath(this.home.notes(scope)).path;
  }

  /** Each file that may be a page, with a stamp that changes whenever the file does. */
  stamps(scope: Scope): Map<string, string> {
    const stamps = new Map<string, string>();
    const walk = (folder: string, prefix: string) => {
      const mark = isLocalOnly(folder) ? LOCAL : "";
      for (const entry of entriesOf(folder)) {
        const file = prefix + entry.name;
        if (entry.name.startsWith(".") || folded(file) === STAGING) continue;
        const path = `${folder}/${entry.name}`;
        if (entry.isDirectory()) walk(path, `${file}/`);
        else if (EXTENSION.test(file)) stamps.set(file, stampOf(path) + mark);
      }
    };
    if (entriesOf(this.home.notes(scope)).length > 0) walk(this.root(scope), "");
    return stamps;
  }

  stamp({ scope, file }: Place): string {
    return stampOf(join(this.root(scope), file)) + (this.#isMarked({ scope, file }) ? LOCAL : "");
  }

  exists({ scope, file }: Place): boolean {
    return stampOf(join(this.root(scope), file)) !== MISSING;
  }

  /** With the mark of its folder, if that has one. Throws a `Problem` if it is broken. */
  pageAt(place: Place, bytes: Buffer): Page {
    const page = pageFrom(bytes, place.scope);
    return this.#isMarked(place) ? { ...page, label: { ...page.label, localOnly: true } } : page;
  }

  /** `folder` is "" for the whole wiki. Returns whether it is local only now, which one above it may make it. */
  mark(scope: Scope, folder: string, localOnly: boolean): boolean {
    const place = { scope, file: folder ? `${folder}/${LOCAL_ONLY_FILE}` : LOCAL_ONLY_FILE };
    if (localOnly !== this.exists(place))
      this.write(place, localOnly ? Buffer.alloc(0) : undefined);
    return this.#isMarked(place);
  }

  /** Nothing, if there is no such file. */
  read(place: Place): Buffer | undefined {
    return this.#use(place, (path) => disk.readBytes(path, MAX_PAGE_BYTES));
  }

  /** Throws the `Problem` that writing would meet, as far as it can be foreseen. */
  check(place: Place, bytes: Buffer | undefined): void {
    if (bytes && bytes.length > MAX_PAGE_BYTES) {
      throw new Problem(`A page holds up to ${size(MAX_PAGE_BYTES)}. Start a new one.`);
    }
    this.#use(place, (path) => {
      const mode = lstatSync(path, { throwIfNoEntry: false })?.mode ?? 0o200;
      if ((mode & 0o200) === 0) throw new Problem("That page's file is marked read-only.");
      accessSync(nearestFolder(path), constants.W_OK);
    });
  }

  /** No bytes remove the file. */
  write(place: Place, bytes: Buffer | undefined): void {
    this.#use(place, (path) => {
      disk.makeFolder(dirname(path), 0o700);
      if (bytes) return disk.writeAtomically(path, bytes);
      rmSync(path, { force: true });
      disk.flushFolder(dirname(path));
    });
  }

  #isMarked({ scope, file }: Place): boolean {
    return isLocalOnly(dirname(join(this.root(scope), file)));
  }

  #use<Value>({ scope, file }: Place, work: (path: string) => Value): Value {
    const wanted = join(this.root(scope), file);
    const { path, resolved } = realPath(wanted);
    if (!resolved || folded(path) !== folded(wanted)) {
      throw new Problem("That is a link, or lies behind one. Put the file itself in its place.");
    }
    try {
      return work(path);
    } catch (error) {
      throw new Problem(disk.explain(error));
    }
  }
}

/** None, if the folder is missing or closed to Reeve. */
export function entriesOf(folder: string): Dirent[] {
  try {
    // Every turn looks into folders that most homes lack, and an error is slow to make.
    if (!statSync(folder, { throwIfNoEntry: false })) return [];
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EACCES"].includes(codeOf(error) ?? "")) return [];
    throw error;
  }
}

function stampOf(path: string): string {
  const found = lstatSync(path, { throwIfNoEntry: false });
  return found
    ? [Math.floor(found.mtimeMs), found.ctimeMs, found.size, found.ino].join(" ")
    : MISSING;
}

export function modifiedAt(stamp: string): number {
  return Number.parseInt(stamp, 10);
}
