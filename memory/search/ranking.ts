/**
 * Ranks by keywords. In a conversation the answer seldom repeats the question, so a line also gets
 * credit for terms in the lines around it. No words are copied for that: a removed line lends none.
 */
import { DAY } from "../../core/clock.ts";
import type { Store } from "../../core/store.ts";
import { ASKS_WHEN, TELLS_WHEN } from "./english.ts";
import type { Kind } from "./item.ts";
import { periodsIn } from "./period.ts";
import { below, during, has, holding, type Postings, sumWeights } from "./postings.ts";
import { BLOCK, best, type Ranked, type Shelf } from "./tables.ts";
import { soughtIn, termsOf } from "./terms.ts";

/** The credit for a term in a line this far away, where a term of its own earns 1. */
const LENT = new Map([
  [-2, 0.5],
  [-1, 0.5],
  [1, 0.4],
  [2, 0.25],
]);
const LENT_BY_QUESTION = 0.8;
/** The most that it adds if the whole thread dwells on a term. */
const THREAD = 0.5;
/** Each multiplies a score. */
const BOOST = { named: 1.7, distilled: 1.5, tellsWhen: 1.5, period: 1.3, question: 0.9 };
/** The credit for lying in a period that the query names, which alone finds "what did I say today". */
const PERIOD = 0.15;
/** People tell of a thing in the days after it. */
const TOLD_WITHIN = 7 * DAY;
const TIME_ZONES = DAY / 2;
/** A text longer than this holds more terms by chance. */
const LONG = 600;
/** How many items, beyond those wanted, are looked at closely, along with their neighbours. */
const SHORTLIST = 60;

interface Row {
  id: number;
  kind: Kind;
  title: string;
  opening: string;
  length: number;
  weight: number;
}

const ROWS = `SELECT id, kind, title, substr(text, 1, ${LONG}) AS opening, length, weight
  FROM search_items WHERE id IN (SELECT value FROM json_each(?))`;

interface Wanted {
  text: string;
  limit: number;
  except: ReadonlySet<number>;
  now: number;
}

export function rankByWords(
  store: Store,
  shelves: readonly Shelf[],
  { text, limit, except, now }: Wanted,
): Ranked[] {
  const { sought, vague } = soughtIn(text);
  const found = holding(store, shelves, sought);
  const terms = [...found.values()];
  const periods = periodsIn(text, now);
  const times = (periods.length > 0 ? [TIME_ZONES, TOLD_WITHIN] : []).map((after) => {
    const widened = periods.map(({ from, to }) => ({ from: from - TIME_ZONES, to: to + after }));
    return during(store, shelves, widened);
  });

  const listed = shortlist(terms, times, limit + SHORTLIST, except);
  if (listed.length === 0) return [];
  const rows = store.all<Row>(ROWS, JSON.stringify(listed));
  const questions = new Set(rows.filter((row) => /[?？]/.test(row.opening)).map((row) => row.id));
  const titles = [...new Set(rows.map((row) => row.title))];
  const named = new Set(titles.filter((title) => termsOf(title).some((term) => found.has(term))));
  const asksWhen = ASKS_WHEN.test(text);
  const whole = terms.reduce((sum, term) => sum + term.weight, 0);

  const ranked = rows.map(({ id, kind, title, opening, length, weight }) => {
    let score = 0;
    let own = 0;
    for (const term of terms) {
      const credit = creditFor(term, id, questions.has(id - 1));
      if (credit === 1) own += term.weight;
      score += term.weight * (credit + inThread(term, id));
    }
    score = inTime(score, id, times) * weight * Math.min(1, LONG / length) ** 0.15;
    if (named.has(title)) score *= BOOST.named;
    if (kind === "memory" || kind === "note") score *= BOOST.distilled;
    if (asksWhen && TELLS_WHEN.test(opening)) score *= BOOST.tellsWhen;
    if (/[?？]\s*$/.test(opening)) score *= BOOST.question;
    return { id, score, match: vague || own === 0 ? 0 : own / whole };
  });
  return best(
    ranked.filter(({ score }) => score > 0),
    limit,
  );
}

/** The items that score best by themselves, and their neighbours. */
function shortlist(
  terms: Postings[],
  times: Postings[],
  size: number,
  except: Wanted["except"],
): number[] {
  const latest = times.map(({ ids }) => ({ ids: ids.slice(-size), weight: 0 }));
  let leaders: { id: number; score: number }[] = [];
  let least = 0;
  sumWeights([...terms, ...latest], (id, sum) => {
    if (except.has(id)) return;
    // The first of a block may be a memory or a note, which a long history must not crowd out.
    const score = inTime(sum, id, times) * (Number.isInteger(id / BLOCK) ? BOOST.distilled : 1);
    if (score <= least) return;
    leaders.push({ id, score });
    if (leaders.length < 2 * size) return;
    leaders = best(leaders, size);
    least = leaders.at(-1)?.score ?? 0;
  });
  const listed = new Set<number>();
  for (const { id } of best(leaders, size)) {
    listed.add(id);
    for (const far of LENT.keys()) if (!except.has(id - far)) listed.add(id - far);
  }
  return [...listed];
}

function creditFor(term: Postings, id: number, isAnswer: boolean): number {
  let credit = 0;
  const start = below(term, id - 2);
  for (let at = start; at < start + 5; at++) {
    const distance = (term.ids[at] ?? Number.POSITIVE_INFINITY) - id;
    if (distance === 0) return 1;
    const lent = distance === -1 && isAnswer ? LENT_BY_QUESTION : LENT.get(distance);
    credit = Math.max(credit, lent ?? 0);
  }
  return credit;
}

function inThread(term: Postings, id: number): number {
  const first = id - (id % BLOCK);
  const mentions = below(term, first + BLOCK) - below(term, first);
  return (THREAD * mentions) / (mentions + 3);
}

function inTime(score: number, id: number, times: Postings[]): number {
  let raised = score;
  for (const time of times) {
    if (has(time, id)) raised = (raised + PERIOD * time.weight) * BOOST.period;
  }
  return raised;
}
