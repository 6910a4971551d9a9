/** Turns Markdown into spans. Text that cannot be read as Markdown in good time is kept as it is. */
import { type Context, createContext, Script } from "node:vm";
import { decodeHTMLStrict } from "entities/decode";
import type { MarkedToken, Token, Tokens } from "marked";
import { reveal } from "../../core/markdown.ts";
import { lex } from "./lexer.ts";
import { asCode, merge, type Span, type Style, textOf } from "./span.ts";

/** Decides how a label and its destination are shown. */
type ShowLink = (label: readonly Span[], destination: string, style: Style) => Span[];

const DEADLINE_MILLISECONDS = 1000;
/** Text this short cannot be slow, and is spared the cost of a watchdog thread. */
const SHORT = 500;
/** References, indents and table headers repeat text, which must not grow without bound. */
const MAX_GROWTH = 20;
/** A wider table does not fit a phone, so each of its rows becomes a list of fields. */
const MAX_COLUMNS = 3;

export function parse(markdown: string, showLink: ShowLink): Span[] {
  const read = () => new Layout(markdown, showLink).spans();
  try {
    return markdown.length <= SHORT ? read() : beforeDeadline(read);
  } catch {
    return [{ text: printable(markdown) }];
  }
}

const CALL = new Script("work()");
let context: Context | undefined;

/** Some of marked's patterns take quadratic time, and only `vm` can interrupt a pattern. */
function beforeDeadline(work: () => Span[]): Span[] {
  context ??= createContext();
  context.work = work;
  return CALL.runInContext(context, { timeout: DEADLINE_MILLISECONDS });
}

/** Spells out what could drive a terminal or reverse text, and mends half a surrogate pair. */
function printable(text: string): string {
  return text.replace(/\r\n|[\p{Cc}\u202d\u202e]/gu, reveal).replace(/\p{Cs}/gu, "\ufffd");
}

class Layout {
  readonly #tokens: readonly Token[];
  readonly #referenced: ReadonlySet<string>;
  readonly #showLink: ShowLink;
  readonly #spans: Span[] = [];
  #room: number;

  constructor(markdown: string, showLink: ShowLink) {
    ({ tokens: this.#tokens, referenced: this.#referenced } = lex(markdown));
    this.#showLink = showLink;
    this.#room = MAX_GROWTH * (markdown.length + SHORT);
  }

  spans(): Span[] {
    this.#blocks(this.#tokens, {}, "");
    return merge(this.#spans);
  }

  #write(spans: readonly Span[], indent = ""): void {
    for (const span of spans) {
      const text = printable(span.text).replaceAll("\n", `\n${indent}`);
      this.#spend(text.length);
      this.#spans.push({ ...span, text });
    }
  }

  #spend(length: number): void {
    this.#room -= length;
    if (this.#room < 0) throw new RangeError("The Markdown repeats too much text.");
  }

  /** Blocks are as far apart as they were written: on the next line, or after an empty one. */
  #blocks(tokens: readonly Token[], style: Style, indent: string): void {
    let gap = "";
    for (const token of tokens as readonly MarkedToken[]) {
      if (token.type === "space") gap &&= "\n\n";
      else if (token.type === "checkbox") this.#write(this.#inline([token], style));
      else if (token.type !== "def" || !this.#referenced.has(token.href)) {
        const flush = token.type === "code" || token.type === "blockquote";
        this.#write([{ ...style, text: gap && gap + (flush ? "" : indent) }]);
        this.#block(token, style, indent);
        gap = token.raw.endsWith("\n\n") ? "\n\n" : "\n";
      }
    }
  }

  #block(token: MarkedToken, style: Style, indent: string): void {
    if (token.type === "paragraph" || token.type === "text") {
      this.#write(this.#inline(token.tokens ?? [token], style), indent);
    } else if (token.type === "heading") {
      this.#write(this.#inline(token.tokens, { ...style, bold: true }));
    } else if (token.type === "blockquote") {
      this.#blocks(token.tokens, { quote: true }, "");
    } else if (token.type === "list") {
      this.#list(token, style, indent);
    } else if (token.type === "table") {
      this.#table(token, style, indent);
    } else if (token.type === "code") {
      this.#write([codeBlock(token)]);
    } else {
      this.#write([{ ...style, text: token.raw.trim() }], indent);
    }
  }

  /** Markers stay as written, because `literal` leaves a name such as "- a" or "7) b" unescaped. */
  #list(list: Tokens.List, style: Style, indent: string): void {
    list.items.forEach((item, index) => {
      const marker = item.raw.trimStart().split(/\s/, 1)[0]?.replace("*", "•") ?? "";
      const gap = index === 0 ? "" : `${list.loose ? "\n\n" : "\n"}${indent}`;
      const first = item.tokens[0]?.type;
      const space = first === "code" || first === "blockquote" ? "\n" : first ? " " : "";
      this.#write([{ ...style, text: gap + marker + space }]);
      this.#blocks(item.tokens, style, indent + " ".repeat(marker.length + 1));
    });
  }

  #table(table: Tokens.Table, style: Style, indent: string): void {
    const text = (words: string): Span => ({ ...style, text: words });
    const header = table.header.map((cell) => this.#inline(cell.tokens, { ...style, bold: true }));
    const rows = table.rows.map((row) => row.map((cell) => this.#inline(cell.tokens, style)));
    const narrow = header.length <= MAX_COLUMNS || rows.length === 0;
    (narrow ? [header, ...rows] : rows).forEach((row, line) => {
      if (line > 0) this.#write([text(narrow ? "\n" : "\n\n")], indent);
      row.forEach((cell, column) => {
        const name = narrow ? [] : (header[column] ?? []);
        if (column > 0) this.#write([text(narrow ? " | " : "\n")], indent);
        this.#write(name.length > 0 ? [...name, text(": "), ...cell] : cell);
      });
    });
  }

  #inline(tokens: readonly Token[], style: Style): Span[] {
    return (tokens as readonly MarkedToken[]).flatMap((token): Span[] => {
      switch (token.type) {
        case "strong":
          return this.#inline(token.tokens, { ...style, bold: true });
        case "em":
          return this.#inline(token.tokens, { ...style, italic: true });
        case "del":
          return this.#inline(token.tokens, { ...style, strike: true });
        case "link":
        case "image":
          return this.#link(token, style);
        case "codespan":
          // `code` pads text that is all spaces, and Markdown leaves that padding on.
          return [asCode({ ...style, text: token.text.replace(/^ ( *) $/, "$1") })];
        case "br":
          return [{ ...style, text: "\n" }];
        case "escape":
          return [{ ...style, text: token.text }];
        case "checkbox":
          return [{ ...style, text: token.checked ? "☑ " : "☐ " }];
        default:
          return [{ ...style, text: decodeHTMLStrict(token.raw) }];
      }
    });
  }

  #link(token: Tokens.Link | Tokens.Image, style: Style): Span[] {
    this.#spend(token.href.length);
    if (token.raw.startsWith("<")) {
      return this.#showLink([{ ...style, text: token.raw.slice(1, -1) }], token.href, style);
    }
    const label = this.#inline(token.tokens, style);
    return this.#showLink(textOf(label).trim() ? label : [], decodeHTMLStrict(token.href), style);
  }
}

/** Anything after the fence that is not just a language's name is kept as the first line. */
function codeBlock({ lang = "", text: lines }: Tokens.Code): Span {
  // marked ends the last line only when it is empty.
  const text = lines.replace(/\n$/, "");
  return /^[\w+#-]{0,32}$/.test(lang)
    ? { text, language: lang }
    : { text: `${lang}\n${text}`, language: "" };
}
