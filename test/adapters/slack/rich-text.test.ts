import fc from "fast-check";
import { expect, test } from "vitest";
import { richFields } from "../../../adapters/slack/outgoing.ts";
import { renderSlack } from "../../../adapters/slack/rich-text.ts";
import { MAX_NOTE_LENGTH } from "../../../core/channel.ts";
import { checkedBlocks, display } from "../../../fixtures/slack-text.ts";
import { seeded } from "../../drills/parsers/property.ts";

const framesOf = (markdown) =>
  richFields({ part: renderSlack({ markdown })[0] }).blocks[0].elements;
/** One word after a code fence is the name of its language, and no part of the text. */
const NAMES_A_LANGUAGE = /(?:```|~~~) *[A-F#-]{1,32} *$/m;
const text = (words, style?) => ({ type: "text", text: words, ...(style && { style }) });

test("styles and links are structure, so stars and backticks stay text", () => {
  expect(framesOf("**a *b*** \\*c\\* `` `d` `` [~~e~~](https://example.com/?a|b)")).toEqual([
    {
      type: "rich_text_section",
      elements: [
        text("a ", { bold: true }),
        text("b", { bold: true, italic: true }),
        text(" *c* "),
        text("`d`", { code: true }),
        text(" "),
        { type: "link", url: "https://example.com/?a|b", text: "e", style: { strike: true } },
      ],
    },
  ]);
});

test("quotes and code blocks are frames of their own, with the lines between them kept", () => {
  const elements = framesOf("a\n\n> b\n\n```js\nc\n```\nd");
  expect(elements.map(({ type }) => type.replace("rich_text_", ""))).toEqual([
    ...["section", "quote", "section", "preformatted", "section"],
  ]);
  expect(display({ blocks: [{ type: "rich_text", elements }] }).text).toBe("a\n\nb\n\nc\nd");
});

test("any Markdown is split into parts that Slack takes as edits, and loses no text", () => {
  const piece = fc.constantFrom(
    ...'A BC É 漢 😀 & < " \\ * ** ~~ ` | # x.com [D](https://good.com/a)'.split(" "),
    ...[" ", " ", "\n", "\n\n", "\n> ", "\n- ", "\n```\n", " **E** ", " `F` "],
  );
  const stretch = fc
    .tuple(fc.string({ unit: piece, maxLength: 8 }), fc.nat(400))
    .map(([unit, times]) => unit.repeat(times));
  const markdown = fc.array(stretch, { maxLength: 4 }).map((each) => each.join(""));
  const note = '"漢'.repeat(MAX_NOTE_LENGTH / 2);
  const buttons = Array(10).fill({ label: "x".repeat(75), data: "y".repeat(64) });
  const words = (all) => all.replace(/[^A-FÉ漢😀]/gu, "");
  fc.assert(
    fc.property(markdown, fc.constantFrom(undefined, []), (markdown, links) => {
      fc.pre(!NAMES_A_LANGUAGE.test(markdown));
      const shown = renderSlack({ markdown, links }).map((part) => {
        const { text, blocks } = richFields({ part, note, buttons });
        expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4000);
        const seen = display({ text, blocks: checkedBlocks(JSON.stringify(blocks)) });
        expect(seen.text.length).toBeLessThanOrEqual(4000);
        expect(seen.text.endsWith(note)).toBe(true);
        return seen.text.slice(0, -note.length);
      });
      expect(words(shown.join(""))).toBe(words(markdown));
    }),
    seeded(40),
  );
});
