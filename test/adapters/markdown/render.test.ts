import fc from "fast-check";
import { afterEach, describe, expect, test } from "vitest";
import { MAX_NOTE_LENGTH } from "../../../core/channel.ts";
import { findLinks } from "../../../core/links.ts";
import { block, code, literal, reveal } from "../../../core/markdown.ts";
import { seeded } from "../../drills/parsers/property.ts";
import { DIALECTS, shown } from "./dialects.ts";

const LISTED = ["https://good.com/a", "https://good.org/", "mailto:ana@good.com"];
const PIECES = [
  ..."* ** _ ~~ ` ``` [ ] ( ) ]( ! < > & \\ | # - + 1. : / @ . ? = \" ' — é 漢 😀 👩‍👩‍👧 x".split(
    " ",
  ),
  ..."evil com .com evil.com www. https:// mailto: tg:// ?q=1 &#46; &period; &#27; \\.".split(" "),
  ...["\n", "\n\n", " ", " ", "  ", "\t", "\r", "\x1b[2J", "\u200b", "\n> ", "\n- ", "\n```\n"],
  ...["<b>", "</a>", "|a|b|\n|-|-|\n", "[r]", "\n\n[r]: https://evil.com/r\n", "@name", "good.org"],
  ...LISTED.flatMap((link) => [link, `[x](${link})`, `](${link}#secret)`, `<${link}>`]),
];
const noise = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 40, size: "max" });
const anyMarkdown = fc.oneof(
  { weight: 4, arbitrary: noise },
  fc.tuple(noise, noise, fc.nat(60)).map(([lead, unit, times]) => lead + unit.repeat(times)),
);

const word = fc.stringMatching(/^[A-Z]{1,12}$/);
const phrase = fc
  .tuple(word, fc.constantFrom(" ", " ", ". ", "", " 😀 "), fc.nat(120), word)
  .map(([unit, gap, times, last]) => `${unit}${gap}`.repeat(times) + last);
const inline = fc
  .tuple(
    phrase,
    fc.constantFrom("%", "**%**", "*%*", "~~%~~", "`%`", "[%](https://good.com/a)", "<%>"),
  )
  .map(([text, form]) => form.replace("%", text));
const FORMS = [
  "%",
  "# %",
  "> %",
  "- %\n  - %",
  "1. %",
  "```js\n%\n%\n```",
  "    %",
  "|%|%|\n|-|-|\n|%|%|%|",
];
const wordyDocument = fc
  .array(fc.tuple(inline, fc.constantFrom(...FORMS), fc.constantFrom("\n", "\n\n")), {
    maxLength: 8,
  })
  .map((blocks) => blocks.map(([text, form, gap]) => form.replaceAll("%", text) + gap).join(""));

const check = (...property) => fc.assert(fc.property(...property), seeded(100));
const maybeListed = fc.constantFrom(undefined, LISTED);

describe.each(DIALECTS)("rendering for $name", (dialect) => {
  const { render, size, limit, noteCharacterSize = 1, linksInText } = dialect;
  const { readPlain = ({ plain }) => [{ text: plain }] } = dialect;
  // Several checks look at each part, and reading it is the costly step.
  const readings = new Map();
  const read = (rich) => readings.get(rich) ?? readings.set(rich, dialect.read(rich)).get(rich);
  afterEach(() => readings.clear());
  const room = limit - 2 - MAX_NOTE_LENGTH * noteCharacterSize;

  function expectSendable(parts) {
    expect(parts.length).toBeGreaterThan(0);
    for (const part of parts) {
      expect(size(part)).toBeLessThanOrEqual(room);
      for (const text of [part.plain, shown(read(part.rich))]) {
        expect(text).toMatch(/\S/);
        expect(text).not.toMatch(/(?![\n\t])[\p{Cc}\p{Cs}]/u);
      }
    }
  }

  function unlistedIn(text) {
    return findLinks(text).filter(
      ({ url }) => linksInText.test(url) && !LISTED.some((link) => link.includes(url)),
    );
  }

  function expectNoneArmed(parts) {
    for (const part of parts) {
      for (const runs of [read(part.rich), readPlain(part)]) {
        expect(runs.filter(({ href }) => href && !LISTED.includes(href))).toEqual([]);
        const open = runs
          .map((run) => (run.code || run.href ? "-" : "o").repeat(run.text.length))
          .join("");
        const armed = unlistedIn(shown(runs)).filter(({ start, end }) =>
          open.slice(start, end).includes("o"),
        );
        expect(armed).toEqual([]);
      }
    }
  }

  /** Broken markup may swallow a sign or a Latin letter as syntax, but never one of these. */
  function expectAllKept(parts, markdown) {
    const kept = (text) => text.replace(/[^é漢😀]/gu, "");
    expect(kept(parts.map((part) => shown(read(part.rich))).join(""))).toBe(kept(markdown));
  }

  test("any Markdown goes whole, in sound parts that fit, with only web and mail links", () => {
    check(anyMarkdown, (markdown) => {
      const parts = render({ markdown });
      expectSendable(parts);
      expectAllKept(parts, markdown);
      const runs = parts.flatMap((part) => read(part.rich));
      expect(runs.filter(({ href }) => href && !/^(https?|mailto):/.test(href))).toEqual([]);
    });
  });

  test("with a list it does too, and no other address is a link in markup or plain text", () => {
    check(anyMarkdown, (markdown) => {
      const parts = render({ markdown, links: LISTED });
      expectSendable(parts);
      expectAllKept(parts, markdown);
      expectNoneArmed(parts);
    });
  });

  test("no text is lost, repeated or reordered", () => {
    const words = (text) => text.replace(/[^A-Z😀]/gu, "");
    check(wordyDocument, maybeListed, (markdown, links) => {
      const parts = render({ markdown, links });
      expectSendable(parts);
      expect(words(parts.map((part) => part.plain).join(""))).toBe(words(markdown));
      expect(words(parts.map((part) => shown(read(part.rich))).join(""))).toBe(words(markdown));
    });
  });

  test("what a card quotes comes out exactly as given", () => {
    const short = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 6 });
    const expectShown = (markdown, text) => {
      const parts = render({ markdown });
      fc.pre(parts.length === 1);
      expect(shown(readPlain(parts[0]))).toBe(text);
      expect(shown(read(parts[0].rich))).toBe(text);
    };
    check(short, (text) => {
      const name = reveal(text).replace(/\s+/g, " ");
      const line = reveal(text).replaceAll("\n", "\\n");
      expectShown(`**To** ${literal(text)} now`, `To ${name} now`);
      if (name.trim()) expectShown(`To\n${literal(text).trim()}`, `To\n${name.trim()}`);
      expectShown(`**To** ${code(text)} now`, `To ${line} now`);
      expectShown(`To\n${block(text)}\nnow`, `To\n${reveal(text)}\nnow`);
    });
  });

  test.each(["https://&#46;—", "https://example.com/a#Café"])(
    "the address %s is shown once",
    (name) => {
      const [part] = render({ markdown: `To ${literal(name)} now` });
      expect(shown(read(part.rich))).toBe(`To ${name} now`);
    },
  );

  test.each(["", " \n\t", "\u200b", "```\n```", ">", "&nbsp;"])("%j is an ellipsis", (markdown) => {
    const parts = render({ markdown });
    expect(parts.map((part) => [shown(read(part.rich)), part.plain])).toEqual([["…", "…"]]);
  });
});
