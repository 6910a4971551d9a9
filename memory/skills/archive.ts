/** The owner's skills in an export, file by file. They belong to the household. */
import { lstatSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { MAX_TEXT_BYTES, makeFolder, readBytes, writeAtomically } from "../../core/disk.ts";
import type { Store } from "../../core/store.ts";
import type { ArchivePart } from "../archive-part.ts";
import { SHARED } from "../scope.ts";
import { filesIn, foldersIn } from "./repertoire.ts";

const path = z.string().regex(/^(?!.*(?:^|\/)[./])[^\\\0]+$/s, "is no path inside a skill");
const schema = z.object({
  folder: path.regex(/^[^/]+$/, "is no folder's name"),
  files: z.array(z.object({ path, base64: z.base64() })),
});

export function skillArchive(root: string, store: Store): ArchivePart<z.output<typeof schema>> {
  return {
    type: "skill",
    schema,
    *records(scope) {
      for (const folder of scope === SHARED ? foldersIn(root) : []) {
        const at = join(root, folder);
        if (!statSync(at, { throwIfNoEntry: false })?.isDirectory()) continue;
        const files = filesIn(at).flatMap((path) => {
          const { size, nlink } = statSync(join(at, path));
          const bytes = size <= MAX_TEXT_BYTES && nlink === 1 && readBytes(join(at, path));
          return bytes ? { path, base64: bytes.toString("base64") } : [];
        });
        yield { folder, files };
      }
    },
    restore(scope, { folder, files }) {
      const isThere = lstatSync(join(root, folder), { throwIfNoEntry: false });
      if (scope !== SHARED || isThere || files.length === 0) return false;
      store.afterCommit(() => {
        for (const { path, base64 } of files) {
          makeFolder(dirname(join(root, folder, path)), 0o700);
          writeAtomically(join(root, folder, path), Buffer.from(base64, "base64"));
        }
      });
      return true;
    },
  };
}
