/** The one index: what goes into it, and the fusing of its two rankings. */
import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Clock } from "../../core/clock.ts";
import type { Label } from "../../core/label.ts";
import type { Log } from "../../core/log.ts";
import type { Store } from "../../core/store.ts";
import { head } from "../../core/words.ts";
import type { Scope } from "../scope.ts";
import type { Embedder } from "./embedder.ts";
import type { Hit, Index, Item, Kind, PaidQuery, Query } from "./item.ts";
import { Meaning } from "./meaning.ts";
import { fileTerms, unfileTerms } from "./postings.ts";
import { rankByWords } from "./ranking.ts";
import { BLOCK, best, NO_SPACE, type Ranked, type Shelf } from "./tables.ts";
import { termsOf } from "./terms.ts";
import { Vectors } from "./vectors.ts";

/** In characters. The rest of a query is ignored. */
const LONGEST_QUERY = 4000;
/** How far down each ranking is read, at least. */
const FUSED = 30;
/** In reciprocal rank fusion, the greater this is, the less the first places stand out. */
const FLATNESS = 20;

interface Row extends Omit<Item, "label" | "thread"> {
  id: number;
  shelf: number;
  thread: string | null;
  label: string;
  terms: string;
}

export class SearchIndex implements Index {
  readonly #store: Store;
  readonly #vectors: Vectors;
  #meaning: Meaning | undefined;

  constructor(
    private readonly parts: { store: Store; clock: Clock; log: Log },
    embedder?: Embedder,
  ) {
    this.#store = parts.store;
    this.#vectors = new Vectors(parts.store);
    this.#meaning = embedder && new Meaning(parts, this.#vectors, embedder);
  }

  start(): void {
    this.#meaning?.backlog.start();
  }

  stop(): void {
    this.#meaning?.stop();
  }

  /** Takes the place of the embedder that it was started with. */
  useEmbedder(embedder: Embedder | undefined): void {
    this.stop();
    this.#meaning = embedder && new Meaning(this.parts, this.#vectors, embedder);
    this.start();
  }

  put({ kind, key, scope, title, text, at, label, thread, weight = 1, embedLocally }: Item): void {
    const localOnly = Number(embedLocally || label.localOnly);
    const shelf = this.#shelf(scope, kind);
    const traits = [Math.round(at), weight, localOnly, JSON.stringify(label)];
    const content = [shelf, kind, key, thread ?? null, title, text];
    this.#meaning?.backlog.wake();
    // With the same words it keeps its place and its vector.
    const same = this.#store.run(
      `UPDATE search_items SET (at, weight, local_only, label) = (?, ?, ?, ?)
       WHERE +shelf = ? AND kind = ? AND key = ? AND thread IS ? AND title = ? AND text = ?`,
      ...[...traits, ...content],
    );
    if (same > 0) return;
    this.remove(kind, key);
    const id = this.#nextId(shelf, thread);
    const terms = [...new Set(termsOf(`${title}\n${text}`))].join(" ");
    // The vector of an empty text would lie near every query.
    const space = text.trim() === "" ? NO_SPACE : 0;
    this.#store.run(
      `INSERT INTO search_items
       (id, terms, space, length, at, weight, local_only, label, shelf, kind, key, thread, title, text)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[id, terms, space, text.length, ...traits, ...content],
    );
    fileTerms(this.#store, id, shelf, terms);
    this.#store.run("UPDATE search_shelves SET items = items + 1 WHERE id = ?", shelf);
  }

  remove(kind: Kind, key: string): void {
    const sql = "SELECT id, shelf, terms FROM search_items WHERE kind = ? AND key = ?";
    const row = this.#store.get<Row>(sql, kind, key);
    if (!row) return;
    this.#store.run("DELETE FROM search_items WHERE id = ?", row.id);
    unfileTerms(this.#store, row.id, row.shelf, row.terms);
    this.#vectors.remove(row.id);
    this.#store.run("UPDATE search_shelves SET items = items - 1 WHERE id = ?", row.shelf);
  }

  reweigh(kind: Kind, key: string, weight: number): void {
    const sql = "UPDATE search_items SET weight = ? WHERE kind = ? AND key = ?";
    this.#store.run(sql, weight, kind, key);
  }

  keys(kind: Kind, scope: Scope): string[] {
    const sql = `SELECT key FROM search_items
      WHERE shelf = (SELECT id FROM search_shelves WHERE scope = ? AND kind = ?)`;
    return this.#store.all<Row>(sql, scope, kind).map((row) => row.key);
  }

  holdsLocalOnly(scope: Scope): boolean {
    const sql = `SELECT 1 FROM search_items INDEXED BY search_items_by_space
      WHERE local_only = 1 AND shelf IN (SELECT id FROM search_shelves WHERE scope = ?) LIMIT 1`;
    return this.#store.get(sql, scope) !== undefined;
  }

  byWords(query: Query): Hit[] {
    const shelves = this.#shelves(query);
    return this.#hits(this.#byWords(query, shelves, query.limit), shelves);
  }

  async find(query: PaidQuery, signal: AbortSignal): Promise<Hit[]> {
    const meaning = this.#meaning;
    const worthwhile = meaning && query.text.trim() !== "" && this.#shelves(query).length > 0;
    const vector = worthwhile && (await meaning.ofQuery(query, signal));
    if (!vector) return this.byWords(query);
    const depth = Math.max(query.limit, FUSED);
    const shelves = this.#shelves(query);
    const wanted = { vector, limit: depth, except: this.#excepted(query, shelves) };
    const near = this.#vectors.nearest(meaning.embedder.model, shelves, wanted);
    await yieldToOthers();
    return this.#hits(fuse([near, this.#byWords(query, shelves, depth)], query.limit), shelves);
  }

  health(): string {
    return this.#meaning?.health() ?? "Search goes by keywords.";
  }

  #byWords(query: Query, shelves: readonly Shelf[], limit: number): Ranked[] {
    if (shelves.length === 0) return [];
    const text = head(query.text, LONGEST_QUERY);
    const except = this.#excepted(query, shelves);
    return rankByWords(this.#store, shelves, { text, limit, except, now: this.parts.clock.now() });
  }

  #excepted({ except }: Query, shelves: readonly Shelf[]): Set<number> {
    if (!except) return new Set();
    // By time, so that only the end of a thread is read, however long it has grown.
    const sql = `SELECT json_group_array(id) FROM search_items INDEXED BY search_items_by_time
      WHERE shelf = ? AND at >= ? AND thread = ?`;
    const lists = shelves.map(({ id }) =>
      this.#store.array<number>(sql, id, except.since, except.thread),
    );
    return new Set(lists.flat());
  }

  /** The scope is named again, since an id may have passed to another item during a wait. */
  #hits(ranked: readonly Ranked[], shelves: readonly Shelf[]): Hit[] {
    if (ranked.length === 0) return [];
    const rows = this.#store.all<Row>(
      `SELECT item.id, item.kind, key, scope, title, text, at, label, thread, weight
       FROM search_items AS item JOIN search_shelves ON search_shelves.id = +shelf
       WHERE item.id IN (SELECT value FROM json_each(?)) AND +shelf IN (SELECT value FROM json_each(?))`,
      ...[ranked, shelves].map((each) => JSON.stringify(each.map(({ id }) => id))),
    );
    const byId = new Map(rows.map(({ id, ...row }) => [id, row]));
    return ranked.flatMap(({ id, match }) => {
      const row = byId.get(id);
      if (!row) return [];
      const label = JSON.parse(row.label) as Label;
      return { ...row, label, thread: row.thread ?? undefined, match };
    });
  }

  #shelves({ scopes, kinds }: Query): Shelf[] {
    return this.#store.all<Shelf>(
      `SELECT id, items FROM search_shelves WHERE scope IN (SELECT value FROM json_each(?))
       AND items > 0 AND (? OR kind IN (SELECT value FROM json_each(?)))`,
      ...[JSON.stringify(scopes), Number(!kinds), JSON.stringify(kinds ?? [])],
    );
  }

  #shelf(scope: Scope, kind: Kind): number {
    const sql = "SELECT id FROM search_shelves WHERE scope = ? AND kind = ?";
    const known = this.#store.get<Shelf>(sql, scope, kind)?.id;
    return (
      known ?? this.#store.insert("INSERT INTO search_shelves VALUES (NULL, ?, ?, 0)", scope, kind)
    );
  }

  #nextId(shelf: number, thread: string | undefined): number {
    type Last = { id: number | null };
    const sql = "SELECT max(id) AS id FROM search_items WHERE shelf = ? AND thread = ?";
    const inThread = this.#store.get<Last>(sql, shelf, thread ?? null)?.id;
    if (inThread) return inThread + 1;
    const last = this.#store.get<Last>("SELECT max(id) AS id FROM search_items")?.id ?? 0;
    return last - (last % BLOCK) + BLOCK;
  }
}

function fuse(rankings: readonly Ranked[][], limit: number): Ranked[] {
  const fused = new Map<number, Ranked>();
  for (const [place, { id, match }] of rankings.flatMap((ranking) => [...ranking.entries()])) {
    const other = fused.get(id);
    const score = (other?.score ?? 0) + 1 / (FLATNESS + place);
    fused.set(id, { id, score, match: Math.max(match, other?.match ?? 0) });
  }
  return best([...fused.values()], limit);
}
