/**
 * Clients paste documents, pages and earlier answers into the user's message, and the protocol marks
 * none of that. So only a short, plain message counts as typed. No attempt is made to cut the typed
 * part out of any other, since what is pasted can imitate whatever would mark its end.
 */

const LONGEST_TYPED = 2000;
/** A closing tag, code, a quotation, a heading, a rule, a speaker's turn, or a template's label. */
const PASTED =
  /<\/[\w:-]+>|```|~~~|"""|^ *(?:>|#{1,6} |[-=_*]{3}|(?:assistant|ai|user|human|context|documents?|sources?|(?:web )?search results?) ?:)/im;
/** Open WebUI asks like this for a title, tags, follow-ups, search queries and completions. */
const ERRAND = /^### Task:\s+(?:Generate|Suggest|Analyze|You are an autocompletion)/;
const STOCK = /^you(?: are|'re) an? (?:(?:helpful|friendly|personal|and|ai),? )*assistant\.?$/i;

export function isTyped(texts: readonly string[]): boolean {
  const [text = "", ...others] = texts;
  return others.length === 0 && text.length <= LONGEST_TYPED && !PASTED.test(text);
}

/** Many clients send this system message unasked. It tells the model nothing, and would cost cards. */
export function isStock(text: string): boolean {
  return STOCK.test(text);
}

/** The client asks for its own sake, so there is nothing in it to act on or to remember. */
export function isErrand([text = ""]: readonly string[]): boolean {
  return ERRAND.test(text);
}
