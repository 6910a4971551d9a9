/** Reads a search as people know it from webmail, and as small models write it. */
import { parseDate } from "chrono-node/en";
import type { SearchObject } from "imapflow";
import { DAY, MINUTE } from "../../core/clock.ts";
import { Problem } from "../../core/problem.ts";
import { dayOf, instantOf, offsetAt, wallTime } from "../../core/wall-clock.ts";

const MAX_CONDITIONS = 12;
const TERM = /(?:(\w+):\s*|\b(from|to|since|after|before)\s+)?(?:"([^"]*)"|(\S+))/giu;
const FILLER =
  /^(?:\*|all|any|my|me|the|a|an|in|of|and|with|about|e?-?mails?|messages?|new|newest|latest|last|recent)$/i;
const LATELY =
  /\b(?:(?:from|since|in) )?(?:the )?(?:last|past|this) (?:(\d{1,4}) )?([dwmy])(?:ay|eek|onth|ear)s?\b(?![^"]*"[^"]*$)/gi;
const WHEN = /^(?:(?:to|yester|mon|tues|wednes|thurs|fri|satur|sun)day|\d{4}[/-]\d\d?[/-]\d\d?)$/i;
const AGE = /^(\d{1,4})\s*([dwmy])$/i;
const DAYS: Readonly<Record<string, number>> = { d: 1, w: 7, m: 31, y: 366 };
const KEYS = "unread, from:, to:, subject:, since:, before:, has:attachment, in: and account:";

const STATES: Readonly<Record<string, SearchObject>> = {
  unread: { seen: false },
  unseen: { seen: false },
  read: { seen: true },
  starred: { flagged: true },
  flagged: { flagged: true },
  unanswered: { answered: false },
  attachment: { header: { "content-type": "multipart/mixed" } },
};

/** What a word alone stands for. */
const BARE: Readonly<Record<string, string>> = {
  unread: "is",
  unseen: "is",
  inbox: "in",
  today: "on",
  yesterday: "on",
};

export interface Query {
  /** A mail must meet them all. */
  readonly conditions: SearchObject[];
  /** It names words or people, so it looks beyond the inbox. */
  wide: boolean;
  since: number;
  before: number;
  folder?: string;
  account?: string;
}

/** Throws a `Problem` that says how to write it. */
export function readQuery(text: string, now: number, zone: string): Query {
  const query: Query = { conditions: [], wide: false, since: 0, before: Infinity };
  /** How many conditions stood before the latest OR. */
  let either = 0;
  const terms = text
    .replace(/[“”]/g, '"')
    .replace(/\p{Cc}/gu, " ")
    .replace(LATELY, (_, amount = 1, unit) => `since:${amount}${unit}`)
    .matchAll(TERM);
  for (const [whole, keyed, worded, quoted, bare = ""] of terms) {
    const value = quoted ?? bare.replace(/,$/, "");
    const word = value.toLowerCase();
    if (whole === "OR") {
      either = query.conditions.length;
      continue;
    }
    const isDay = worded?.toLowerCase() === "from" && quoted === undefined && WHEN.test(value);
    const given = isDay ? (BARE[word] ?? "since") : (keyed ?? worded)?.toLowerCase();
    const key = given ?? (quoted === undefined && Object.hasOwn(BARE, word) ? BARE[word] : "");
    if (key === "is" || key === "has") query.conditions.push(stateOf(word));
    else if (key === "in" || key === "folder" || key === "label") query.folder = value;
    else if (key === "account") query.account = value;
    else if (key === "since" || key === "after" || key === "newer_than") query.since = day(value);
    else if (key === "before" || key === "older_than") query.before = day(value);
    else if (key === "on") Object.assign(query, { since: day(value), before: day(value, 1) });
    else if (key === "from" || key === "to" || key === "cc" || key === "subject") words(key, value);
    else if (key) words("text", whole);
    else if (quoted !== undefined || !FILLER.test(value)) words("text", value);
    if (either > 0 && query.conditions.length > either) {
      query.conditions.push({ or: query.conditions.splice(-2) });
      either = 0;
    }
  }
  if (query.conditions.length <= MAX_CONDITIONS) return query;
  throw new Problem(`Give at most ${MAX_CONDITIONS} words. A mail must hold them all.`);

  function words(field: string, value: string): void {
    if (value) query.conditions.push({ [field]: value });
    query.wide = true;
  }

  function day(written: string, later = 0): number {
    const [, amount, unit = ""] = AGE.exec(written) ?? [];
    if (amount) return now - Number(amount) * (DAYS[unit.toLowerCase()] ?? 0) * DAY;
    const reference = { instant: new Date(now), timezone: offsetAt(now, zone) / MINUTE };
    // 01/02/2026 is two different days, on the two sides of the Atlantic.
    const at = /^\d\d?[/.-]\d/.test(written) ? null : parseDate(written, reference)?.getTime();
    if (!at) throw new Problem("Write a day as 2026-03-31, yesterday, or 7d for seven days ago.");
    const meant = dayOf(wallTime(at, zone));
    // No mail is from the future, so a weekday is the last one of its name.
    const back = meant > wallTime(now, zone) && /^[a-z]+day$/i.test(written) ? 7 : 0;
    return instantOf(meant + (later - back) * DAY, zone);
  }
}

function stateOf(word: string): SearchObject {
  const state = Object.entries(STATES).find(([name]) => [name, `${name}s`].includes(word));
  if (state) return state[1];
  throw new Problem(`That is not something I can search by. Use words, ${KEYS}.`);
}
