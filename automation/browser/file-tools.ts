/** Files to and from a page. The browser is handed bytes and never a path, so the fence decides. */
import { basename, extname } from "node:path";
import { z } from "zod";
import { fingerprint, readBytes, writeAtomically } from "../../core/disk.ts";
import { ifThere, pinned } from "../../core/held-folder.ts";
import { code } from "../../core/markdown.ts";
import { defineTool, failure, type Tool } from "../../core/tool.ts";
import { head, size } from "../../core/words.ts";
import type { Fence, Visitor } from "../files/fence.ts";
import type { Act } from "./acting.ts";
import { type Attachment, MAX_FILE_BYTES } from "./driver.ts";
import { ACTS } from "./form-tools.ts";
import { stakeOf } from "./stakes.ts";

export function transferTools(act: Act, fence: Fence): Tool[] {
  const upload = defineTool({
    ...ACTS,
    name: "browser_upload",
    description: "Give a file from the workspace to a page's file button.",
    arguments: z.object({ ref: z.string(), path: z.string() }),
    needs: "files",
    prepare: ({ ref, path }, call) =>
      act(ref, call, (control, name) => {
        const place = fence(path, "read", call.context);
        const bytes =
          place.holds === "file" && ifThere(place.path, (held) => readBytes(held, MAX_FILE_BYTES));
        if (!bytes) return failure("There is no such file. Use file_list to see what there is.");
        const file = { name: basename(place.path), bytes };
        const what = `${code(place.name)} (${size(bytes.length)})`;
        return {
          step: () => ({ kind: "upload", ref: control.ref, file }),
          kept: { do: "upload", path },
          card: `Upload ${what} to ${name}`,
          receipt: `Uploaded ${what}`,
          state: fingerprint(bytes),
          goes: true,
          stake: control.kind === "file" ? undefined : stakeOf(control),
        };
      }),
  });

  const download = defineTool({
    ...ACTS,
    name: "browser_download",
    description: "Click a link or button, and save its file in the workspace.",
    arguments: z.object({ ref: z.string() }),
    needs: "files",
    prepare: ({ ref }, call) =>
      act(ref, call, (control, name) => ({
        step: () => ({ kind: "download", ref: control.ref }),
        kept: { do: "download" },
        card: `Download ${name}`,
        receipt: `Downloaded ${name} to ${code("downloads")}`,
        goes: true,
        stake: stakeOf(control),
        after: ({ file }) => (file ? `Saved as ${saveDownload(file, fence, call.context)}.` : ""),
      })),
  });

  return [upload, download];
}

/** The site chose the name, so it is made plain, and it never replaces a file. Returns the path. */
function saveDownload({ name, bytes }: Attachment, fence: Fence, visitor: Visitor): string {
  const plain = name.replace(/[^\p{L}\p{N}._-]+/gu, "-").replace(/^[.-]+/, "") || "file";
  const ending = head(extname(plain), 12);
  const stem = head(basename(plain, extname(plain)), 60);
  // Without the owner's reach, a link in place of the folder can't lead out of the workspace.
  const confined = { ...visitor, abilities: [] };
  for (let copy = 1; ; copy++) {
    const path = `downloads/${stem}${copy > 1 ? `-${copy}` : ""}${ending}`;
    const place = fence(path, "write", confined);
    if (place.holds !== "nothing") continue;
    pinned(place.path, (held) => writeAtomically(held, bytes), 0o777);
    return place.name;
  }
}
