/**
 * Reads words into a phrase, from left to right. Unless every word is read, there is no phrase.
 * chrono-node can't take its place: it reads no repeats, guesses where this asks ("tomorrow at 5"),
 * and passes over what it doesn't know, so that "9am Tokyo time" is nine o'clock at home.
 */
import { BETWEEN, CLOCK_RULES } from "./clock-rules.ts";
import { DAY_RULES } from "./day-rules.ts";
import { agrees } from "./hours.ts";
import { has, namesDay, namesTime, type Phrase, repeats, rule, without } from "./phrase.ts";
import { REPEAT_RULES, SPAN_RULES } from "./span-rules.ts";
import { plainSpelling } from "./spelling.ts";
import { ZONE_RULES } from "./zone-rules.ts";

export const LONGEST_WHEN = 200;

const NICKNAMES: Partial<Record<string, string>> = {
  hourly: "0 * * * *",
  daily: "0 0 * * *",
  weekly: "0 0 * * 0",
  monthly: "0 0 1 * *",
  yearly: "0 0 1 1 *",
};
const FIELD = String.raw`(?:[\d*?,/#-]|\b(?:sun|mon|tue|wed|thu|fri|sat|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?![a-z])|[lw](?![a-km-vx-z])){1,100}`;
const CRON_RULES = [
  // Stars leave no doubt that it is meant as one, so any last field gets the library's verdict.
  rule(String.raw`^(?:cron:? )?((?:[\d*,/-]{1,170} ){2}\* \* [^ ]+)$`, ([line = ""]) => ({
    cron: line.toUpperCase(),
  })),
  rule(
    String.raw`^(?:cron:? )?((?:[\d*,/-]{1,170} ){2}${FIELD}(?: ${FIELD}){0,4})`,
    ([line = ""]) =>
      line.includes("*") || /^(\S+ ){2}[\d,-]+ \S+ \S+$/.test(line)
        ? { cron: line.toUpperCase() }
        : undefined,
  ),
  rule("^@([a-z]+)", ([name = ""]) =>
    Object.hasOwn(NICKNAMES, name) ? { cron: NICKNAMES[name] } : undefined,
  ),
];

const VAGUE = rule(
  [
    "later(?: on)?|soon|shortly|some ?time|some ?day|eventually|at some point|whenever|asap",
    "(?:right )?now|early|late|earlier|often|regularly|occasionally|every (?:now and then|so often)",
    "in a (?:little )?(?:bit|while|moment|sec)",
    "(?:in|every) (?:a few|few|several|some) (?:second|minute|min|hour|day|week|month)s",
    "(?:after|before) (?:breakfast|lunch|dinner|work|school|bed)|at bed ?time",

    "(?:this|next) year|(?:(?:at|by) )?(?:the )?end of (?:the )?day|eod",
  ].join("|"),
  { vague: true },
);

const RULES = [
  ...CRON_RULES,
  VAGUE,
  BETWEEN,
  ...REPEAT_RULES,
  ...DAY_RULES,
  ...SPAN_RULES,
  ...CLOCK_RULES,
  ...ZONE_RULES,
];

const LEAD_IN =
  /^(?:(?:ok|okay|no|yes|actually|make it|let's say|say|how about|maybe|please|to|for|until|till),? ){1,3}/;
const TAIL = /,? (?:please|pls|thanks|thank you|instead|then)$/;

/** For words that are meant as a time, such as an answer: "make it five, please". */
export function phraseOf(words: string): Phrase | undefined {
  if (words.length > LONGEST_WHEN) return undefined;
  return read(plainSpelling(words).replace(LEAD_IN, "").replace(TAIL, ""));
}

/** For words out of a sentence, where "to" and "for" belong to something else. */
export function barePhraseOf(words: string): Phrase | undefined {
  return words.length > LONGEST_WHEN ? undefined : read(plainSpelling(words));
}

function read(text: string): Phrase | undefined {
  let phrase: Phrase | undefined = {};
  let listed = false;
  for (let at = 0; at < text.length; ) {
    const step = firstRule(text, at, phrase);
    phrase = step && joined(phrase, step.said, listed);
    if (!step || !phrase) return undefined;
    const [gap = ""] = /^ ?,? ?(?:(?:and|&) (?=.))?/.exec(text.slice(step.end)) ?? [];
    listed = gap.trim() !== "";
    at = step.end + gap.length;
  }
  return isWhole(phrase) ? phrase : undefined;
}

function firstRule(text: string, at: number, before: Phrase) {
  for (const { pattern, read } of RULES) {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    const said = match && read(match.slice(1), before);
    if (said) return { said, end: at + match[0].length };
  }
  return undefined;
}

/** Nothing may be said twice in two ways. Only times of day make a list. */
function joined(before: Phrase, said: Phrase, listed: boolean): Phrase | undefined {
  if (before.fault) return before;
  if (listed && before.times && said.times) {
    return { ...before, times: [...before.times, ...said.times] };
  }
  const slots = Object.keys(said) as (keyof Phrase)[];
  const clashes = slots.some((slot) => has(before, slot) && before[slot] !== said[slot]);
  return clashes ? undefined : { ...before, ...said };
}

function isWhole(phrase: Phrase): boolean {
  const { span, from, part, times = [] } = phrase;
  if (phrase.fault) return true;
  if (phrase.cron) return Object.keys(without(phrase, "cron", "zone", "loose")).length === 0;
  if (part && !times.every((hour) => agrees(hour, part))) return false;
  if (span?.exact && !repeats(phrase) && (namesTime(phrase) || (phrase.daysAhead ?? 0) !== 0)) {
    return false;
  }
  // "Every 5" lacks its unit.
  if (
    phrase.stride &&
    !has(phrase, "every", "part") &&
    !namesDay(phrase) &&
    times[0]?.length !== 1
  ) {
    return false;
  }
  if (from === "day" && !namesDay(phrase)) return false;
  if (!repeats(phrase) && has(phrase, "except", "between", "starts")) return false;
  return namesDay(phrase) || namesTime(phrase) || has(phrase, "span", "every", "vague");
}
