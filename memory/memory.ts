/** Joins the parts of memory. */
import type { Feature, Services } from "../core/feature.ts";
import { Archive } from "./archive/archive.ts";
import type { ArchivePart } from "./archive-part.ts";
import { StoredHistory } from "./history/history.ts";
import { createMemories } from "./memories/feature.ts";
import { createNotes } from "./notes/notes.ts";
import type { Embedder } from "./search/embedder.ts";
import { SearchIndex } from "./search/index.ts";
import { createSkills } from "./skills/skills.ts";

export type Memory = ReturnType<typeof createMemory>;

export function createMemory(services: Services, embedder?: Embedder) {
  const index = new SearchIndex(services, embedder);
  const history = new StoredHistory(services.store, index);
  /** What an export holds besides the history, in the order in which it is restored. */
  const archiveParts: ArchivePart[] = [];
  const archive = new Archive(services, history, archiveParts);
  const settle = () =>
    void archive.settle().catch((err) => services.log.warn({ err }, "an import is unfinished"));
  const features: Feature[] = [
    { start: () => index.start(), stop: () => index.stop() },
    { start: settle },
  ];
  const notes = createNotes(services, index);
  const skills = createSkills(services);
  const { memories, recall, inferences, forgetting, ...kept } = createMemories({
    ...services,
    index,
    history,
    refreshNotes: notes.refresh,
  });
  features.push(...kept.features, notes.feature, skills.feature);
  archiveParts.push(kept.archive, notes.archivePart, skills.archivePart);
  return {
    index,
    history,
    memories,
    recall,
    inferences,
    forgetting,
    skills,
    wiki: notes.wiki,
    archive,
    archiveParts,
    features,
  };
}
