/** Finds words in a long stored text, and says on which page or sheet each passage stands. */
import { LANDMARK } from "../../core/document.ts";
import { count, shorten } from "../../core/words.ts";

const MAX_HITS = 10;
const MAX_WORDS = 8;
const AROUND = 120;
const LONGEST_LINE = 400;
const MAX_COUNTED = 1000;
/** No word may hold any of these, or a row of empty cells would match in countless ways. */
const BETWEEN = "[\\s|⏎]+";
/** Each letter, with every accented form of it. */
const ACCENTED = accentedForms();

/**
 * The phrase as it stands, or else passages with all its words. The answer never repeats what was
 * looked for, which would then pass for something that was read.
 */
export function find(text: string, wanted: string, from: number): string {
  const words = wanted
    .replace(/["“”]/g, " ")
    .split(new RegExp(BETWEEN))
    .filter(Boolean)
    .map(patternFor);
  const [longest = "", ...others] = words
    .toSorted((a, b) => b.length - a.length)
    .slice(0, MAX_WORDS);
  const exact = places(text, words.join(BETWEEN), [], from);
  const hits =
    exact.length > 0 || others.length === 0 ? exact : places(text, longest, others, from);
  if (!longest || hits.length === 0) return "Nothing matches. Try one word, or a part of one.";
  const total =
    (hits.length === MAX_COUNTED ? "At least " : "") + count(hits.length, "match", "matches");
  const next = hits[MAX_HITS];
  const rest = next
    ? `. For those after these ${MAX_HITS}, find again with "from":${next.start}`
    : "";
  let header = "";
  const shown = whereabouts(text, hits.slice(0, MAX_HITS)).map((hit) => {
    const isNew = hit.header !== header && hit.header !== hit.passage;
    header = hit.header;
    const place = [hit.landmark, hit.heading, `from ${hit.start}`].filter(Boolean).join(", ");
    return [`[${place}]`, isNew && shorten(header, LONGEST_LINE), hit.passage]
      .filter(Boolean)
      .join("\n");
  });
  return [`${total}${rest}.`, ...shown].join("\n\n");
}

interface Hit {
  readonly at: number;
  readonly start: number;
  readonly passage: string;
}

function places(text: string, pattern: string, others: readonly string[], from: number): Hit[] {
  const hits: Hit[] = [];
  const search = new RegExp(pattern, "gi");
  const also = others.map((other) => new RegExp(other, "i"));
  search.lastIndex = from;
  for (
    let match = search.exec(text);
    match?.[0] && hits.length < MAX_COUNTED;
    match = search.exec(text)
  ) {
    const hit = passageAt(text, match.index, search.lastIndex);
    if (also.every((other) => other.test(hit.passage))) hits.push(hit);
    search.lastIndex = Math.max(search.lastIndex, hit.start + hit.passage.length);
  }
  return hits;
}

/** A table's row, or else the words on either side, as far as the paragraph goes. */
function passageAt(text: string, at: number, end: number): Hit {
  const before = text.slice(Math.max(0, at - LONGEST_LINE), at);
  const after = text.slice(end, end + LONGEST_LINE);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const near = before.slice(-AROUND).split("\n\n").at(-1) ?? "";
  const [onward = ""] = after.slice(0, AROUND).split(/\n[\n|]/);
  const isRow = line.startsWith("| ");
  const lead = isRow ? line : near.length < AROUND ? near : near.replace(/^\S*\s/, "");
  const [rowEnd = ""] = after.split("\n");
  const tail = isRow ? rowEnd : onward.length < AROUND ? onward : onward.replace(/\s\S*$/, "");
  return { at, start: at - lead.length, passage: lead + text.slice(at, end) + tail };
}

/** One pass through the text serves all the hits, which are in order. */
function whereabouts(text: string, hits: readonly Hit[]) {
  let [landmark, heading, header, position] = ["", "", "", 0];
  return hits.map((hit) => {
    while (position <= hit.at) {
      const end = text.indexOf("\n", position) + 1 || text.length + 1;
      const line = text.slice(position, end - 1);
      position = end;
      header = line.startsWith("| ") ? header || line : "";
      if (/^#+ /.test(line)) heading = `under “${shorten(line.replace(/^#+ /, ""), 60)}”`;
      const found = LANDMARK.exec(line)?.[1];
      if (found) [landmark, heading] = [shorten(found, 60), ""];
    }
    return { ...hit, landmark, heading, header };
  });
}

function patternFor(word: string): string {
  const letters = [...word.normalize("NFC")].map((letter) => {
    const forms = ACCENTED.get(baseOf(letter));
    if (/['’]/.test(letter)) return "['’]";
    return forms ? `[${forms}][\\u0300-\\u036f]?` : letter.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
  });
  return letters.join("");
}

function baseOf(letter: string): string {
  return letter.normalize("NFD").charAt(0).toLowerCase();
}

function accentedForms(): Map<string, string> {
  const forms = new Map<string, string>();
  for (let point = 0xc0; point < 0x250; point++) {
    const letter = String.fromCharCode(point);
    const base = baseOf(letter);
    if (/[a-z]/.test(base)) forms.set(base, (forms.get(base) ?? base) + letter);
  }
  return forms;
}
