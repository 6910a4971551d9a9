/** What a message trigger waits for, as people write it. Their words never become a pattern. */
import { wordsOf } from "../../core/phrases.ts";
import { Problem } from "../../core/problem.ts";

const PIECE = /(?:(from|in):\s*)?(?:["“”„]([^"“”]*)["“”]|(\S+))/gi;

export interface Query {
  /** Any one of these will do, if the message holds all of its phrases. */
  readonly choices: readonly (readonly string[])[];
  readonly from?: string;
  readonly in?: string;
}

/** As in `invoice or "pay by" from:Ben in:"Book club"`. */
export function readQuery(written: string): Query {
  const choices: string[][] = [[]];
  const limits: Record<string, string> = {};
  for (const [, key, quoted, bare = ""] of written.matchAll(PIECE)) {
    const [name, phrase] = [key?.toLowerCase(), quoted ?? bare];
    if (!name && bare.toLowerCase() === "or") choices.push([]);
    else if (name && name in limits) throw new Problem(`Give \`${name}:\` only once.`);
    else if (wordsOf(phrase).trim() === "") continue;
    else if (name) limits[name] = phrase;
    else choices.at(-1)?.push(phrase);
  }
  return { choices: choices.filter((phrases) => phrases.length > 0), ...limits };
}

/** `words` come from `wordsOf`. A phrase also matches with an s on its end. */
export function holds(words: string, phrase: string): boolean {
  const wanted = wordsOf(phrase);
  return words.includes(wanted) || words.includes(`${wanted.trimEnd()}s `);
}
