/** What code alone can find wrong in a memory. Dates and open questions are read in English. */
import { setImmediate as nextTick } from "node:timers/promises";
import * as chrono from "chrono-node/en";
import { DAY, MINUTE } from "../../core/clock.ts";
import { maskCredentials } from "../../core/credentials.ts";
import { dayOf, offsetAt, wallTime } from "../../core/wall-clock.ts";
import { head } from "../../core/words.ts";
import { folded, nameOf, readTitle } from "../notes/names.ts";
import type { Entry } from "../notes/pages.ts";
import { SHARED } from "../scope.ts";
import type { Holdings, Piece, Whole } from "./pieces.ts";

export interface Finding {
  readonly kind: "date" | "question" | "orphan" | "link" | "duplicate" | "secret";
  readonly pieces: readonly Piece[];
  /** The line, or the link, that it is about. */
  readonly quote?: string;
  /** The day that has passed, as a wall time. */
  readonly day?: number;
}

const AHEAD =
  /\b(?:due|deadline|expires?|renew|will|upcoming|scheduled|planned|must|to-?do)\b|^\s*[-*+] \[ \]/i;
const OVER =
  /\b(?:born|birthday|anniversary|every|each|annual(?:ly)?|yearly|done|paid)\b|^\s*[-*+] \[x\]/i;
const OPEN =
  /\b(?:TB[CD]|to be (?:confirmed|decided)|unconfirmed|not (?:yet )?(?:confirmed|sure)|(?:needs? to|to|please) confirm|open question)\b|\(\?\)|\?\?|^\s*[-*+] \[ \].*\?\s*$/i;
const SECRET =
  /\b(?:password|passcode|PIN|CVV|social security number)\b[^.\n]{0,30}?(?:\bis\b|[:=])\s*\S*\d|\b[A-Z]{2}\d{2}(?: ?\d{4}){4,7}|\b(?:\d{4}[ -]){3}\d{4}\b/i;
/** The household is meant to know this one. */
const WIFI = /\bwi-?fi\b/i;
const CODE_BLOCK = /^ {0,3}(```|~~~)[\s\S]*?^ {0,3}\1/gm;
/** Further back than this, a date in a note that names no year is taken for the next one. */
const RECENT = 60 * DAY;
const LONGEST_LINE = 1000;

export async function findingsIn(
  holdings: Holdings,
  now: number,
  zone: string,
): Promise<Finding[]> {
  const today = dayOf(wallTime(now, zone));
  const twins = new Map<string, Whole[]>();
  const inLines: Finding[] = [];
  for (const whole of holdings.wholes.filter(({ text }) => text.trim())) {
    await nextTick();
    twins.set(whole.gist, [...(twins.get(whole.gist) ?? []), whole]);
    for (const line of whole.text.replace(CODE_BLOCK, "").split("\n"))
      inLines.push(...inLine(whole, head(line, LONGEST_LINE), { now, today, zone }));
  }
  return [
    ...inLines,
    ...amongLinks(holdings),
    ...[...twins.values()].flatMap((pieces): Finding[] =>
      pieces.length > 1 ? [{ kind: "duplicate", pieces }] : [],
    ),
  ];
}

export function secretsIn({ wholes }: Holdings): Finding[] {
  const isSecret = (line: string) =>
    maskCredentials(line) !== line || (SECRET.test(line) && !WIFI.test(line));
  return wholes
    .filter(({ text }) => text.split("\n").some(isSecret))
    .map((whole) => ({ kind: "secret", pieces: [whole] }));
}

/** A memory's date counts if it lay ahead when that was said, and a note's if its line looks ahead. */
function inLine(
  whole: Whole,
  quote: string,
  { now, today, zone }: { now: number; today: number; zone: string },
): Finding[] {
  const { at } = whole;
  const pieces = [whole];
  const found: Finding[] = [];
  if (OPEN.test(quote) || (at !== undefined && quote.trimEnd().endsWith("?")))
    found.push({ kind: "question", pieces, quote });
  const looksAhead = AHEAD.test(quote);
  if (OVER.test(quote) || (at === undefined && !looksAhead)) return found;
  const reference = { instant: new Date(at ?? now), timezone: offsetAt(at ?? now, zone) / MINUTE };
  const isPlaced = (date: chrono.ParsedResult["start"]) =>
    at !== undefined || date.isCertain("year") || now - date.date().getTime() < RECENT;
  const days = chrono.casual
    .parse(quote, reference)
    // "3/4" is as likely a fraction, and in a note nobody knows when "yesterday" was.
    .filter(({ text }) => !/^(?:on )?\d+\/\d+$/.test(text) && (at !== undefined || /\d/.test(text)))
    .map(({ start, end }) => end ?? start)
    .filter((date) => date.isCertain("day") && date.isCertain("month") && isPlaced(date))
    .map((date) =>
      Date.UTC(date.get("year") ?? 0, (date.get("month") ?? 1) - 1, date.get("day") ?? 1),
    );
  const day = Math.max(...days);
  const wasAhead = looksAhead || day >= dayOf(wallTime(at ?? now, zone)) + DAY;
  if (days.length > 0 && day < today && wasAhead) found.push({ kind: "date", pieces, quote, day });
  return found;
}

/** In a wiki with no links at all, no page is an orphan. */
function amongLinks({ wholes, reachable }: Holdings): Finding[] {
  const byName = new Map<string, Entry[]>();
  for (const entry of reachable) {
    const parts = folded(nameOf(entry.file)).split("/");
    for (const name of parts.map((_, at) => parts.slice(at).join("/")))
      byName.set(name, [...(byName.get(name) ?? []), entry]);
  }
  const joined = new Set<Entry>();
  const dead: Finding[] = [];
  for (const whole of wholes) {
    for (const quote of whole.entry?.links ?? []) {
      const { shared, name } = readTitle(quote);
      const meant =
        byName.get(folded(name))?.filter(({ scope }) => !shared || scope === SHARED) ?? [];
      // Only pages are known here, so a link to a picture or a PDF can't be judged.
      if (meant.length === 0 && !/\.[a-z]\w{1,3}$|^(?:index|log)$/i.test(name))
        dead.push({ kind: "link", pieces: [whole], quote });
      for (const entry of meant.filter((each) => each !== whole.entry))
        joined.add(entry).add(whole.entry as Entry);
    }
  }
  const orphans = wholes.filter(({ entry }) => entry && joined.size > 0 && !joined.has(entry));
  return [...dead, ...orphans.map((whole): Finding => ({ kind: "orphan", pieces: [whole] }))];
}
