/** Counts a TIFF's pages without unpacking them: each has a directory that points to the next. */
import { Problem } from "../../core/problem.ts";
import { CUT_OFF, DAMAGED } from "./parsed.ts";

const ENTRY = 12;

export function pagesInTiff(bytes: Buffer): number {
  const isLittle = bytes.toString("latin1", 0, 2) === "II";
  function numberAt(at: number, length: number): number {
    if (at + length > bytes.length) throw new Problem(CUT_OFF);
    return isLittle ? bytes.readUIntLE(at, length) : bytes.readUIntBE(at, length);
  }
  let pages = 0;
  for (let at = numberAt(4, 4); at > 0; at = numberAt(at + 2 + ENTRY * numberAt(at, 2), 4)) {
    // More directories than it has room for: they point in a circle.
    if (++pages > bytes.length / ENTRY) throw new Problem(DAMAGED);
  }
  return pages;
}
