/** What is known of each page, and its passages in the search index. All of it follows the files. */
import type { Clock } from "../../core/clock.ts";
import { digestOf } from "../../core/digest.ts";
import { fingerprint } from "../../core/disk.ts";
import { CODE, type Label, trusted } from "../../core/label.ts";
import { Problem } from "../../core/problem.ts";
import type { Store } from "../../core/store.ts";
import type { Scope } from "../scope.ts";
import type { Index } from "../search/item.ts";
import { type Folders, LOCAL, modifiedAt } from "./folder.ts";
import { isGenerated } from "./logbook.ts";
import { INDEX, isReserved, LOG, nameOf, type Place } from "./names.ts";
import { linksIn, type Page, passagesOf, summaryOf } from "./page.ts";

export const pageTables = `
  CREATE TABLE note_pages (
    scope TEXT NOT NULL,
    file TEXT NOT NULL,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL,
    -- Its keys in the search index, as JSON.
    passages TEXT NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (scope, file)
  ) STRICT;
`;

/** A look ends after this many passages, so that a large wiki holds up no chat while it is read. */
const PASSAGES_AT_ONCE = 60;

export interface Entry extends Place {
  readonly label: Label;
  readonly summary: string;
  readonly links: readonly string[];
  /** Why it is skipped. */
  readonly problem?: string;
}

/** What was found changed on disk. */
export interface Edit extends Place {
  readonly deed: "added" | "edited" | "removed";
  /** Set only when the page was not broken before. */
  readonly problem?: string;
}

interface Row {
  file: string;
  stamp: string;
  digest: string;
  passages: string;
  entry: string;
}

export class Pages {
  constructor(
    private readonly parts: { store: Store; clock: Clock; index: Index; folders: Folders },
  ) {}

  /** By name, with those that are broken. */
  of(scope: Scope): Entry[] {
    const sql = "SELECT entry FROM note_pages WHERE scope = ? ORDER BY file COLLATE NOCASE";
    return this.parts.store.all<Row>(sql, scope).map((row) => JSON.parse(row.entry) as Entry);
  }

  /** Takes in what has changed on disk. Unless `whole`, more is left for another look. */
  look(scope: Scope): { edits: Edit[]; whole: boolean } {
    const { store, folders } = this.parts;
    const sql = "SELECT file, stamp FROM note_pages WHERE scope = ?";
    const known = new Map(store.all<Row>(sql, scope).map(({ file, stamp }) => [file, stamp]));
    const found = folders.stamps(scope);
    for (const file of [INDEX, LOG]) {
      if (found.has(file) && isGenerated(folders, { scope, file })) found.delete(file);
    }
    const stale = [...new Set([...known.keys(), ...found.keys()])].filter(
      (file) => known.get(file) !== found.get(file),
    );
    const edits: Edit[] = [];
    if (stale.length === 0) return { edits, whole: true };
    return store.transaction(() => {
      let work = 0;
      let whole = true;
      for (const file of stale) {
        // A page whose folder has just been marked can't wait, since a search would find it unmarked.
        const urgent =
          found.get(file)?.endsWith(LOCAL) && known.get(file)?.endsWith(LOCAL) === false;
        whole &&= urgent || work < PASSAGES_AT_ONCE;
        if (!whole && !urgent) continue;
        const taken = this.take({ scope, file }, found.has(file));
        if (taken.edit) edits.push(taken.edit);
        work += taken.work;
      }
      return { edits, whole };
    });
  }

  /** Makes the next looks read every file anew. */
  distrust(scope: Scope): void {
    const { store, index } = this.parts;
    const sql = "UPDATE note_pages SET stamp = '' WHERE scope = ? RETURNING passages";
    const claimed = new Set(store.all<Row>(sql, scope).flatMap(keysOf));
    for (const key of index.keys("note", scope)) if (!claimed.has(key)) index.remove("note", key);
  }

  /** Call it in a transaction. */
  take(place: Place, exists: boolean): { edit?: Edit; work: number } {
    const { store, folders } = this.parts;
    const { scope, file } = place;
    const sql = "DELETE FROM note_pages WHERE scope = ? AND file = ? RETURNING *";
    const earlier = store.get<Row>(sql, scope, file);
    // Stamped first, so that an edit made during the read is seen the next time.
    const stamp = folders.stamp(place);
    const { digest, page, problem } = exists ? this.#read(place) : { digest: "" };
    const keys = this.#index(place, page, earlier, stamp);
    if (!exists) return { edit: earlier && { ...place, deed: "removed" }, work: 1 };

    const { text, label } = page ?? { text: "", label: trusted(CODE) };
    const entry = { scope, file, label, summary: summaryOf(text), links: linksIn(text), problem };
    store.run(
      "INSERT INTO note_pages VALUES (?, ?, ?, ?, ?, ?)",
      ...[scope, file, stamp, digest, JSON.stringify(keys), JSON.stringify(entry)],
    );
    const wasBroken = earlier && (JSON.parse(earlier.entry) as Entry).problem;
    const deed = earlier ? "edited" : "added";
    const edit = { ...place, deed, problem: wasBroken ? undefined : problem } as const;
    return { edit: earlier?.digest === digest ? undefined : edit, work: keys.length + 1 };
  }

  #read(place: Place): { digest: string; page?: Page; problem?: string } {
    try {
      if (isReserved(place.file)) throw new Problem("Reeve keeps that name for itself. Rename it.");
      const bytes = this.parts.folders.read(place);
      if (!bytes) throw new Problem("It can't be opened by that name. Rename it.");
      return { digest: fingerprint(bytes), page: this.parts.folders.pageAt(place, bytes) };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return { digest: error.message, problem: error.message };
    }
  }

  /** A passage is keyed by what it says, so an edit leaves the others and their embeddings alone. */
  #index(place: Place, page: Page | undefined, earlier: Row | undefined, stamp: string): string[] {
    const { index, clock } = this.parts;
    const { scope, file } = place;
    const at = Math.min(modifiedAt(stamp), clock.now());
    const texts = page ? passagesOf(page.text.trim() || nameOf(file)) : [];
    const passages = new Map(
      texts.map((text) => [digestOf(scope, file, text, page?.label).slice(0, 24), text]),
    );
    const kept = new Set(earlier?.stamp ? keysOf(earlier).filter((key) => passages.has(key)) : []);
    for (const key of keysOf(earlier)) if (!kept.has(key)) index.remove("note", key);
    for (const [key, text] of passages) {
      if (!page || kept.has(key)) continue;
      index.put({ kind: "note", key, scope, title: nameOf(file), text, at, label: page.label });
    }
    return [...passages.keys()];
  }
}

function keysOf(row: Row | undefined): string[] {
  return JSON.parse(row?.passages ?? "[]");
}
