/** Which items hold a term, or fall in a period. FTS5 keeps the lists, and `ranking.ts` scores them. */
import type { Store } from "../../core/store.ts";
import type { Period } from "./period.ts";
import type { Shelf } from "./tables.ts";
import type { Sought } from "./terms.ts";

/** These bound the time of a search: of a very common term, only the latest items are read. */
const MOST_TERMS = 48;
const MOST_IDS = 32_000;
const MOST_OF_ONE_LIST = 6000;

export interface Postings {
  /** In ascending order. */
  readonly ids: Float64Array;
  /** Greater for what is rarer. */
  readonly weight: number;
}

export function fileTerms(store: Store, id: number, shelf: number, terms: string): void {
  store.run("INSERT INTO search_words (rowid, terms) VALUES (?, ?)", id, filed(shelf, terms));
}

export function unfileTerms(store: Store, id: number, shelf: number, terms: string): void {
  const sql = "INSERT INTO search_words (search_words, rowid, terms) VALUES ('delete', ?, ?)";
  store.run(sql, id, filed(shelf, terms));
}

export function holding(store: Store, shelves: readonly Shelf[], sought: readonly Sought[]) {
  const distinct = [...new Map(sought.map((each) => [each.term, each])).values()];
  const cap = Math.min(
    MOST_OF_ONE_LIST,
    Math.ceil(MOST_IDS / Math.min(distinct.length, MOST_TERMS)),
  );
  const sql = `SELECT json_group_array(rowid) FROM
    (SELECT rowid FROM search_words WHERE search_words MATCH ? ORDER BY rowid DESC LIMIT ?)`;
  const found = new Map<string, Postings>();
  const queue = distinct.slice(0, MOST_TERMS);
  for (const { term, halves } of queue) {
    if (found.has(term)) continue;
    const lists = shelves.map(({ id }) => store.array<number>(sql, `"${filed(id, term)}"`, cap));
    const postings = postingsOf(lists, shelves, cap);
    if (postings.ids.length > 0 || !halves) found.set(term, postings);
    else queue.push(...halves.map((half) => ({ term: half })));
  }
  return found;
}

export function during(store: Store, shelves: readonly Shelf[], periods: readonly Period[]) {
  const sql = `SELECT json_group_array(id) FROM
    (SELECT id FROM search_items WHERE shelf = ? AND at >= ? AND at < ? ORDER BY at DESC LIMIT ?)`;
  const lists = shelves.flatMap(({ id }) =>
    periods.map(({ from, to }) => store.array<number>(sql, id, from, to, MOST_OF_ONE_LIST)),
  );
  return postingsOf(lists, shelves, MOST_OF_ONE_LIST);
}

/** How many of the ids are less than `id`. */
export function below({ ids }: Postings, id: number): number {
  let low = 0;
  for (let high = ids.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((ids[middle] ?? id) < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function has(postings: Postings, id: number): boolean {
  return postings.ids[below(postings, id)] === id;
}

/** Visits each id once, from the greatest down, with the weight of all the lists that hold it. */
export function sumWeights(lists: Postings[], visit: (id: number, sum: number) => void): void {
  const cursors = lists.map(({ ids, weight }) => ({ ids, weight, left: ids.length }));
  for (let id = Number.POSITIVE_INFINITY; id > 0; ) {
    let sum = 0;
    let next = 0;
    for (const cursor of cursors) {
      while (cursor.left > 0 && cursor.ids[cursor.left - 1] === id) {
        sum += cursor.weight;
        cursor.left--;
      }
      if (cursor.left > 0) next = Math.max(next, cursor.ids[cursor.left - 1] ?? 0);
    }
    if (Number.isFinite(id)) visit(id, sum);
    id = next;
  }
}

function postingsOf(lists: number[][], shelves: readonly Shelf[], cap: number): Postings {
  const ids = new Float64Array(([] as number[]).concat(...lists)).sort();
  const all = shelves.reduce((sum, shelf) => sum + shelf.items, 0);
  const cutShort = lists.some((list) => list.length === cap);
  const holders = Math.min(all, Math.max(1, ids.length, cutShort ? all / 4 : 0));
  // The inverse document frequency of BM25.
  return { ids, weight: Math.log(1 + (all - holders + 0.5) / (holders + 0.5)) };
}

function filed(shelf: number, terms: string): string {
  return terms && `${shelf}x${terms.replaceAll(" ", ` ${shelf}x`)}`;
}
