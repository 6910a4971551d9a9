/** Memories in an export: each with all of its wordings, and the lines that those are tied to. */
import { z } from "zod";
import { isOutside } from "../../core/label.ts";
import { type ArchivePart, exportedLabel, exportedTime } from "../archive-part.ts";
import { ESSENTIAL, KINDS, MAX_LENGTH, type Memories } from "./memories.ts";
import { ORIGINS, type Wordings } from "./wordings.ts";

const wording = z
  .object({
    text: z.string().min(1).max(MAX_LENGTH),
    gist: z.string(),
    origin: z.enum(ORIGINS),
    label: exportedLabel,
    at: exportedTime,
    taughtBy: z.array(z.string()),
    repeatedIn: z.array(z.string()),
  })
  .refine(({ origin, label }) => (origin === "outside") === isOutside(label), {
    message: "its origin and its label disagree on whether it came from outside",
  });

const schema = z.object({
  key: z.string().min(1),
  kind: z.enum(KINDS),
  importance: z.int().min(1).max(ESSENTIAL),
  triggers: z.array(z.string()).readonly(),
  usedAt: exportedTime,
  wordings: z.array(wording).min(1),
});

export function memoryArchive(parts: {
  memories: Memories;
  wordings: Wordings;
}): ArchivePart<z.infer<typeof schema>> {
  const { memories, wordings } = parts;
  const iso = (at: number) => new Date(at).toISOString();
  return {
    type: "memory",
    schema,
    *records(scope) {
      for (const memory of memories.all(scope)) {
        const { number, key, kind, importance, triggers, usedAt } = memory;
        const history = wordings.of(number).map(({ id, text, gist, origin, label, at }) => ({
          text,
          gist,
          origin,
          label,
          at: iso(at),
          taughtBy: wordings.lines(id, "taught"),
          repeatedIn: wordings.lines(id, "repeats"),
        }));
        yield { key, kind, importance, triggers, usedAt: iso(usedAt), wordings: history };
      }
    },
    restore(scope, record, personOf) {
      const { key, usedAt } = record;
      if (memories.byKey(key) || memories.wasRemoved(key)) return false;
      const memory = memories.create({ ...record, scope }, Date.parse(usedAt), key);
      for (const each of record.wordings) {
        const label = { ...each.label, author: personOf(each.label.author) };
        const id = wordings.add({ ...each, memory, label, at: Date.parse(each.at) });
        wordings.tie(id, each.taughtBy, "taught");
        wordings.tie(id, each.repeatedIn, "repeats");
      }
      memories.reindex(memory);
      return true;
    },
  };
}
