/** Turns a rendered answer back into Markdown. Tool calls come as code, so code is kept to the letter. */
import { randomUUID } from "node:crypto";
import { parseHTML } from "linkedom";
import { ticksAround } from "../../core/markdown.ts";
import { Problem } from "../../core/problem.ts";
import { attribute, type PageNode, pageText } from "../web/page-text.ts";

interface Element extends PageNode {
  readonly childNodes: readonly Element[];
  innerHTML: string;
  querySelector(selector: string): Element | null;
  querySelectorAll(selector: string): readonly Element[];
  replaceWith(text: string): void;
  prepend(text: string): void;
  append(text: string): void;
  insertAdjacentHTML(place: "afterend", markup: string): void;
}

export interface Rendered {
  readonly html: string;
  /** The page shows line breaks and spaces as they are written. */
  readonly keepsSpace: boolean;
}

const TEXT = 3;
const NOT_WORDS = "script, style, svg, button, [hidden], [aria-hidden=true]";
const EMPHASIS = { "strong, b": "**", "em, i": "_" };

export function answerMarkdown({ html, keepsSpace }: Rendered, base: string, ignore?: string) {
  const root = parseHTML("<html></html>").document.createElement("div") as unknown as Element;
  root.innerHTML = html;
  const all = (selector: string) => [...root.querySelectorAll(selector)];
  for (const part of [...all(NOT_WORDS), ...ignoredIn(root, ignore)]) part.remove();
  // Such a page shows the model's own Markdown.
  if (keepsSpace && !root.querySelector("p, pre, li, code")) return written(root).trim();

  const kept: string[] = [];
  const token = randomUUID();
  const keep = (text: string) => `${token}${kept.push(text) - 1};`;
  for (let pre = root.querySelector("pre"); pre; pre = root.querySelector("pre")) {
    // Around the code there may be a bar with its language.
    const code = pre.querySelector("code") ?? pre;
    const [, language = ""] =
      /\blang(?:uage)?-([\w+#-]+)/.exec(attribute(code, "class") ?? "") ?? [];
    const text = written(code).replace(/\n$/, "");
    const ticks = ticksAround(text, 3);
    const fenced = keep(`${ticks}${language}\n${text}\n${ticks}`);
    pre.insertAdjacentHTML("afterend", `<p>${fenced}</p>`);
    pre.remove();
  }
  for (const code of all("code")) {
    const text = written(code);
    // Markdown has no empty code, and none that holds a block.
    if (!text || text.includes(token)) continue;
    // A reader drops one space from each end, if both have one.
    const isPadded = text.includes("`") || (/^ .* $/s.test(text) && /[^ ]/.test(text));
    const [ticks, space] = [ticksAround(text, 1), isPadded ? " " : ""];
    code.replaceWith(keep(ticks + space + text + space + ticks));
  }
  for (const [selector, mark] of Object.entries(EMPHASIS)) {
    for (const node of all(selector).filter(({ textContent }) => textContent?.trim())) {
      node.prepend(mark);
      node.append(mark);
    }
  }
  for (const paragraph of all("blockquote > p")) paragraph.prepend("> ");
  for (const head of all("table").map((table) => table.querySelector("tr"))) {
    const rule = "<td>---</td>".repeat(head?.querySelectorAll("th, td").length ?? 0);
    head?.insertAdjacentHTML("afterend", `<tr>${rule}</tr>`);
  }
  const tokens = new RegExp(`(?:(^ *)|)${token}(\\d+);`, "gm");
  return pageText(root, base).replace(tokens, (_all, indent: string | undefined, at: string) => {
    const text = kept[Number(at)] ?? "";
    if (!text.includes("\n")) return (indent ?? "") + text;
    // Within a list too, a block begins its line, so that its own indentation stays as it is.
    return indent === undefined ? `\n${text}` : text;
  });
}

/** The profile's other selectors go to the browser, which knows more than CSS. */
function ignoredIn(root: Element, ignore?: string): readonly Element[] {
  try {
    return ignore ? root.querySelectorAll(ignore) : [];
  } catch {
    throw new Problem(
      "The profile's `ignore` selector must be plain CSS, with no `:has-text`. Correct it.",
    );
  }
}

/** Highlighters end a line with a break, or put each in a block of its own. */
function written(node: Element): string {
  if (node.localName === "br") return "\n";
  if (node.nodeType === TEXT) return node.textContent ?? "";
  const text = node.childNodes.map(written).join("");
  return node.localName === "div" && !text.endsWith("\n") ? `${text}\n` : text;
}
