import fc from "fast-check";
import { expect, test } from "vitest";
import { readJsonLines } from "../../../memory/archive/json-lines.ts";
import { Transcript } from "../../../memory/archive/transcript.ts";
import { typedIn } from "../../../memory/memories/own-words.ts";
import { fileFor, means, nameFrom, readTitle } from "../../../memory/notes/names.ts";
import { linksIn, passagesOf } from "../../../memory/notes/page.ts";
import { termsOf } from "../../../memory/search/terms.ts";
import { always, outcomeOf } from "./property.ts";
import { anyText, damaged, joined, misshapen, oneOf, soup, word, words } from "./texts.ts";

const title = fc.oneof(
  anyText,
  soup("../", "shared/", "index", "log", "staging/", ".md", "\u0301"),
);

test(
  "any title gives a page that a link finds again",
  always(400, title, (given) => {
    const name = nameFrom(given);
    const file = fileFor(name);
    const [linked] = linksIn(`See [[${file}]].`);
    expect(means(linked, file)).toBe(true);
    expect(means(readTitle(`[[${file}|this]]`).name, file)).toBe(true);
  }),
);

test(
  "a page's name stays inside the wiki, or is refused",
  always(300, title, async (name) => {
    const { value } = await outcomeOf(() => fileFor(name));
    if (value) expect(value).not.toMatch(/(^|\/)[./]|[\\\p{Cc}]|^(shared|staging)\//iu);
  }),
);

test(
  "links are found in prose, and not in code",
  always(
    fc.uniqueArray(words),
    oneOf("", "|label", "#part", "\\|label"),
    word,
    (names, tail, other) => {
      const text = names.map(
        (name) => `[[${name}${tail}]] \`[[${other} 1]]\`\n\`\`\`\n[[${other} 2]]\n\`\`\`\n`,
      );
      expect(linksIn(text.join(""))).toEqual(names);
    },
  ),
);

const page = joined(
  fc.oneof(
    words.map((text) => `# ${text}`),
    fc.tuple(anyText, fc.nat(60)).map(([text, times]) => text.replaceAll("#", "").repeat(times)),
  ),
  "\n",
);

test(
  "passages are short, and hold all of a page in order",
  always(60, page, (text) => {
    const passages = passagesOf(text);
    const body = (whole) => whole.replace(/^# .*/gm, "").replace(/\s/g, "");
    expect(body(passages.join("\n"))).toBe(body(text));
    expect(passages.filter((each) => each.length > 1000 || !each.isWellFormed())).toEqual([]);
  }),
);

test(
  "search terms hold no syntax, and don't depend on how accents are encoded",
  always(300, anyText, (text) => {
    expect(termsOf(text).join("")).toMatch(/^[\p{L}\p{M}\p{N}]*$/u);
    expect(termsOf(text.normalize("NFD"))).toEqual(termsOf(text));
  }),
);

test(
  "a whole sentence counts as typed, and a part of one doesn't",
  always(fc.uniqueArray(words, { minLength: 1 }), fc.nat(), (all, at) => {
    const said = [{ text: all.map((each) => `Never ${each}.`).join(" "), line: 1 }];
    const chosen = all[at % all.length];
    expect(typedIn(`never ${chosen}`, said)?.text).toBe(`Never ${chosen}.`);
    expect(typedIn(chosen, said)).toBeUndefined();
  }),
);

const line = fc.record(
  {
    id: fc.nat(),
    conversation: word,
    speaker: word,
    text: anyText,
    at: oneOf("2026-03-01T09:00:00Z"),
  },
  { noNullPrototype: true },
);

test(
  "JSON Lines read back wherever a piece of the file ends",
  always(
    60,
    fc.array(line, { minLength: 1 }),
    fc.nat(300),
    oneOf("\n", "\r\n", "\r"),
    async (lines, short, ending) => {
      const padding = " ".repeat(32 * 1024 - short);
      const bytes = Buffer.from(
        `\ufeff${padding}${lines.map((each) => JSON.stringify(each)).join(ending)}`,
      );
      const read = [];
      await readJsonLines(
        bytes,
        (fields, number) => read.push([number, fields]),
        async () => {},
      );
      expect(read).toEqual(lines.map((fields, at) => [at + 1, fields]));
    },
  ),
);

const json = (value) => JSON.stringify(value);

test(
  "a spoiled line of an import is taken, or refused with nothing imported",
  always(200, fc.oneof(damaged(line.map(json)), misshapen(line).map(json)), async (text) => {
    const transcript = new Transcript("Europe/Lisbon");
    const take = (fields, number) => transcript.take(fields, number);
    const { problem } = await outcomeOf(() =>
      readJsonLines(Buffer.from(text), take, async () => {}),
    );
    if (problem) expect(problem).toMatch(/Nothing was imported\.$/);
    else expect(transcript.size).toBe(text.trim() ? 1 : 0);
  }),
);
