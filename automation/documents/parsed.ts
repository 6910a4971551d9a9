/** What a parser hands back, and the limits that they all keep. */
import type { Picture } from "../../core/document.ts";
import { Problem } from "../../core/problem.ts";
import { count, size } from "../../core/words.ts";

const MAX_PAGES = 500;
export const MAX_UNPACKED = 200 * 1024 * 1024;
/** Enough for the most pages, in small print. */
export const MAX_LENGTH = 3_000_000;
export const MAX_SCANS = 30;

export interface Parsed {
  readonly what: string;
  readonly parts: readonly (string | Scan)[];
  readonly gaps?: readonly string[];
  /** It stopped reading, as there was more than is kept. */
  readonly isCut?: boolean;
}

/** A page whose words are in a picture. Without one, the page has to be drawn. */
export interface Scan {
  readonly page: number;
  readonly picture?: Picture;
  /** It is only to be looked at, since its text is known. */
  readonly hasText?: boolean;
}

export const PLAIN = "A text file";
export const DAMAGED = "It is damaged. Save or download it again, and send the new copy.";
export const CUT_OFF =
  "It is cut off before its end, as when a download breaks off. Get the whole file and send that.";
export const LOCKED = "It is protected by a password. Send a copy that is saved without one.";
export const TOO_BIG = `It unpacks to more than ${size(MAX_UNPACKED)}, the most that I read. Send the part that you need.`;

export function cutAfter(length: number): string {
  return `It is too long to keep whole, so all after ${count(length, "character")} is missing.`;
}

export function checkPages(pages: number): void {
  if (pages <= MAX_PAGES) return;
  throw new Problem(
    `It has ${count(pages, "page")}, and I read up to ${MAX_PAGES}. Send the pages that you need.`,
  );
}
