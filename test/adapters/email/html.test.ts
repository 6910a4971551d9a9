import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_MAIL_LENGTH, renderEmail } from "../../../adapters/email/html.ts";
import { MAX_NOTE_LENGTH } from "../../../core/channel.ts";
import { readMailHtml } from "../../../fixtures/mail-html.ts";
import { seeded } from "../../drills/parsers/property.ts";

test("text too long for one mail is split with none lost", () => {
  const form = fc.constantFrom(
    "%",
    "**%**",
    "> %",
    "- %",
    "```\n%\n```",
    "[%](https://good.com/a)",
  );
  const block = fc
    .tuple(form, fc.stringMatching(/^[A-Z]{20,40}$/), fc.constantFrom(" ", " <😀& "))
    .map(([shape, word, gap]) => shape.replace("%", `${word}${gap}`.repeat(4000) + word));
  const words = (text) => text.replace(/[^A-Z😀]/gu, "");
  const property = fc.property(fc.array(block, { minLength: 3, maxLength: 3 }), (blocks) => {
    const markdown = blocks.join("\n\n");
    const parts = renderEmail({ markdown });
    const plain = parts.map((part) => part.plain);
    const shown = parts.map(({ rich }) =>
      readMailHtml(rich)
        .map(({ text }) => text)
        .join(""),
    );
    for (const texts of [plain, shown]) {
      expect(words(texts.join("")) === words(markdown)).toBe(true);
      for (const { length } of texts)
        expect(length + MAX_NOTE_LENGTH).toBeLessThan(MAX_MAIL_LENGTH);
    }
  });
  fc.assert(property, seeded(5));
});

test("files that are too much for one mail go on in another", () => {
  const files = [10e6, 8e6, 1].map((size) => ({ name: "a", type: "a/b", size, path: "a" }));
  expect(renderEmail({ markdown: "Here", files })).toEqual([
    { rich: "Here", plain: "Here", files: files.slice(0, 2) },
    { rich: "", plain: "", files: files.slice(2) },
  ]);
});

test("an image is never loaded, and an unlisted address is broken up", () => {
  const markdown = '![x](https://evil.com/a) <img src="b">';
  expect(renderEmail({ markdown, links: [] })).toEqual([
    {
      rich: "x (<code>https<span>:</span>//evil<span>.</span>com/a</code>) &lt;img src=&quot;b&quot;&gt;",
      plain: 'x (https[:]//evil[.]com/a) <img src="b">',
    },
  ]);
});
