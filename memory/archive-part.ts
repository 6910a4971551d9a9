import { z } from "zod";
import type { Scope } from "./scope.ts";

/** As every kind of record writes them. */
export const exportedTime = z.iso.datetime({ offset: true });
export const exportedLabel = z.object({
  author: z.string(),
  sources: z.array(z.object({ kind: z.string(), name: z.string() })).readonly(),
  localOnly: z.boolean(),
});

/** One kind of record in an export. */
export interface ArchivePart<Record = unknown> {
  /** Written in each record's `type`. */
  readonly type: string;
  readonly schema: z.ZodType<Record>;
  records(scope: Scope): Iterable<Record>;
  /**
   * Runs in the import's transaction, so files are written in `store.afterCommit`. False if the
   * record was there already. `personOf` turns an id of the exporting home into one of this home.
   */
  restore(scope: Scope, record: Record, personOf: (id: string) => string): boolean;
}
