/** Finds a rule's phrase in a text, and puts what was found into the rule's own words as data. */
import { type Rule, VARIABLE } from "../../core/config-watchdog.ts";
import { code, literal } from "../../core/markdown.ts";
import { wordsOf } from "../../core/phrases.ts";
import { shorten } from "../../core/words.ts";

/** A longer line is taken in stretches, so that the one that is quoted still holds the phrase. */
const STRETCH = /\S(?:.{0,399}(?=\s|$)|.{399})/gu;

export interface Found {
  /** The phrase, as the rule has it. */
  readonly trigger: string;
  readonly line: string;
}

/** `words` are those of the whole text, from `wordsOf`. */
export function triggerIn(words: string, rule: Pick<Rule, "when">): string | undefined {
  return rule.when.find((phrase) => words.includes(wordsOf(phrase)));
}

/** Two lines, if the phrase runs over a break. */
export function lineWith(trigger: string, text: string): string {
  const wanted = wordsOf(trigger);
  const lines = (text.match(STRETCH) ?? []).map((line) => line.trim());
  const holds = (line: string) => wordsOf(line).includes(wanted);
  const pairs = () => lines.map((line, at) => `${line} ${lines[at + 1]}`).slice(0, -1);
  return lines.find(holds) ?? pairs().find(holds) ?? shorten(lines.join(" "), 400);
}

/** In one pass, so that a line which itself holds a variable's name is left as it is. */
export function fill<Piece>(
  template: string,
  own: (words: string) => Piece,
  data: (variable: keyof Found) => Piece,
): Piece[] {
  return template.split(VARIABLE).flatMap((piece, at) => {
    if (at % 2 === 1) return [data(piece as keyof Found)];
    return piece ? [own(piece)] : [];
  });
}

export function asMarkdown(template: string, found: Found): string {
  // Two pieces of code that touch would have their backticks read as one run.
  const apart = template.replaceAll("}{", "} {");
  return fill(apart, literal, (variable) => code(found[variable])).join("");
}

/** A line that begins with a dash, as in a list, would pass for an option. */
export function asArgument(template: string, found: Found): string {
  const filled = fill(template, String, (variable) => found[variable]).join("");
  return VARIABLE.test(template) ? filled.replaceAll("\0", "").replace(/^[\s-]+/, "") : filled;
}
