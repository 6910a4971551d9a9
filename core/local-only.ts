/** A folder is marked local only by a file in it, so the mark goes wherever the folder goes. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export const LOCAL_ONLY_FILE = ".local-only";

/** Whether the folder, or any above it, is marked. */
export function isLocalOnly(folder: string): boolean {
  if (existsSync(join(folder, LOCAL_ONLY_FILE))) return true;
  return dirname(folder) !== folder && isLocalOnly(dirname(folder));
}
