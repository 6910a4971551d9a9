/** Where a path really leads, whether or not anything is there yet. */
import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, parse, sep } from "node:path";

const MAX_LINKS = 40;
const MAX_NAME_BYTES = 255;
const SYSTEM_FOLDERS = ["/proc", "/sys", "/dev"];

interface RealPath {
  /** As far as the path could be followed. */
  readonly path: string;
  readonly resolved: boolean;
}

/** Walks name by name as the system does, so `..` after a link leaves the link's target. */
export function realPath(absolute: string, mayFollow = (_link: string) => true): RealPath {
  let path = parse(absolute).root;
  let links = 0;
  const names = namesIn(absolute);
  try {
    for (let name = names.shift(); name !== undefined; name = names.shift()) {
      const next = join(path, name);
      if (SYSTEM_FOLDERS.includes(next)) return { path: next, resolved: false };
      if (Buffer.byteLength(name) > MAX_NAME_BYTES) return { path, resolved: false };
      const found = lstatSync(next, { throwIfNoEntry: false });
      if (found?.isSymbolicLink()) {
        if (++links > MAX_LINKS || !mayFollow(next)) return { path, resolved: false };
        const target = readlinkSync(next);
        if (isAbsolute(target)) path = parse(target).root;
        names.unshift(...namesIn(target));
        continue;
      }
      // The native call also gives the spelling on disk, where case is ignored.
      path = found ? realpathSync.native(next) : next;
      if (found && !found.isDirectory() && names.length > 0) return { path, resolved: false };
    }
  } catch {
    return { path, resolved: false };
  }
  return { path, resolved: true };
}

function namesIn(path: string): string[] {
  const names = path.slice(parse(path).root.length).split(sep === "/" ? "/" : /[\\/]/);
  return names.filter((name) => name !== "" && name !== ".");
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The closest folder above `path` that exists. */
export function nearestFolder(path: string): string {
  const folder = dirname(path);
  const exists = folder === path || lstatSync(folder, { throwIfNoEntry: false });
  return exists ? folder : nearestFolder(folder);
}
