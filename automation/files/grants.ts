/** The folders and files that the owner has granted, and the places that no grant opens. */
import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import type { Config } from "../../core/config-schema.ts";
import type { Home } from "../../core/home.ts";
import type { Person } from "../../core/person.ts";
import { isWithin, realPath } from "../../core/real-path.ts";
import { credentialPlaces, folded } from "./credentials.ts";

export type FileRules = Config["files"];

export const NO_RULES: FileRules = { grants: [], deny: [] };

export interface Granted {
  /** Absolute, with every link resolved. */
  readonly path: string;
  readonly write: boolean;
}

export function grantsOf(person: Person, { grants }: FileRules, userHome: string): Granted[] {
  const writable = grants.flatMap(({ path, write }) =>
    write ? realPath(expanded(path, userHome)).path : [],
  );
  // A command could have put such a link there, to make another grant lead where it likes.
  const mayFollow = (link: string) => !writable.some((folder) => isWithin(folder, link));
  // By id, since a name can pass to someone else once its bearer has been removed.
  const isThem = (id: string) => folded(id) === person.id;
  return grants
    .filter(({ people }) => person.role === "owner" || people.some(isThem))
    .flatMap(({ path: written, write }) => {
      const { path, resolved } = realPath(expanded(written, userHome), mayFollow);
      return resolved ? { path, write } : [];
    });
}

export function deniedPlaces({ deny }: FileRules, userHome: string): string[] {
  return deny.map((written) => realPath(expanded(written, userHome)).path);
}

/** Reeve's home, and whatever parts of it are links to somewhere else. */
export function reevesPlaces(home: Home): string[] {
  const everyones = [home.workspace, home.notes].flatMap((folderOf) =>
    existsSync(folderOf("")) ? readdirSync(folderOf("")).map(folderOf) : [],
  );
  const parts = [...readdirSync(home.root).map((name) => join(home.root, name)), ...everyones];
  const elsewhere = parts.map((part) => realPath(part)).filter(({ resolved }) => resolved);
  return [home.root, ...elsewhere.flatMap(({ path }) => (isWithin(home.root, path) ? [] : path))];
}

/** Reeve's own data, credentials, and what the owner has denied. */
export function closedPlaces(home: Home, rules: FileRules, userHome: string): string[] {
  return [...reevesPlaces(home), ...credentialPlaces(userHome), ...deniedPlaces(rules, userHome)];
}

/** For refusing only, as it ignores case. */
export function isAmong(places: readonly string[], path: string): boolean {
  return places.some((place) => isWithin(folded(place), folded(path)));
}

export function expanded(written: string, userHome: string): string {
  return /^~($|[/\\])/.test(written) ? userHome + written.slice(1) : written;
}

/** As a person would write it. */
export function fromHome(path: string, userHome: string): string {
  const real = realPath(userHome).path;
  return isWithin(real, path) ? join("~", relative(real, path)) : path;
}
