/** What a page's file holds: its text, its label, its links, and the passages that are searched. */
import { decodeText, isBinary } from "../../core/decode.ts";
import { frontMatterOf, parseFrontMatter } from "../../core/front-matter.ts";
import { isOutside, type Label, trusted } from "../../core/label.ts";
import { claimsLabel, labelled, unlabel } from "../../core/page-label.ts";
import { Problem } from "../../core/problem.ts";
import { head, shorten } from "../../core/words.ts";
import { type Scope, SHARED } from "../scope.ts";
import { nameOf } from "./names.ts";

/** The author of a page that more than one person may have written. */
export const SEVERAL = "@several";

const PASSAGE = 800;
const SUMMARY = 100;
const HEADING = /^#{1,6} /;
const CODE = /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|$(?![\s\S]))|`[^`\n]*`/gm;
const LINK = /(?<!!)\[\[([^[\]|#\n]{1,200})[^[\]\n]{0,200}\]\]/g;
/** Whichever begins first wins, since a page's name may hold backticks. */
const CODE_OR_LINK = new RegExp(`${CODE.source}|${LINK.source}`, "gm");
/** Dashes around prose are two rules, not front matter. */
const HAS_FIELDS = /^\s*[\w-]+:/;

export interface Page {
  readonly text: string;
  readonly label: Label;
}

/** Throws a `Problem` that says what is wrong with the file. */
export function pageFrom(bytes: Buffer, scope: Scope): Page {
  if (isBinary(bytes)) throw new Problem("It isn't text. Save it as Markdown or plain text.");
  const file = decodeText(bytes);
  const front = frontMatterOf(file);
  if (front && HAS_FIELDS.test(front.yaml)) parseFrontMatter(front);
  const keeper = scope === SHARED ? SEVERAL : scope;
  const { text, label = trusted(keeper) } = unlabel(file, keeper);
  return { text, label };
}

/** A person's own words need no label in their own wiki, so those files stay plain. */
export function fileFrom({ text, label }: Page, scope: Scope): string {
  const isPlain = label.author === scope && !isOutside(label) && !label.localOnly;
  return isPlain && !claimsLabel(text) ? text : labelled(text, label);
}

export function linksIn(text: string): string[] {
  const names = [...text.matchAll(CODE_OR_LINK)].flatMap(([, , name]) => name ?? []);
  // In a table, the bar before a link's own words is escaped.
  return [...new Set(names.map((name) => nameOf(name.replace(/\\$/, "").trim())))];
}

/** Its first line of prose, without anything that an editor would load or follow. */
export function summaryOf(text: string): string {
  const body = head(frontMatterOf(text)?.body ?? text, 4000).replace(CODE, "");
  const line = body.split("\n").find((each) => /\p{L}/u.test(each) && !HEADING.test(each)) ?? "";
  const words = line.replace(/\]\([^)]*\)|^[\s>*+-]+(?:\[.\] )?|!(?=\[)|[[\]<>*`]/g, "");
  return shorten(words.trim(), SUMMARY);
}

/** Each starts with the heading that it stands under, so that it can be understood alone. */
export function passagesOf(text: string): string[] {
  const passages: string[] = [];
  let heading = "";
  let body = "";
  const close = () => {
    if (body.trim()) passages.push(`${heading}\n${body.trim()}`.trim());
    body = "";
  };
  for (const line of text.split("\n").flatMap(pieces)) {
    if (HEADING.test(line) && line.length < 200) {
      if (!body.trim() && heading) passages.push(heading);
      close();
      heading = line;
      continue;
    }
    if (body.length + line.length > PASSAGE) close();
    body += `${line}\n`;
  }
  if (!body.trim() && heading) passages.push(heading);
  close();
  return passages;
}

function pieces(line: string): string[] {
  const parts: string[] = [];
  let rest = line;
  while (rest.length > PASSAGE) {
    const start = head(rest, PASSAGE);
    const end = start.lastIndexOf(" ") > PASSAGE / 2 ? start.lastIndexOf(" ") : start.length;
    parts.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...parts, rest];
}
