/** What a message trigger waits for. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { wordsOf } from "../../../core/phrases.ts";
import { holds, readQuery } from "../../../jobs/triggers/phrases.ts";
import { always, outcomeOf } from "./property.ts";
import { oneOf, soup, word, words } from "./texts.ts";

const phrase = fc.oneof(words, oneOf("or", "this or that", "from:Ben", "Café", "発票", "(a+)+"));
const choices = fc.array(fc.array(phrase, { minLength: 1, maxLength: 3 }), { maxLength: 3 });
const query = fc.record({ choices, from: phrase, in: phrase }, { requiredKeys: ["choices"] });

function write({ choices, ...limits }, [open, close] = '""', or = "or") {
  const quoted = (text) => `${open}${text}${close}`;
  return [
    choices.map((phrases) => phrases.map(quoted).join(" ")).join(` ${or} `),
    ...Object.entries(limits).map(([name, value]) => `${name}:${quoted(value)}`),
  ].join(" ");
}

test(
  "a trigger's phrases and limits read back, in any quotation marks",
  always(query, oneOf('""', "“”", "„“"), oneOf("or", "OR"), (meant, marks, or) => {
    expect(readQuery(write(meant, marks, or))).toEqual(meant);
  }),
);

test(
  "a message matches just when it holds every word of one choice",
  always(fc.uniqueArray(word, { minLength: 3, maxLength: 3 }), fc.nat(7), (all, bits) => {
    const said = all.filter((_, at) => bits & (1 << at));
    const [one, two, three] = all.map((each) => said.includes(each));
    const message = wordsOf(said.join(", ").toUpperCase());
    const { choices } = readQuery(`${all[0]} ${all[1]} or ${all[2]}`);
    const matches = choices.some((phrases) => phrases.every((each) => holds(message, each)));
    expect(matches).toBe((one && two) || three);
  }),
);

test(
  "a limit that is given twice is refused",
  always(choices, oneOf("from", "in"), word, word, async (choices, name, one, other) => {
    const written = `${name}:${one} ${write({ choices })} ${name.toUpperCase()}: ${other}`;
    const { problem } = await outcomeOf(() => readQuery(written));
    expect(problem).toBe(`Give \`${name}:\` only once.`);
  }),
);

test(
  "no text gives a choice that every message would match, or a phrase that can't be found",
  always(150, soup(" or ", "from:", "in:", '"', "“", "”", '""'), async (written) => {
    const { value, problem } = await outcomeOf(() => readQuery(written));
    if (!value) return expect(problem).toContain("only once");
    const { choices, ...limits } = value;
    expect(choices).not.toContainEqual([]);
    for (const each of [...choices.flat(), ...Object.values(limits)]) {
      expect(written).toContain(each);
      expect(holds(wordsOf(`Well, ${each} then`), each)).toBe(true);
      expect(holds(wordsOf(""), each)).toBe(false);
    }
  }),
);
