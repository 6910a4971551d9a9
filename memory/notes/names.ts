/** A page is named by its path in its wiki, without the extension. "shared/" chooses the wiki. */
import { Problem } from "../../core/problem.ts";
import { INVISIBLE } from "../../core/words.ts";
import { type Scope, SHARED } from "../scope.ts";

export const STAGING = "staging";
export const INDEX = "index.md";
export const LOG = "log.md";
export const EXTENSION = /\.(md|markdown|txt)$/i;

const MAX_LENGTH = 80;
/** Leaves room for a number and the extension. */
const MAX_BYTES = 200;
const MAX_DEPTH = 8;
/** What a file system refuses, or a `[[link]]` reads as syntax. */
const UNSAFE = /[<>:"\\|?*#^[\]\p{Cc}\p{Cs}]/gu;

export interface Place {
  readonly scope: Scope;
  /** Inside the wiki's folder, with forward slashes. */
  readonly file: string;
}

export function nameOf(file: string): string {
  return file.replace(EXTENSION, "");
}

/** As a person or a model writes it. */
export function titleOf({ scope, file }: Place): string {
  return (scope === SHARED ? `${SHARED}/` : "") + nameOf(file);
}

export function readTitle(written: string): { shared: boolean; name: string } {
  const title = written.trim().replace(/^\[\[([^|#]*)(?:[|#].*)?\]\]$/s, "$1");
  const name = title.replace(/^shared\//i, "");
  return { shared: name !== title, name: nameOf(name.trim()).normalize("NFC") };
}

export function folded(name: string): string {
  return name.normalize("NFC").toLowerCase().replace(/\s/g, " ");
}

/** Whether a link or a request means this file. Its folder may be left out. */
export function means(name: string, file: string): boolean {
  return `/${folded(nameOf(file))}`.endsWith(`/${folded(name)}`);
}

export function isReserved(file: string): boolean {
  const path = folded(file);
  return [INDEX, LOG].includes(path) || [STAGING, SHARED].some((top) => path.startsWith(`${top}/`));
}

/** The file for a new page. Throws a `Problem` that says what is wrong with the name. */
export function fileFor(name: string): string {
  const parts = name.split("/").map((part) => part.trim());
  if (name.length > MAX_LENGTH || Buffer.byteLength(name) > MAX_BYTES || parts.length > MAX_DEPTH) {
    throw new Problem(`That is too long for a page's name. Keep it under ${MAX_LENGTH} letters.`);
  }
  if (parts.some((part) => part === "" || part.startsWith(".") || part !== plain(part))) {
    throw new Problem(
      'Name the page in plain words, with no dot at the start and none of `< > : " \\ | ? * # ^ [ ]`.',
    );
  }
  const file = `${parts.join("/")}.md`;
  if (isReserved(file)) throw new Problem("Reeve keeps that name for itself. Choose another.");
  return file;
}

/** A name for a page, from a title that anyone may have written. */
export function nameFrom(title: string): string {
  const words = plain(title.slice(0, 1000).replaceAll("/", " ")).replace(/\s+/g, " ");
  const name = [...words.replace(/^[. ]+/, "").normalize("NFC")].slice(0, 60);
  while (Buffer.byteLength(name.join("")) > MAX_BYTES) name.pop();
  const whole = name.join("").trim();
  return whole === "" || isReserved(`${whole}.md`) ? `Saved ${whole}`.trim() : whole;
}

/** "Name.md", "Name 2.md", "Name 3.md": the first that passes. */
export function firstOf(file: string, passes: (file: string) => boolean): string {
  let candidate = file;
  for (let number = 2; !passes(candidate); number++) candidate = `${nameOf(file)} ${number}.md`;
  return candidate;
}

function plain(text: string): string {
  return text.replace(INVISIBLE, "").replace(UNSAFE, " ");
}
