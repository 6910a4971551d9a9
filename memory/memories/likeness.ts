/** How alike two texts are, judged by their words alone. */
import { digestOf } from "../../core/digest.ts";
import type { Person } from "../../core/person.ts";
import { soughtIn, termsOf } from "../search/terms.ts";

/** What is left out when the same thing is said in the first person, the third, or as a note. */
const FILLERS = new Set(["i", "me", "my", "user", "the", "a", "an", "am", "is", "are", "that"]);
const EDGES = /^["“‘'(]{1,3}|(?:['’][sm])?["”’'),.:;!。！]{0,4}$/g;

/** Topics that put two texts of any length on one subject. */
const IN_COMMON = 3;

export type Speaker = Pick<Person, "name">;

/**
 * The same for two texts that say the same. It errs towards telling them apart: order, negation,
 * symbols and the spelling of anything with a digit all count.
 */
export function gistOf(text: string, { name }: Speaker): string {
  const own = name.toLowerCase().split(/\s+/);
  const words = text
    .normalize("NFKC")
    .split(/\s+/)
    .map((word) => word.replace(EDGES, ""))
    // The A of "vitamin A" is no article.
    .map((word, at) => (/\d/.test(word) || (word === "A" && at > 0) ? word : word.toLowerCase()))
    .filter((word) => word && !FILLERS.has(word) && !own.includes(word))
    .map((word) => (/^[a-z]+s$/.test(word) ? word.slice(0, -1) : word));
  return digestOf(words.length > 0 ? words : text).slice(0, 24);
}

/** The terms that say what a text is about. Its speaker's own name says nothing. */
export function topicsOf(text: string, speaker?: Speaker): string[] {
  const own = speaker ? termsOf(`${speaker.name} user`) : [];
  const terms = new Set(soughtIn(text).sought.map(({ term }) => term));
  return [...terms].filter((term) => !own.includes(term));
}

export function foundIn(text: string, topics: readonly string[]): string[] {
  const terms = new Set(termsOf(text));
  return topics.filter((topic) => terms.has(topic));
}

/** From 0 to 1. */
export function shareIn(text: string, topics: readonly string[]): number {
  return topics.length === 0 ? 0 : foundIn(text, topics).length / topics.length;
}

/** Tells whether another text is on this one's subject, by `share` of the shorter one's topics. */
export function onSubjectOf(text: string, share: number, speaker?: Speaker) {
  const topics = topicsOf(text, speaker);
  return (other: string): boolean => {
    const fewer = Math.min(topics.length, topicsOf(other, speaker).length);
    const common = foundIn(other, topics).length;
    return common > 0 && common >= Math.min(fewer * share, IN_COMMON);
  };
}

/** Tells whether the text holds a phrase as whole words, whatever their case and accents. */
export function phrasesIn(text: string): (phrase: string) => boolean {
  // Of an unspaced script, the characters alone: their pairs would break the sequence.
  const spelt = (words: string) =>
    ` ${termsOf(words.normalize("NFKC").replace(/\p{Lo}/gu, " $& ")).join(" ")} `;
  const whole = spelt(text);
  return (phrase) => spelt(phrase).trim() !== "" && whole.includes(spelt(phrase));
}
