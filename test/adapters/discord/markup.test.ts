import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { contentOf, renderDiscord } from "../../../adapters/discord/markup.ts";
import { MAX_NOTE_LENGTH } from "../../../core/channel.ts";
import { readMarkdown } from "../../../fixtures/discord-text.ts";
import { seeded } from "../../drills/parsers/property.ts";

const rich = (markdown, links?) => renderDiscord({ markdown, links }).map((part) => part.rich);
const seen = (content) => readMarkdown(content).reduce((all, { text }) => all + text, "");
const check = (...property) => fc.assert(fc.property(...property), seeded(100));

describe("Discord's Markdown", () => {
  test.each([
    ["**a *b*** ~~c~~", "**a *b*** ~~c~~"],
    ["**a**_b_", "**a**\u200b*b*"],
    ["# A `b`", "**A** `b`"],
    ["a_b ||c|| :smile: 12:30", "a\\_b \\|\\|c\\|\\| \\:smile: 12:30"],
    ["1. a\n1. b\n\n- c", "1\\. a\n1\\. b\n\n\\- c"],
    ["> a\n> b\n\nc", "> a\n> b\n\nc"],
    ["|a|b|\n|-|-|\n|1|2|", "**a** \\| **b**\n1 \\| 2"],
    ["<@1> <@&2> @everyone @here", "\\<@1\\> \\<@&2\\> `@everyone` `@here`"],
    ["`` a`b ``", "``a`b``"],
    ["````\n```\n````", "```\n``\u200b`\n```"],
    ["[a](https://good.com/a_b)", "[a](<https://good.com/a_b>)"],
    ["https://good.com/_a_/b", "<https://good.com/_a_/b>"],
    ["[a_b](https://good.com/)", "a\\_b (<https://good.com/>)"],
    ["[a](https://good.com/b_(c))", "a (<https://good.com/b_(c)>)"],
    ["[Ana](mailto:ana@good.com)", "Ana (ana@good.com)"],
  ])("draws %j", (markdown, content) => {
    expect(rich(markdown)).toEqual([content]);
  });

  test("a label that looks like another address does not hide the real one", () => {
    const [content] = rich("[https://bank.com](https://evil.com)");
    expect(seen(content)).toBe("https://bank.com (https://evil.com/)");
  });

  test("a reply of 2,001 characters goes in ordered parts", () => {
    const text = `${"word ".repeat(400)}!`;
    expect(rich(text)).toHaveLength(2);
    expect(rich(text).join(" ")).toBe(text);
  });

  test("a long code block is closed and reopened within the limit", () => {
    const listing = `${"a".repeat(3900)}\n${"b".repeat(1100)}`;
    const parts = rich(`\`\`\`js\n${listing}\n\`\`\``);
    for (const part of parts) expect(part).toMatch(/^```js\n[ab\n]{1,1990}\n```$/);
    expect(parts.map(seen).join("").replace("\n", "")).toBe(listing.replace("\n", ""));
  });

  test("a note holds no link or mention", () => {
    const note = "By @everyone <@1> at https://evil.com/a_b_ or discord.gg/x";
    const content = contentOf({ part: { rich: "Go?" }, note });
    expect(readMarkdown(content)).toEqual([{ text: "Go?\n" }, { text: note, small: true }]);
    expect(content).not.toMatch(/(?<!\\)@|discord\.gg/);
  });
});

describe("splitting", () => {
  const MARKS = [
    ..."*_~`|<>[]()#-\\:> \n".split(""),
    "**",
    "~~",
    "```",
    "\n> ",
    "\n\n",
    "\n- ",
    "😀",
  ];
  const piece = fc.oneof(fc.constantFrom(...MARKS), fc.constantFrom("A", "BC", "DEF "));
  const unit = fc.string({ unit: piece, maxLength: 30, size: "max" });
  const markdown = fc
    .tuple(unit, unit, fc.nat(150))
    .map(([lead, body, times]) => lead + body.repeat(times));
  const note = fc.constantFrom("", "*", "😀", "a.").map((each) => each.repeat(MAX_NOTE_LENGTH));
  const letters = (text) => text.replace(/[^A-F😀]/gu, "");

  test("no message is over 2,000 with its note, and the app shows the words of each", () => {
    check(markdown, note, (markdown, note) => {
      for (const part of renderDiscord({ markdown })) {
        expect(contentOf({ part, note }).length).toBeLessThanOrEqual(2000);
        expect(letters(seen(part.rich))).toBe(letters(part.plain));
      }
    });
  });

  test("every mark that the app shows or hides is one that was meant", () => {
    const bare = (text) => text.replace(/^(> ?)+/gm, "").replace(/\s/g, "");
    check(unit, (markdown) => {
      for (const { rich, plain } of renderDiscord({ markdown })) {
        expect(bare(seen(rich))).toBe(bare(plain));
      }
    });
  });
});
