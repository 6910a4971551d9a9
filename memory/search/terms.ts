/**
 * Turns text into the terms that are indexed and looked up. A term holds nothing but letters, marks
 * and digits, so no query can be read as FTS5 syntax.
 */
import { stemmer } from "stemmer";
import { IRREGULAR, STOP_WORDS } from "./english.ts";

/** Scripts whose words are not set apart by spaces, or have their particles attached. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** Those scripts have punctuation of their own, which ends a run like any other. */
const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
const RUN = new RegExp(`((?:(?=[${UNSPACED}])${LETTER})+)|(?:(?![${UNSPACED}])${LETTER})+`, "gu");
/** Accents, and the optional vowels of Hebrew and Arabic. Other scripts spell with their marks. */
const ACCENTS = /\p{DI}|[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]/gu;
const ENDINGS = /(?<=\p{L})['’](?:s|t|d|m|re|ve|ll)\b/gu;
const PLAIN: Readonly<Record<string, string>> = {
  ...{ ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l" },
  ...{ đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" },
};
/** Characters that serve as grammar in Chinese and Japanese. */
const PARTICLES = /^[\p{sc=Hiragana}我你他她它们們的了吗嗎呢吧是在有和这這那什么麼哪个個私何]+$/u;
const LONGEST_WORD = 40;

/** A part of a query. */
export interface Sought {
  readonly term: string;
  /** A pair of characters may straddle two words. These stand in if nothing holds the pair. */
  readonly halves?: readonly string[];
}

/** In order. Of an unspaced script, each character and each pair of neighbours is a term. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const [run, unspaced] of fold(text).matchAll(RUN)) {
    if (!unspaced) terms.push(stem(run));
    else for (const term of [...run, ...pairsOf(run)]) terms.push(term);
  }
  return terms;
}

/** What a query is about. One that is all stop words, such as "The Who", is `vague` and keeps them. */
export function soughtIn(text: string): { sought: Sought[]; vague: boolean } {
  // "Ask Will about IT" means those words.
  const names = new Set(text.match(/(?<=\p{Ll} )\p{Lu}\p{L}+/gu)?.map(fold));
  const all = [...fold(text).matchAll(RUN)].flatMap(([run, unspaced]) => {
    if (!unspaced) return { term: stem(run), telling: names.has(run) || !STOP_WORDS.has(run) };
    const pairs = pairsOf(run);
    return (pairs.length > 0 ? pairs : [run]).map((term) => ({
      term,
      telling: !PARTICLES.test(term),
      halves: [...term].filter((half) => /\p{sc=Han}/u.test(half) && !PARTICLES.test(half)),
    }));
  });
  const telling = all.filter((each) => each.telling);
  return { sought: telling.length > 0 ? telling : all, vague: telling.length === 0 };
}

function fold(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(ACCENTS, "")
    .normalize("NFC")
    .replace(/[ßæœøłđðþıς]/g, (letter) => PLAIN[letter] ?? letter)
    .replace(ENDINGS, "");
}

function stem(word: string): string {
  if (word.length > LONGEST_WORD) return [...word].slice(0, LONGEST_WORD).join("");
  return /^[a-z]+$/.test(word) ? stemmer(IRREGULAR.get(word) ?? word) : word;
}

function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.slice(1).map((character, at) => characters[at] + character);
}
