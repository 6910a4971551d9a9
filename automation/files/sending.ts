import { basename } from "node:path";
import { readBytes } from "../../core/disk.ts";
import { imageTypeOf } from "../../core/file-kinds.ts";
import { ifThere } from "../../core/held-folder.ts";
import { code } from "../../core/markdown.ts";
import { failure, type Result } from "../../core/tool.ts";
import { size } from "../../core/words.ts";
import type { Place } from "./fence.ts";
import { type Shelf, uploadOf } from "./shelf.ts";

export function attach({ path, holds }: Place, limit: number, shelf: Shelf): Result {
  if (limit === 0)
    return failure("This chat can't carry files. Tell them where the file is instead.");
  if (holds === "folder") return failure("That is a folder. Send its files one by one.");
  const bytes = ifThere(path, (held) => readBytes(held, limit));
  if (!bytes) return failure("There is no such file. Use file_list to see what there is.");
  if (bytes.length === 0) return failure("That file is empty, so there is nothing to send.");
  const name = basename(path);
  const type = imageTypeOf(bytes) ?? "application/octet-stream";
  return {
    ok: true,
    output: "It will be sent with your reply.",
    receipt: `Attached ${code(name)} (${size(bytes.length)})`,
    files: [uploadOf(shelf, name, type, bytes)],
  };
}
