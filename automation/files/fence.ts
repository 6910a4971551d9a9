/**
 * Which paths a person's run may touch. Every rule judges the real path, and callers act on that
 * path alone, by way of `core/held-folder.ts`.
 * A refusal says nothing of what lies beyond the fence, not even whether it exists.
 */

import { existsSync, lstatSync, readdirSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { allowsPath } from "../../core/bounds.ts";
import { makeFolder } from "../../core/disk.ts";
import type { Home } from "../../core/home.ts";
import type { RunContext } from "../../core/person.ts";
import { Problem } from "../../core/problem.ts";
import { isWithin, realPath } from "../../core/real-path.ts";
import { count } from "../../core/words.ts";
import { folded, holdsCredentials, namesCredentials } from "./credentials.ts";
import {
  deniedPlaces,
  expanded,
  type FileRules,
  fromHome,
  grantsOf,
  isAmong,
  NO_RULES,
  reevesPlaces,
} from "./grants.ts";

const MAX_PATH = 1000;
const REMEDY = "Use a relative path, or have the owner grant it under Settings, Files.";

export interface Place {
  /** Absolute, with every link resolved. */
  readonly path: string;
  readonly inWorkspace: boolean;
  /** As a person would write it: relative inside the workspace, and from `~` inside their home. */
  readonly name: string;
  readonly holds: "file" | "folder" | "nothing";
}

export type Visitor = Pick<RunContext, "person" | "abilities" | "bounds">;

/** Throws a `Problem` that says why not. */
export type Fence = (written: string, use: "read" | "write", visitor: Visitor) => Place;

export function createFence(
  home: Home,
  userHome: string,
  rules = (): FileRules => NO_RULES,
): Fence {
  return (written, use, { person, abilities, bounds }) => {
    checkSpelling(written);
    makeFolder(home.workspace(person.id), 0o700);
    const workspace = realFolder(home.workspace(person.id));
    const notes = realFolder(home.notes(person.id));
    const { path, resolved } = realPath(absolute(written, workspace, userHome));
    const inWorkspace = isWithin(workspace, path);
    const own = [workspace, notes].find((folder) => isWithin(folder, path));
    const grants = own ? [] : grantsOf(person, rules(), userHome);
    const granted = grants.filter((grant) => isWithin(grant.path, path));

    if (!inWorkspace && !allowsPath(bounds, path)) {
      throw new Problem("That lies outside the folders that this work is kept to.");
    }
    if (use === "read" && !own && granted.length === 0) {
      throw new Problem(`Only your workspace, notes and granted folders can be read. ${REMEDY}`);
    }
    const mayWrite = abilities.includes("host") || granted.some(({ write }) => write);
    if (use === "write" && !inWorkspace && !mayWrite) {
      throw new Problem(
        `You can save only inside your workspace, or where writing is granted. ${REMEDY}`,
      );
    }
    // A page carries its label in its own text, which a plain write could strip or forge.
    if (use === "write" && isInNotes(home, path)) {
      throw new Problem("No file tool writes among the notes. Use note_write.");
    }
    if (!own && isAmong(reevesPlaces(home), path)) {
      throw new Problem("That is Reeve's own data, which no tool can touch. Use another path.");
    }
    if (own ? namesCredentials(relative(own, path)) : holdsCredentials(path, userHome)) {
      throw new Problem("Credentials are kept there, so no tool can touch it. Use another path.");
    }
    if (!own && isAmong(deniedPlaces(rules(), userHome), path)) {
      throw new Problem("The owner has closed that place to every tool. Use another path.");
    }
    if (!resolved) {
      throw new Problem("That path doesn't lead to an ordinary file or folder. Use another.");
    }
    const name = inWorkspace ? relative(workspace, path) : fromHome(path, userHome);
    return { path, inWorkspace, name, holds: whatIsAt(path) };
  };
}

function checkSpelling(written: string): void {
  if (written.length > MAX_PATH) {
    throw new Problem(`A path can have at most ${count(MAX_PATH, "character")}.`);
  }
  if (/[\p{Cc}\p{Cs}]/u.test(written)) {
    throw new Problem("A path can't hold line breaks or control characters.");
  }
}

/** Joined without tidying, which would cancel a `..` against a link. */
function absolute(written: string, workspace: string, userHome: string): string {
  const path = expanded(written, userHome);
  return isAbsolute(path) ? path : workspace + sep + path;
}

function realFolder(folder: string): string {
  const { path, resolved } = realPath(folder);
  return resolved ? path : folder;
}

/** Anyone's notes, also where their folder is a link to somewhere else. */
function isInNotes(home: Home, path: string): boolean {
  const root = home.notes("");
  const folders = existsSync(root) ? readdirSync(root).map(home.notes) : [];
  return [root, ...folders].some((folder) => isWithin(folded(realFolder(folder)), folded(path)));
}

function whatIsAt(path: string): Place["holds"] {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found) return "nothing";
  if (found.isDirectory()) return "folder";
  if (!found.isFile()) throw new Problem("That is a device, pipe or socket, not an ordinary file.");
  if (found.nlink > 1) {
    throw new Problem("That file is hard-linked, so it may be one that is fenced off. Use a copy.");
  }
  return "file";
}
