/** Finds the time among other words. Whatever may belong to the sentence is left to it. */
import { barePhraseOf } from "./grammar.ts";
import { namesDay, namesTime, type Phrase, repeats } from "./phrase.ts";
import { plainSpelling } from "./spelling.ts";

export interface Split {
  readonly when: string;
  readonly text: string;
}

const MOST_WORDS = 16;
/** How far into a long text a time is looked for, from either end. */
const WORDS_SEARCHED = 40;

/** What joins a time to the text that follows it. */
export const LINK = /^(?:[:,–—-] ?)?(?:(to|that|about)(?:\s+|$))?/i;
/** Times that are more often something else: "2 eggs", "sun cream", "weekly report". */
const DOUBTFUL =
  /^(?:[\d.]+[ap]?|(?:the )?\d+(?:st|nd|rd|th)|\d\/\d|sun|sat|wed|am|pm|[a-z]+ly|late|earlier|now|morning|afternoon|evening|night|weekends?|weekday|a (?:quarter|second))$/;
/** How a time begins when it follows other words. */
const OPENER =
  /^(?:(?:at|on|in|by|every|this|next|around|after|before|later|soon|some ?time|today|tonight|tom+or+ow|tmrw?|yesterday|daily|hourly|nightly|weekly|monthly|yearly|weekdays|twice|once|noon|midnight|the day after|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tue|thu|fri)\b|@|\d+(?:[:.]\d\d)? ?[ap]m|\d+:\d\d|\d{4}-|\d\w* (?:of )?(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)|(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\w* \d|.* from (?:now|today|tomorrow)$)/;
/** After these, a time says what the thing is, as in "a table for 8pm" and "the exam is at 9". */
const BINDING =
  /^(?:for|about|of|from|to|until|till|since|before|after|than|and|or|the|a|my|last|is|are|was|were|be|\w+['’]s|(?:start|begin|end|close|open|expire)s)$/i;
/** After a time in the middle, the sentence goes on with one of these. */
const GOES_ON = /^(?:about|to|with|because|so|if|regarding|re|at the|in the|in \p{Lu}\S*)(?: |$)/u;

/** For commands: "5pm call Sam", "buy milk by Friday". */
export function splitWhen(words: string): Split {
  const all = words.trim().replace(/^me\s+/i, "");
  const lead = leadingWhen(all);
  if (!lead) {
    const text = all.replace(/^to\s+/i, "");
    return laterWhen(text) ?? { when: "", text };
  }
  const link = LINK.exec(lead.text);
  const text = lead.text.slice(link?.[0].length).trim();
  return /^(that|about)$/i.test(link?.[1] ?? "")
    ? { when: lead.when, text }
    : completed(lead.when, text);
}

/** The longest time at the start. The rest keeps its link. */
export function leadingWhen(words: string): Split | undefined {
  const ends = [...words.matchAll(/\S+/g)]
    .slice(0, MOST_WORDS)
    .map((word) => word.index + word[0].length);
  for (const end of ends.reverse()) {
    const when = words.slice(0, end).replace(/[:,]$/, "");
    const text = words.slice(when.length).trim();
    const [lead = ""] = /^(?:for|on(?= tom)) /i.exec(when) ?? [];
    const phrase = barePhraseOf(when.slice(lead.length));
    if (!phrase || /\b(?:and|every|from|starting|until)$/i.test(when)) continue;
    const linked = LINK.exec(text)?.[0] !== "";
    const doubtful =
      phrase.loose ||
      (/^of /i.test(text) && !/^(?:at|on|in) /i.test(when) && phrase.span) ||
      DOUBTFUL.test(plainSpelling(when)) ||
      /^[a-z]+\/\S+$/i.test(when);
    if (linked || !doubtful) return { when: when.slice(lead.length), text };
  }
  return undefined;
}

/** A time at the end of a text, or else in the middle of it. */
export function laterWhen(text: string): Split | undefined {
  const words = [...text.matchAll(/\S+/g)].slice(-WORDS_SEARCHED);
  const openers = words.slice(1).flatMap((word, index) => {
    const start = plainSpelling(words.slice(index + 1, index + 7).join(" "));
    const before = words[index]?.[0] ?? "";
    const phrasal = /^(?:stop|drop|come|swing|pop) by /i.test(`${before} ${start}`);
    return OPENER.test(start) && !phrasal ? [{ at: word.index, before, index: index + 1 }] : [];
  });
  const breaks = words.flatMap((word, index) =>
    GOES_ON.test(text.slice(word.index, word.index + 40)) ? [{ at: word.index, index }] : [],
  );
  for (const end of [{ at: text.length, index: words.length }, ...breaks]) {
    for (const { at, before, index } of openers) {
      if (index >= end.index || end.index - index > MOST_WORDS) continue;
      const when = text
        .slice(at, end.at)
        .trim()
        .replace(/[,.!]$/, "");
      const phrase = barePhraseOf(when);
      if (!phrase || phrase.loose === "place" || phrase.from === "old") continue;
      if (BINDING.test(before)) return undefined;
      const start = text
        .slice(0, at)
        .trim()
        .replace(/(?:,| [–—-]| due)$/, "");
      return { when, text: `${start} ${text.slice(end.at)}`.trim() };
    }
  }
  return undefined;
}

/** Adds what a leading time lacks, as in "tomorrow to call Sam at 5". */
export function completed(when: string, text: string): Split {
  const later = laterWhen(text);
  const [first, second] = [barePhraseOf(when), later && barePhraseOf(later.when)];
  const both = `${when} ${later?.when}`;
  const fits = first && second && completes(first, second) && barePhraseOf(both);
  return later && fits ? { when: both, text: later.text } : { when, text };
}

function completes(first: Phrase, second: Phrase): boolean {
  if (repeats(second)) return !repeats(first) && !namesDay(first) && namesTime(first);
  return !first.times && second.times !== undefined && !namesDay(second);
}
