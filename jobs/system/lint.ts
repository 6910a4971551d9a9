/**
 * The two lints. Code finds what it can, and a model reads only the pieces that it has not read
 * before. Each finding is told once, unless the person asks. A shared lint quotes nothing.
 */
import { setImmediate as nextTick } from "node:timers/promises";
import { type Clock, DAY } from "../../core/clock.ts";
import { digestOf } from "../../core/digest.ts";
import { CODE, derive, outside } from "../../core/label.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import { count, shorten } from "../../core/words.ts";
import type { Finding } from "../../memory/lint/findings.ts";
import type { Piece } from "../../memory/lint/pieces.ts";
import type { Memory } from "../../memory/memory.ts";
import { SHARED } from "../../memory/scope.ts";
import type { Agent, Outcome, Pass } from "./agent.ts";
import type { Item } from "./batch.ts";
import { CLASHES, describe, EXPOSURES, type Found, type Kind, PROBLEMS } from "./lint-wording.ts";
import type { Sieve } from "./sieve.ts";

/** New pieces that a model reads in one pass. The rest wait for the next. */
const MOST_READ = 300;
const LISTED = 25;

type Reading = Item & Pick<Finding, "pieces">;

interface Cursor {
  /** Keys of the pieces that need no model any more. */
  readonly read: readonly string[];
  /** What a model found, for as long as those pieces stay as they are. */
  readonly judged: readonly { readonly kind: Kind; readonly keys: readonly string[] }[];
  readonly told: readonly string[];
}

export function lint(
  { clock, memory }: { clock: Clock; memory: Memory },
  shared: boolean,
): Agent<Cursor> {
  const name = shared ? "shared-lint" : "lint";
  const title = shared ? "Shared memory lint" : "Private memory lint";

  async function look({ person, cursor, asked }: Pass<Cursor>) {
    const scope = shared ? SHARED : person.id;
    const { holdingsOf, neighbours } = await import("../../memory/lint/pieces.ts");
    const holdings = await holdingsOf(memory, scope);
    const { pieces, wholes } = holdings;
    if (wholes.length === 0) return { summary: "There is nothing to check." };
    const { findingsIn, secretsIn } = await import("../../memory/lint/findings.ts");
    const byKey = new Map(pieces.map((piece) => [piece.key, piece]));
    const byCode = [
      ...(await findingsIn(holdings, clock.now(), person.timezone)),
      ...(shared ? secretsIn(holdings) : []),
    ];
    const judged = (cursor?.judged ?? []).filter(({ keys }) => keys.every((key) => byKey.has(key)));
    const read = new Set(cursor?.read.filter((key) => byKey.has(key)));
    const fresh = [...byKey.values()].filter(({ key }) => !read.has(key)).slice(0, MOST_READ);
    const near = neighbours(memory, scope, pieces);
    const pairs = new Map<string, Reading>();
    for (const piece of fresh) {
      await nextTick();
      read.add(piece.key);
      for (const other of near(piece)) {
        const isKnown = byCode.some((each) =>
          [piece, other].every(({ key }) => each.pieces.some((one) => one.key === key)),
        );
        if (!isKnown) pairs.set([piece.key, other.key].sort().join(), readingOf([other, piece]));
      }
    }
    const singles = shared ? fresh.map((piece) => readingOf([piece])) : [];

    function conclude(trouble?: string, unread = "", unjudged = ""): Outcome<Cursor> {
      const byModel = judged.map(({ kind, keys }) => ({
        kind,
        pieces: keys.flatMap((key) => byKey.get(key) ?? []),
      }));
      const all = new Map<string, Found>(
        [...byModel, ...byCode].map((each) => [keyOf(each), each]),
      );
      const told = new Set(cursor?.told.filter((key) => all.has(key)));
      const order = Object.keys(PROBLEMS);
      const news = [...all.values()]
        .filter((each) => asked || !told.has(keyOf(each)))
        .sort((one, other) => order.indexOf(one.kind) - order.indexOf(other.kind));
      const shown = news.slice(0, LISTED);
      for (const each of shown) told.add(keyOf(each));
      const left = byKey.size - read.size;
      const backlog =
        left > 0
          ? ` The model has yet to read ${count(left, "memory or passage", "memories and passages")}. It goes on next time, or with ${code(`/agents ${name} run`)}.`
          : "";
      const markdown = paragraphs(
        `**${title}**`,
        shown.map((each) => `- ${describe(each, shared)}`).join("\n"),
        news.length > LISTED &&
          `There are ${news.length - LISTED} more, which I'll list next time.`,
        `${unjudged}${backlog}`.trim(),
        "I changed nothing. Tell me what to mend, or see /memory and /notes.",
      );
      const labels = shown.flatMap((each) => each.pieces.map(({ label }) => label));
      // Anyone may have named a shared note.
      if (shared) labels.push(outside({ kind: "shared memory", name: "of the household" }));
      const report = {
        markdown,
        label: derive(CODE, labels),
      };
      return {
        cursor: { read: [...read], judged, told: [...told] },
        summary: `Checked ${count(wholes.length, "memory or note", "memories and notes")}, and found ${news.length > 0 ? count(news.length, "problem") : "nothing new"}.${unread}${unjudged}${backlog}`,
        troubles: trouble ? { model: trouble } : {},
        report: shown.length > 0 ? () => report : undefined,
      };
    }

    async function judge(sieve: Sieve): Promise<Outcome<Cursor>> {
      const both = [
        await sieve.sift(CLASHES, [...pairs.values()]),
        await sieve.sift(EXPOSURES, singles),
      ];
      for (const { picks, waiting } of both) {
        for (const { kind, item } of picks)
          judged.push({ kind, keys: item.pieces.map(({ key }) => key) });
        for (const { key } of waiting.flatMap((item) => item.pieces)) read.delete(key);
      }
      const barred = both.some((each) => each.barred.length > 0);
      const unread = barred
        ? " What is local only was checked by code alone, as no model runs on my machine."
        : "";
      const puzzling = both.flatMap((each) => each.puzzling).length;
      const unjudged = puzzling > 0 ? ` The model couldn't judge ${count(puzzling, "item")}.` : "";
      return conclude(both.find(({ trouble }) => trouble)?.trouble, unread, unjudged);
    }

    const quiet = pairs.size + singles.length === 0 && conclude();
    return quiet && !quiet.report ? quiet : { judge };
  }

  return {
    name,
    title,
    about: shared
      ? "Checks the household's memory and notes in the same way, and for private business that everyone can read."
      : "Looks for dates that have passed, open questions, orphan notes, dead links, duplicates and contradictions.",
    soonest: DAY,
    defaults: ({ role }) => ({ on: !shared || role === "owner", when: 7 * DAY }),
    look,
  };
}

function readingOf(pieces: readonly Piece[]): Reading {
  const texts = pieces.map(
    ({ text }, at) => `${pieces.length > 1 ? `${"AB"[at]}: ` : ""}${shorten(text, 1200)}`,
  );
  const label = derive(
    CODE,
    pieces.map((piece) => piece.label),
  );
  return { pieces, label, source: { kind: "notes", name: "" }, content: texts.join("\n") };
}

/** An edit elsewhere in a note does not make a finding new. */
function keyOf({ kind, pieces, quote }: Found): string {
  const places = pieces.map(({ place, key }) => (kind === "contradiction" ? key : place));
  return digestOf(kind, places.sort(), quote).slice(0, 16);
}
