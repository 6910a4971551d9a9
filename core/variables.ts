/** `{{variables}}` in a sequence or a workflow, and the `name=value` pairs that give them values. */
import { code } from "./markdown.ts";
import { Problem } from "./problem.ts";
import { count, shorten } from "./words.ts";

export const MAX_VALUE = 2000;

export type Values = ReadonlyMap<string, string>;

const MARK = /\\\{\{|\{\{\s*(\w+)\s*\}\}/g;
const PAIR = /(\w+)=(?:["“]([^"”]*)["”]|(\S*))(?:\s+|$)/gy;

/** In one pass, so a value that holds a mark stays as it is. A backslash makes a mark plain text. */
export function fill(text: string, valueFor: (name: string, at: number) => string): string {
  return text.replace(MARK, (_, name: string | undefined, at: number) =>
    name ? valueFor(name, at) : "{{",
  );
}

export function namesIn(text: string): string[] {
  return [...text.matchAll(MARK)].flatMap(([, name]) => name ?? []);
}

/** Changes each string within a value, and is told the key under which it stands. */
export function reworded<Value>(
  value: Value,
  change: (text: string, key: string) => string,
): Value {
  const walk = (each: unknown, key: string): unknown => {
    if (typeof each === "string") return change(each, key);
    if (Array.isArray(each)) return each.map((item) => walk(item, key));
    if (typeof each !== "object" || each === null) return each;
    return Object.fromEntries(Object.entries(each).map(([name, it]) => [name, walk(it, name)]));
  };
  return walk(value, "") as Value;
}

/** For a part of an address. Half of a surrogate pair would make it throw. */
export function encoded(value: string): string {
  return encodeURIComponent(Buffer.from(value).toString());
}

/** As they are typed after a command. */
export function pairsIn(text: string): string[] {
  const pairs = [...text.matchAll(PAIR)];
  if (pairs.map(([pair]) => pair).join("") === text) {
    return pairs.map(([, key, spaced, bare]) => `${key}=${spaced ?? bare}`);
  }
  throw new Problem(
    "Write each variable as `name=value`, with quotes around a value that has spaces.",
  );
}

/** Each pair is `name=value`. */
export function readValues(pairs: readonly string[] = []): Values {
  return new Map(
    pairs.map((pair) => {
      const [, name, value = ""] = /^([a-z]\w*)=(.*)$/is.exec(pair) ?? [];
      if (!name) throw new Problem("Write each variable as name=value.");
      // A tab or a line break would be typed as a key.
      if (value.length <= MAX_VALUE && !/\p{Cc}/u.test(value)) return [name, value];
      throw new Problem(`A value is one line of at most ${count(MAX_VALUE, "character")}.`);
    }),
  );
}

/** Throws a `Problem` for a value that is none of the variables'. */
export function checkKnown(given: Values, names: readonly string[]): void {
  const stray = [...given.keys()].find((name) => !names.includes(name));
  if (stray === undefined) return;
  const known = names.map(code).join(", ") || "none";
  throw new Problem(`It has no variable ${code(shorten(stray, 60))}. It has: ${known}.`);
}

export function valueNeeded(name: string): Problem {
  return new Problem(`It needs a value: add ${code(`${name}=…`)}.`);
}

/** A name with its variables as they would be typed. One that is null has no usual value. */
export function signatureOf(name: string, variables: Readonly<Record<string, string | null>>) {
  const pairs = Object.entries(variables).map(
    ([key, value]) => `${key}=${value === null ? "…" : JSON.stringify(value)}`,
  );
  return code([name, ...pairs].join(" "));
}
