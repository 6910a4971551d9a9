/** Pages in an export. Each goes whole, with its label, and a broken one goes too. */
import { z } from "zod";
import { decodeText, isBinary } from "../../core/decode.ts";
import { unlessProblem } from "../../core/problem.ts";
import type { ArchivePart } from "../archive-part.ts";
import { type Scope, SHARED } from "../scope.ts";
import type { Changes } from "./changes.ts";
import { type Folders, LOCAL } from "./folder.ts";
import { link } from "./logbook.ts";
import { EXTENSION, firstOf, isReserved, type Place } from "./names.ts";
import { fileFrom, pageFrom, SEVERAL } from "./page.ts";

const schema = z.object({
  file: z
    .string()
    .regex(EXTENSION)
    .refine((file) => !isReserved(file) && !/(^|\/)[./]|[\\\0]/.test(file), "is no page's path"),
  text: z.string(),
});

export function noteArchive(parts: {
  folders: Folders;
  changes: Changes;
}): ArchivePart<z.output<typeof schema>> {
  const { folders, changes } = parts;

  function textAt(place: Place): string | undefined {
    const bytes = unlessProblem(() => folders.read(place));
    return bytes && !isBinary(bytes) ? decodeText(bytes) : undefined;
  }

  /** An export has no folders, so each page takes its folder's mark along. */
  function withMark(place: Place): string | undefined {
    const text = textAt(place);
    const page = text && unlessProblem(() => folders.pageAt(place, Buffer.from(text)));
    return page ? fileFrom(page, place.scope) : text;
  }

  return {
    type: "note",
    schema,
    *records(scope) {
      for (const [file, stamp] of folders.stamps(scope)) {
        const text = (stamp.endsWith(LOCAL) ? withMark : textAt)({ scope, file });
        const record = schema.safeParse({ file, text }).data;
        if (record) yield record;
      }
    },
    restore(scope, record, personOf) {
      const text = relabelled(record.text, scope, personOf);
      const isThere = (file: string) =>
        [text, record.text].includes(textAt({ scope, file }) ?? "\0");
      const isFree = (file: string) =>
        !folders.exists({ scope, file }) && !changes.isWaiting({ scope, file });
      const file = firstOf(record.file, (each) => isThere(each) || isFree(each));
      if (isThere(file)) return false;
      const deed = `${link(file)} was imported`;
      changes.make({ scope, file, earlier: undefined, bytes: Buffer.from(text), deed });
      return true;
    },
  };
}

/** Its author may have another id in this home. */
function relabelled(file: string, scope: Scope, personOf: (id: string) => string): string {
  // Read as shared, a page without a label has no author to change.
  const page = unlessProblem(() => pageFrom(Buffer.from(file), SHARED));
  if (!page || page.label.author === SEVERAL) return file;
  const author = personOf(page.label.author);
  if (author === page.label.author) return file;
  return fileFrom({ ...page, label: { ...page.label, author } }, scope);
}
