/** Text as words, for finding a phrase in it. What people write never becomes a pattern. */

/** Scripts that put no spaces between words are matched a character at a time. */
const SINGLE = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{ExtPict}\p{Sc}]`;
const WORD = new RegExp(String.raw`${SINGLE}|(?:(?!${SINGLE})[\p{L}\p{N}\p{M}])+`, "gu");

/** Without case, accents or punctuation, and with a space on each side of every word. */
export function wordsOf(text: string): string {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f]|\p{DI}/gu, "");
  // By way of capitals, so that ß is SS and ı is I.
  return ` ${plain.normalize().toUpperCase().toLowerCase().match(WORD)?.join(" ") ?? ""} `;
}
