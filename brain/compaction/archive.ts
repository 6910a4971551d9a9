/** Summaries in an export, each with the lines that it was written from, so that forgetting finds it. */
import { z } from "zod";
import { type ArchivePart, exportedLabel, exportedTime } from "../../memory/archive-part.ts";
import type { Summaries } from "./summaries.ts";

const schema = z.object({
  key: z.string().min(1),
  conversation: z.string().min(1),
  parent: z.string().nullable(),
  text: z.string().min(1),
  label: exportedLabel,
  at: exportedTime,
  lines: z.array(z.string()),
});

export function summaryArchive(summaries: Summaries): ArchivePart<z.infer<typeof schema>> {
  return {
    type: "summary",
    schema,
    *records(scope) {
      for (const { scope: _, at, ...summary } of summaries.within(scope)) {
        yield { ...summary, at: new Date(at).toISOString() };
      }
    },
    restore: (scope, { lines, at, ...summary }) =>
      summaries.add({ ...summary, scope, at: Date.parse(at) }, lines, true) !== undefined,
  };
}
