/** Markdown as people write it in a chat: marked's grammar, less what would hide or change text. */
import { getDefaults, Lexer, type Links, type Token, Tokenizer, type Tokens } from "marked";

const MAX_DEPTH = 32;
const TEXT = /^(?:https?:\/\/[\w.~%/?#&=+:@-]*[a-z\d/]|`+|.).*?(?=[\\<![`*~_]|https?:\/\/|$)/isu;

interface Lexed {
  readonly tokens: readonly Token[];
  /** The destinations that some reference link uses. */
  readonly referenced: ReadonlySet<string>;
}

/** Throws a `RangeError` for text that is nested too deeply to be meant. */
export function lex(markdown: string): Lexed {
  const tokenizer = new ChatTokenizer();
  const tokens = new ShallowLexer({ ...getDefaults(), tokenizer }).lex(markdown);
  return { tokens, referenced: tokenizer.referenced };
}

class ChatTokenizer extends Tokenizer {
  readonly referenced = new Set<string>();

  override html(): undefined {}

  override tag(): undefined {}

  /** A line of dashes or equals signs stays what it is, and leaves the line above alone. */
  override lheading(): undefined {}

  /** One tilde means "about" or "home" far more often than it strikes out. */
  override del(source: string, masked: string, before?: string): Tokens.Del | undefined {
    return source.startsWith("~~") ? super.del(source, masked, before) : undefined;
  }

  /** marked drops the cells that a row has too many, so such a table stays text. */
  override table(source: string): Tokens.Table | undefined {
    const queued = this.lexer.inlineQueue.length;
    const table = super.table(source);
    const holds = (row: string) => countCells(row) <= (table?.header.length ?? 0);
    if (table?.raw.includes("|") && table.raw.split("\n").every(holds)) return table;
    // The lexer takes the last text in its queue for the paragraph that it is continuing.
    this.lexer.inlineQueue.length = queued;
    return undefined;
  }

  override reflink(source: string, links: Links): ReturnType<Tokenizer["reflink"]> {
    const token = super.reflink(source, links);
    if (token && token.type !== "text") this.referenced.add(token.href);
    return token;
  }

  /** Bare addresses are found later, in the text as it is shown. */
  override url(): undefined {}

  /** Takes an address in one piece, so that its underscores and tildes are not formatting. */
  override inlineText(source: string): Tokens.Text {
    const raw = TEXT.exec(source)?.[0] ?? source;
    return { type: "text", raw, text: raw };
  }
}

function countCells(row: string): number {
  const unescaped = row.replace(/\\./g, "x").trim();
  return unescaped.replace(/^\||\|$/g, "").split("|").length;
}

class ShallowLexer extends Lexer {
  #depth = 0;

  override blockTokens<List extends Token[]>(source: string, tokens?: List, clipped?: boolean) {
    return this.#deeper(() => super.blockTokens(source, tokens, clipped) as List);
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    return this.#deeper(() => super.inlineTokens(source, tokens));
  }

  #deeper<Result>(read: () => Result): Result {
    if (++this.#depth > MAX_DEPTH) throw new RangeError("The Markdown is nested too deeply.");
    const result = read();
    this.#depth--;
    return result;
  }
}
