/**
 * A note keeps its label in its own front matter, so the label goes wherever the file goes. Only
 * code writes it there: whatever the text itself claims ends up below it, where it counts for nothing.
 */
import { stringify } from "yaml";
import { z } from "zod";
import { type FrontMatter, frontMatterOf, parseFrontMatter } from "./front-matter.ts";
import type { Label } from "./label.ts";
import { Problem } from "./problem.ts";
import { shorten } from "./words.ts";

const KEY = "reeve";
const MAX_SOURCE_NAME = 500;
const MENTION = /(?:^|[{,])[^\S\n\r\u2028\u2029]*["']?reeve["']?[^\S\n]*:/m;
/** A label that is no longer in the front matter, as when a line is typed above it. */
const STRAY = /^[^\S\n\r\u2028\u2029]*reeve:[\s{]{1,40}(?:author|sources|local-only):/m;
const MEND = "Put it back as it was, or remove it if you vouch for the page.";

const stored = z.strictObject({
  /** A person who marks their own page local only need not name themselves. */
  author: z.coerce.string().optional(),
  sources: z.array(z.object({ kind: z.string(), name: z.coerce.string() })).default([]),
  "local-only": z.boolean().default(false),
});

/** `text` is the file without the label. Throws a `Problem` if the label is damaged. */
export function unlabel(file: string, keeper = ""): { text: string; label?: Label } {
  const front = frontMatterOf(file);
  const parsed = front && MENTION.test(front.yaml) ? parseFrontMatter(front) : undefined;
  if (!front || !parsed || !(KEY in parsed.fields)) {
    if (!STRAY.test(file)) return { text: file };
    throw new Problem(
      `Its "${KEY}" label is no longer between two "---" lines at the top. ${MEND}`,
    );
  }
  const label = stored.safeParse(parsed.fields[KEY]).data;
  if (!label) throw new Problem(`Its "${KEY}" label is damaged. ${MEND}`);
  const { author = keeper, sources, "local-only": localOnly } = label;
  parsed.document.delete(KEY);
  const others = Object.keys(parsed.fields).length > 1;
  const rest = others ? `---\n${parsed.document.toString({ lineWidth: 0 })}---\n` : "";
  return { text: rest + front.body, label: { author, sources, localOnly } };
}

/** Whether a file of this text would be taken to carry a label. */
export function claimsLabel(text: string): boolean {
  return STRAY.test(text) || MENTION.test(frontMatterOf(text)?.yaml ?? "");
}

export function labelled(text: string, { author, sources, localOnly }: Label): string {
  const named = sources.map(({ kind, name }) => ({
    kind,
    name: shorten(name.replace(/\s+/g, " "), MAX_SOURCE_NAME),
  }));
  const fields = {
    author,
    sources: named.length > 0 ? named : undefined,
    "local-only": localOnly || undefined,
  };
  const label = stringify({ [KEY]: fields }, { lineWidth: 0, blockQuote: false });
  const front = frontMatterOf(text);
  const joined = front && { ...front, yaml: label + front.yaml };
  if (joined && joinsCleanly(joined, fields)) return `---\n${joined.yaml}---\n${joined.body}`;
  return `---\n${label}---\n${text}`;
}

/** Editors read only the first front matter, so the label joins the page's own where it can. */
function joinsCleanly(front: FrontMatter, label: object): boolean {
  try {
    const { fields } = parseFrontMatter(front);
    return Object.keys(fields).length > 1 && JSON.stringify(fields[KEY]) === JSON.stringify(label);
  } catch {
    return false;
  }
}
