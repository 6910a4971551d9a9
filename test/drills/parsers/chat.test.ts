import fc from "fast-check";
import { expect, test } from "vitest";
import * as discord from "../../../adapters/discord/written.ts";
import { parse } from "../../../adapters/markdown/parse.ts";
import { textOf } from "../../../adapters/markdown/span.ts";
import * as slack from "../../../adapters/slack/written.ts";
import * as telegram from "../../../adapters/telegram/written.ts";
import { readAmount } from "../../../brain/budget/amounts.ts";
import { codeIn, codesAmong } from "../../../brain/trust/pairing.ts";
import { cardNumber, matchAnswer } from "../../../brain/voice/matching.ts";
import { block, code, literal, reveal, unmarked } from "../../../core/markdown.ts";
import { pairsIn, readValues } from "../../../core/variables.ts";
import { always, outcomeOf } from "./property.ts";
import { anyText, damaged, oneOf, soup, word, words } from "./texts.ts";

const markup = soup("**", "```", "~~", "[a](b)", "\n# ", "\n> ", "\n- ", "&lt;", "<@1>", ":x:");
const spansOf = (markdown) => parse(markdown, (label) => [...label, { text: "A LINK" }]);

test(
  "other people's text stays text in Reeve's Markdown",
  always(300, markup, (noise) => {
    const text = `a${noise}z`;
    const plain = spansOf(literal(text));
    expect(textOf(plain)).toBe(reveal(text).replace(/\s+/g, " "));
    expect(plain.filter(({ text: _, ...style }) => Object.values(style).some(Boolean))).toEqual([]);
    expect(spansOf(block(text))).toMatchObject([{ text: reveal(text) }]);
    const inLine = reveal(text).replaceAll("\n", "\\n");
    expect(spansOf(code(text))).toMatchObject([{ text: inLine, code: true }]);
    expect(unmarked(`**${literal(text)}** ${code(text)}`)).toBe(`${textOf(plain)} ${inLine}`);
  }),
);

const forSlack = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const glossary = { names: new Map([["U1", "ana"]]), emoji: new Map() };

test(
  "Slack's escapes, links and mentions read as they were typed",
  always(markup, words, (text, label) => {
    const sent = `${forSlack(text)} <@U1> <https://example.com/?a&amp;b|${label}>`;
    expect(slack.asTyped(sent, glossary)).toBe(`${text} @ana ${label} (https://example.com/?a&b)`);
  }),
);

const lines = fc.array(fc.record({ text: words, quoted: fc.boolean() }), { maxLength: 8 });
const those = (all, quoted) =>
  all
    .filter((line) => line.quoted === quoted)
    .map(({ text }) => text)
    .join("\n");

test(
  "each platform's quotes are parted from the sender's own lines, and none is lost",
  always(lines, (all) => {
    const written = (mark) => all.map(({ text, quoted }) => (quoted ? mark : "") + text).join("\n");
    let offset = 0;
    const entities = all.flatMap(({ text, quoted }) => {
      const entity = { type: "blockquote", offset, length: text.length };
      offset += text.length + 1;
      return quoted ? [entity] : [];
    });
    const { own, quotes } = slack.apartFromQuotes(written("&gt; "));
    for (const read of [
      { text: own, quotes },
      discord.ownWords({ content: written("> "), mentions: [] }, ["1"], true),
      telegram.ownWords({ text: written(""), entities, chat: {} }, { id: 1, username: "reeve" }),
    ]) {
      expect(read.text.replace(/\n+/g, "\n").trim()).toBe(those(all, false));
      expect(read.quotes.join("\n")).toBe(those(all, true));
    }
  }),
);

test(
  "a call to Reeve in a group is taken out, and the rest is kept",
  always(words, anyText, (start, rest) => {
    const text = `${start} ${rest.replace(/[\n\r<]/g, "")}`.trim();
    const message = {
      text: `@Reeve, ${text}`,
      entities: [{ type: "mention", offset: 0, length: 6 }],
      chat: { type: "group" },
    };
    expect(telegram.ownWords(message, { id: 1, username: "reeve" })).toMatchObject({
      text,
      calls: "me",
    });
    expect(
      discord.ownWords({ content: `<@1>, ${text}`, mentions: [] }, ["1"], false),
    ).toMatchObject({ text, callsMe: true });
    expect(slack.withoutCall(`<@U1>, ${text}`, "U1", false)).toBe(text);
  }),
);

const half = fc.stringMatching(/^[2-9][2-9A-HJKMNP-TV-Z]{3}$/);

test(
  "a pairing code is known however it is typed, and among other words",
  always(
    half,
    half,
    oneOf("-", " ", ""),
    oneOf("", "/start "),
    words,
    (one, two, gap, start, other) => {
      for (const typed of [one + gap + two, `\`${one}${gap}${two}\``.toLowerCase()])
        expect(codeIn(start + typed)).toBe(one + two);
      expect(codesAmong(`${other} ${one}-${two}, ${other}`)).toEqual([one + two]);
      expect(codeIn(other)).toBeUndefined();
    },
  ),
);

test(
  "a spoken choice counts only if it is all that was said",
  always(
    fc.integer({ min: 1, max: 500 }),
    oneOf("Allow once", "Deny"),
    oneOf("", ".", ", please!"),
    fc.oneof(word, oneOf("never", "not")),
    (decision, label, end, more) => {
      const offers = [
        { decision, latest: true, buttons: [{ label: "Allow once" }, { label: "Deny" }] },
      ];
      const chosen = (said) => matchAnswer(said, offers)?.map(({ button }) => button.label) ?? [];
      expect(chosen(label.toUpperCase() + end)).toEqual([label]);
      expect(chosen(`Card ${cardNumber(decision)}: ${label}${end}`)).toEqual([label]);
      for (const said of [
        `${more} ${label}`,
        `${label} ${more}`,
        `card ${cardNumber(decision + 1)} ${label}`,
      ])
        expect(chosen(said)).toEqual([]);
    },
  ),
);

const thousands = fc.integer({ min: 1, max: 999_999 });

test(
  "an allowance reads as the amount that was written",
  always(thousands, oneOf("USD", "EUR", "GBP"), (amount, currency) => {
    for (const text of [
      `${amount}k`,
      `${(amount * 1000).toLocaleString("en-US")} tokens`,
      `${amount / 1000}m`,
    ])
      expect(readAmount(text, currency)).toEqual({ tokens: amount * 1000 });
    const money = amount / 100;
    for (const text of [
      money.toLocaleString("en-US", { style: "currency", currency }),
      `${money} ${currency}`,
    ])
      expect(readAmount(text, currency)).toEqual({ money });
  }),
);

test(
  "a damaged allowance is within its limits, or a Problem",
  always(damaged(oneOf("50k", "$1,200.50")), async (text) => {
    const { value } = await outcomeOf(() => readAmount(text, "USD"));
    for (const amount of Object.values(value ?? {}))
      expect(amount >= 0.01 && amount <= 1e12).toBe(true);
  }),
);

test(
  "values typed after a command read back",
  always(
    fc.dictionary(
      word,
      anyText.map((text) => text.replace(/["”\p{Cc}]/gu, "")),
    ),
    (values) => {
      const typed = Object.entries(values).map(([name, value]) => `${name}="${value}"`);
      expect([...readValues(pairsIn(typed.join(" ")))]).toEqual(Object.entries(values));
    },
  ),
);
