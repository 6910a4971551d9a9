/** The two pages that Reeve writes itself: `index.md` and `log.md`. */
import { decodeText } from "../../core/decode.ts";
import { isOutside } from "../../core/label.ts";
import { literal } from "../../core/markdown.ts";
import { unlessProblem } from "../../core/problem.ts";
import type { Scope } from "../scope.ts";
import type { Folders } from "./folder.ts";
import { INDEX, LOG, nameOf, type Place } from "./names.ts";
import type { Entry } from "./pages.ts";

const MARK = "<!-- Reeve writes this page. -->";
/** Both stay under the size of a page, at three bytes a character. */
const MAX_LENGTH = 300_000;

export function link(file: string): string {
  return `[[${nameOf(file).replace(/[[\]\p{Cc}]/gu, " ")}]]`;
}

/** A file of that name without the mark is someone's own, and is never written over. */
export function isGenerated(folders: Folders, place: Place): boolean {
  return unlessProblem(() => folders.read(place)?.includes(MARK) ?? true) ?? false;
}

export function writeIndex(folders: Folders, scope: Scope, entries: readonly Entry[]): void {
  const place = { scope, file: INDEX };
  if (!isGenerated(folders, place)) return;
  // This page has no label, so it repeats nothing from one that needs its own.
  const lines = entries.map(({ file, label, summary, problem }) => {
    if (problem) return `- ${link(file)}: skipped. ${problem}`;
    if (label.localOnly) return `- ${link(file)} (local only)`;
    if (isOutside(label)) return `- ${link(file)} (from outside)`;
    return `- ${link(file)}${summary && `: ${summary}`}`;
  });
  const whole = lines.join("\n");
  const listed =
    whole.length > MAX_LENGTH
      ? `${whole.slice(0, whole.lastIndexOf("\n", MAX_LENGTH))}\n- …and more`
      : whole;
  folders.write(place, Buffer.from(`# Index\n\n${MARK}\n\n${listed}\n`));
}

/** Newest last. The oldest lines give way when it is full. */
export function addToLog(folders: Folders, scope: Scope, when: string, deeds: readonly string[]) {
  const place = { scope, file: LOG };
  if (!isGenerated(folders, place)) return;
  const [, earlier = ""] = decodeText(folders.read(place) ?? Buffer.alloc(0)).split(MARK);
  const added = deeds.map((deed) => `- ${literal(when)}: ${deed}`);
  const whole = [earlier.trim(), ...added].join("\n").trim();
  const kept =
    whole.length > MAX_LENGTH
      ? whole.slice(whole.indexOf("\n", whole.length - MAX_LENGTH) + 1)
      : whole;
  folders.write(place, Buffer.from(`# Log\n\n${MARK}\n\n${kept}\n`));
}
