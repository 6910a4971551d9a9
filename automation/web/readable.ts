/** HTML to readable text. Parsing can take any time and memory, so this runs only in a worker. */
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import { decodeText } from "../../core/decode.ts";
import { cut } from "../files/cut.ts";
import { attribute, oneLine, type PageNode, pageText } from "./page-text.ts";

export interface Page {
  readonly body: Uint8Array;
  readonly charset: string | undefined;
  readonly url: string;
  readonly isPlain?: boolean;
}

const NOT_TEXT = "script, style, template, svg, canvas, iframe, object, title";
const FURNITURE = "nav, aside, footer, [role=navigation], [role=contentinfo]";
const SHORTEST_ARTICLE = 500;
/** Readability's time grows much faster than the page. Past these, the whole text is used. */
const MAX_ELEMENTS = 15_000;
const MAX_NESTING = 80;

export default function readable({ body, charset, url }: Page): string {
  const source = decodeText(body, charset);
  const { document, title, base, whole } = opened(source, url);
  const article = articleOf(document);
  const text = article ? pageText(article, base) : whole;
  return cut([title && `Title: ${title}`, text].filter(Boolean).join("\n\n"));
}

export function opened(html: string, url: string) {
  const document = parse(html);
  const title = oneLine(document.querySelector("title:not(svg title)")?.textContent ?? "");
  const base = baseOf(document, url);
  for (const node of document.querySelectorAll(NOT_TEXT)) node.remove();
  const words = document.childNodes.map((node) => node.textContent).join("");
  return { document, title, base, words, whole: pageText(document, base) };
}

function parse(html: string): PageNode {
  // The parser adds no missing root, and loses whatever stands outside the first element.
  return parseHTML(`<html><body>${html}</body></html>`).document;
}

function baseOf(document: PageNode, url: string): string {
  const base = document.querySelector("base");
  const href = base && attribute(base, "href");
  return (href && URL.parse(href, url)?.href) || url;
}

/** The main text, if the page has one. A shop or an index has none, and is better read whole. */
function articleOf(document: PageNode): PageNode | undefined {
  if (document.querySelectorAll("*").length > MAX_ELEMENTS) return undefined;
  if (isDeeperThan(document, MAX_NESTING)) return undefined;
  for (const node of document.querySelectorAll(FURNITURE)) node.remove();
  const substance = document.childNodes.reduce((sum, node) => sum + lengthOf(node), 0);
  if (substance < SHORTEST_ARTICLE) return undefined;
  try {
    const serializer = (node: PageNode) => node;
    const article = new Readability(document, { serializer }).parse()?.content;
    const enough = Math.max(SHORTEST_ARTICLE, substance * 0.6);
    return article && lengthOf(article) >= enough ? article : undefined;
  } catch {
    return undefined;
  }
}

function isDeeperThan(node: PageNode, levels: number): boolean {
  return levels < 0 || node.childNodes.some((child) => isDeeperThan(child, levels - 1));
}

function lengthOf(node: PageNode): number {
  return oneLine(node.textContent ?? "").length;
}
