/** A chat page's profile, and the answers that the page shows. */
import { escapeUTF8 } from "entities";
import fc from "fast-check";
import { DomUtils, parseDocument } from "htmlparser2";
import { marked } from "marked";
import { expect, test } from "vitest";
import { answerMarkdown } from "../../../automation/chat-pages/answer-markdown.ts";
import { readProfile } from "../../../core/page-profile-file.ts";
import { exampleProfile, rendered } from "../../../fixtures/chat-page.ts";
import { always, outcomeOf } from "./property.ts";
import { damaged, misshapen, oneOf, soup, word, words } from "./texts.ts";

const EXAMPLE = exampleProfile("https://chat.example/");
const read = (html, keepsSpace = false) =>
  answerMarkdown({ html, keepsSpace }, EXAMPLE.url, EXAMPLE.ignore);
const some = (item, between) =>
  fc.array(item, { minLength: 1, maxLength: 3 }).map((all) => all.join(between));

const inline = fc
  .tuple(oneOf("@", "**@**", "_@_", "~~@~~", "`@`", "[@](https://example.com/a)"), words)
  .map(([form, text]) => form.replace("@", text));
const line = some(inline, " ");
const row = fc.tuple(inline, inline).map((cells) => `| ${cells.join(" | ")} |`);
const block = fc.oneof(
  line,
  line.map((text) => `## ${text}`),
  line.map((text) => `> ${text}`),
  some(line, "\n- ").map((items) => `- ${items}`),
  fc.tuple(line, line).map(([one, two]) => `1. ${one}\n2. ${two}`),
  fc.tuple(row, some(row, "\n")).map(([head, rows]) => `${head}\n| --- | --- |\n${rows}`),
  some(words, "\n  ").map((text) => `\`\`\`py\n${text}\n\`\`\``),
);

test(
  "an answer that the page renders reads back as the Markdown that it was",
  always(20, some(block, "\n\nThen\n\n"), (markdown) => {
    expect(read(rendered(markdown))).toBe(markdown);
  }),
);

/** Markdown has no way to write these two in code. */
const source = soup("```", "\n```\n", "  ", "</code>", "&lt;").map((text) =>
  text.replace(/[\0\r]/g, ""),
);
const codeIn = (markdown) =>
  DomUtils.getElementsByTagName("code", parseDocument(marked.parse(markdown))).map(
    DomUtils.textContent,
  );

test(
  "a block of code is kept to the letter, wherever it stands",
  always(50, source, oneOf("div", "li", "blockquote"), (text, tag) => {
    const html = `<${tag}>Run<pre><code>${escapeUTF8(text)}\n</code></pre></${tag}>`;
    expect(codeIn(read(tag === "li" ? `<ul>${html}</ul>` : html))).toEqual([`${text}\n`]);
  }),
);

test(
  "code within a line is kept to the letter",
  always(50, source, oneOf("", " "), (written, edge) => {
    const text = edge + written.replaceAll("\n", " ") + edge;
    const markdown = read(`<p>Run <code>${escapeUTF8(text)}</code> now</p>`);
    expect(codeIn(markdown)).toEqual(text ? [text] : []);
  }),
);

test(
  "a page that renders nothing gives the model's own text",
  always(50, source, (text) => {
    expect(read(`${escapeUTF8(text)}<button>Copy</button>`, true)).toBe(text.trim());
  }),
);

const TAGS = "pre code p b em ul li table tr td blockquote a button svg".split(" ");
const markup = soup(...TAGS.flatMap((tag) => [`<${tag}>`, `<${tag}>`, `</${tag}>`]));

test(
  "whatever markup follows, the opening words stay, and nothing hidden or made up is added",
  always(words, markup, fc.boolean(), (opening, rest, keepsSpace) => {
    const markdown = read(`<p>${opening}</p><p hidden>SECRET</p>${rest}`, keepsSpace);
    expect(markdown.slice(0, opening.length)).toBe(opening);
    expect(markdown).not.toMatch(/SECRET|[\da-f]{8}-[\da-f]{4}-/);
  }),
);

test("a block within code is kept", () => {
  expect(read("<code><pre>a  b</pre></code>")).toBe("```\na  b\n```");
});

test("an `ignore` selector that only the browser knows is refused with a reason", async () => {
  const answer = { html: "<p>Hello</p>", keepsSpace: false };
  const { problem } = await outcomeOf(() => answerMarkdown(answer, EXAMPLE.url, "p:has-text('x')"));
  expect(problem).toContain("must be plain CSS");
});

const selector = (name) =>
  fc
    .tuple(oneOf("#@", "main > .@:not([hidden])", '[data-id="@ (]"]', "p:has-text('@'), a"), word)
    .map(([form, text]) => form.replace("@", `${name}-${text}`));
const profile = fc.record(
  {
    url: word.map((name) => `https://${name}.example/`),
    ...Object.fromEntries(["input", "busy", "answer", "submit"].map((key) => [key, selector(key)])),
    local: fc.boolean(),
    patience: fc.integer({ min: 1, max: 300 }),
  },
  { requiredKeys: ["url", "input", "busy", "answer"] },
);
const fileOf = (value) => JSON.stringify(value, null, 2);

test(
  "a profile reads back with its defaults, even when copied with no-break spaces",
  always(30, profile, oneOf(" ", "\u00a0"), (meant, space) => {
    const { written, profile } = readProfile(fileOf(meant).replaceAll(" ", space));
    expect(written).toEqual(meant);
    expect(profile).toMatchObject({ local: false, patience: 20, ...meant });
  }),
);

test(
  "a missing comma is refused with the line at which it is missed",
  always(20, profile, fc.integer({ min: 1, max: 3 }), async (meant, at) => {
    const lines = fileOf(meant).split("\n");
    const text = lines.with(at, lines[at].slice(0, -1)).join("\n");
    expect((await outcomeOf(() => readProfile(text))).problem).toContain(`at line ${at + 2}.`);
  }),
);

const FAULT = /^(The profile |A profile is |For \w+, (write|add) |Unknown key ").*\.$|"\?$/s;

test(
  "a spoiled profile is one that can be saved and read again, or each fault has its line",
  always(
    150,
    fc.oneof(damaged(profile.map(fileOf)), misshapen(profile).map(fileOf)),
    async (text) => {
      const { value, problem } = await outcomeOf(() => readProfile(text));
      if (value) return expect(readProfile(fileOf(value.written))).toEqual(value);
      for (const fault of problem.split("\n")) expect(fault).toMatch(FAULT);
    },
  ),
);
