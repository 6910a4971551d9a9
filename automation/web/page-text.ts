/** Writes a parsed page as Markdown-like text: headings, lists, table rows and whole links. */

/** The little of the DOM that is used, since the project compiles without the browser's types. */
export interface PageNode {
  readonly nodeType: number;
  readonly localName?: string;
  readonly textContent: string | null;
  readonly childNodes: readonly PageNode[];
  readonly attributes?: Iterable<{ readonly name: string; readonly value: string }>;
  querySelector(selector: string): PageNode | null;
  querySelectorAll(selector: string): readonly PageNode[];
  remove(): void;
}

/** How many rows have begun, and for each column the last row that a cell reaches down to. */
interface RowGroup {
  rows: number;
  readonly takenUntil: number[];
}

const ELEMENT = 1;
const TEXT = 3;
/** Anything nested deeper is taken as plain text, so that the stack cannot overflow. */
const MAX_DEPTH = 500;
/** A merged cell is padded no further to the right than this. */
const MAX_COLUMNS = 64;
/** Stands for a space that tidying must keep. */
const KEPT_SPACE = "\0";

const PARAGRAPHS = new Set("p blockquote table dl figure hr section article header".split(" "));
const LINES = new Set(
  `div main nav aside footer address form fieldset legend details summary dt dd caption figcaption
   center option tr td th li`.split(/\s+/),
);

export function pageText(root: PageNode, base: string): string {
  function children(node: PageNode, depth: number): string {
    const group: RowGroup = { rows: 0, takenUntil: [] };
    return node.childNodes.map((child) => write(child, depth + 1, group)).join("");
  }

  function write(node: PageNode, depth: number, group?: RowGroup): string {
    if (node.nodeType !== ELEMENT && node.nodeType !== TEXT) return "";
    if (node.nodeType === TEXT || depth > MAX_DEPTH) {
      return (node.textContent ?? "").replace(/[\s\0]+/g, " ");
    }
    const tag = node.localName?.toLowerCase() ?? "";
    if (tag === "br") return "\n";
    if (tag === "img") return ` ${oneLine(attribute(node, "alt") ?? "")} `;
    if (tag === "pre") return preformatted(node);
    if (tag === "ul" || tag === "ol") return list(node, tag === "ol", depth);
    if (tag === "tr" && group) group.rows++;
    // A row that holds headings or tables is page layout, not data.
    if (tag === "tr" && !node.querySelector("table, h1, h2, h3, pre"))
      return row(node, depth, group);
    const inner = children(node, depth);
    if (tag === "a") return link(inner, attribute(node, "href"), base);
    if (tag === "del" || tag === "s") return inner.trim() && `~~${oneLine(inner)}~~`;
    if (tag === "sup") return inner.trim() && `^${inner}`;
    if (tag === "button" || tag === "label") return ` ${inner} `;
    if (/^h[1-6]$/.test(tag)) return `\n\n${"#".repeat(Number(tag[1]))} ${oneLine(inner)}\n\n`;
    if (PARAGRAPHS.has(tag)) return `\n\n${inner}\n\n`;
    return LINES.has(tag) ? `\n${inner}\n` : inner;
  }

  function list(node: PageNode, numbered: boolean, depth: number): string {
    let number = Number.parseInt(attribute(node, "start") ?? "", 10) || 1;
    const items = node.childNodes.map((child) => {
      const text = tidy(write(child, depth + 1)).replace(/\n+/g, `\n${KEPT_SPACE.repeat(2)}`);
      if (!text || child.localName?.toLowerCase() !== "li") return text;
      return `${numbered ? `${number++}.` : "-"} ${text}`;
    });
    return `\n\n${items.filter(Boolean).join("\n")}\n\n`;
  }

  /** The places that a merged cell covers stay empty, so that each value is under its heading. */
  function row(node: PageNode, depth: number, group?: RowGroup): string {
    const { rows = 1, takenUntil = [] } = group ?? {};
    const cells: string[] = [];
    for (const cell of node.childNodes.filter((child) => child.nodeType === ELEMENT)) {
      while ((takenUntil[cells.length] ?? 0) >= rows) cells.push("");
      const end = Math.min(cells.length + (spanOf(cell, "colspan") || 1), MAX_COLUMNS);
      // A rowspan of 0 reaches to the group's end.
      const last = rows - 1 + (spanOf(cell, "rowspan") || Number.POSITIVE_INFINITY);
      for (let column = cells.length; column < end; column++) takenUntil[column] = last;
      cells.push(oneLine(write(cell, depth + 1)).replaceAll("|", "\\|"));
    }
    return cells.some(Boolean) ? `\n| ${cells.join(" | ")} |\n` : "";
  }

  return tidy(children(root, 0))
    .replace(/ \|\n\n(?=\| )/g, " |\n")
    .replaceAll(KEPT_SPACE, " ");
}

/** Old pages write `HREF`, and the parser keeps the case. */
export function attribute(node: PageNode, name: string): string | undefined {
  return [...(node.attributes ?? [])].find((each) => each.name.toLowerCase() === name)?.value;
}

function spanOf(cell: PageNode, name: string): number {
  const span = Number.parseInt(attribute(cell, name) ?? "", 10);
  return span >= 0 ? span : 1;
}

function link(inner: string, href: string | undefined, base: string): string {
  if (!href || href.startsWith("#") || !inner.trim() || !URL.parse(href, base)) return inner;
  const url = new URL(href, base);
  if (!/^(https?|mailto|tel):$/.test(url.protocol)) return inner;
  const edge = (character = "") => (/\s/.test(character) ? character : "");
  return `${edge(inner.at(0))}[${oneLine(inner)}](${url.href})${edge(inner.at(-1))}`;
}

function preformatted(node: PageNode): string {
  const text = (node.textContent ?? "").replace(/^\n/, "").trimEnd();
  return `\n\n\`\`\`\n${text.replaceAll(" ", KEPT_SPACE)}\n\`\`\`\n\n`;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

function tidy(text: string): string {
  return text
    .replace(/ +/g, " ")
    .replace(/ ?\n ?/g, "\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
