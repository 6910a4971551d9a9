import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import readable from "../../../automation/web/readable.ts";

const read = (html) => readable({ body: Buffer.from(html), url: "https://site.test/blog/post" });
const page = (name) => readFileSync(new URL(`../../../fixtures/pages/${name}`, import.meta.url));

test("an article keeps its structure and loses what surrounds it", () => {
  const text = read(page("article.html"));
  expect(text).toMatch(/^Title: Keeping a lemon tree through winter\n/);
  expect(text).toContain("\n## Watering\n");
  expect(text).toContain("2. Check the pot:\n  - drainage holes\n  - roots at the surface");
  expect(text).toContain("| Room | Water every |\n| 8 °C | 21 days |\n| 15 °C | 10 days |");
  expect(text).not.toMatch(/Seed shop|Cookie|script text|serif/);
});

test("a page that is no article is read whole", () => {
  const text = read(page("shop.html"));
  expect(text).toContain("[Basil](https://site.test/catalogue/basil)\n~~€3.00~~ €2.40");
  expect(text).toContain("[Chard](https://site.test/catalogue/chard)");
  expect(text).toContain("Fennel\nSold out");
  expect(text).toContain("Open Monday to Friday");
});

test("a long index is not lost to the paragraph that introduces it", () => {
  const links = Array.from({ length: 90 }, (_, n) => `<li><a href="/${n}">Story number ${n}</a>`);
  const intro = `<article><p>${"Here is the news, in brief. ".repeat(25)}</p></article>`;
  const text = read(`${intro}<div class="sidebar"><ul>${links.join("")}</ul></div>`);
  expect(text).toContain("- [Story number 89](https://site.test/89)");
});

test.each([
  ["just text", "just text"],
  ["<p>one<p>two", "one\n\ntwo"],
  ["<html><head><title>T</title><p>no body", "Title: T\n\nno body"],
  ["<html><body>in</body></html><p>after", "in\n\nafter"],
  ['<A HREF="/x">Old</A>', "[Old](https://site.test/x)"],
  ["<svg><title>Icon</title></svg><!-- note -->a &lt; b", "a < b"],
  ["<pre>if a:\n    b</pre>", "```\nif a:\n    b\n```"],
  ["<table><tr><td>a|b<td><td>c</table>", "| a\\|b | | c |"],
  ["<table><tr><td colspan=2>Sum<td>9</table>", "| Sum | | 9 |"],
  [
    "<table><tr><td ROWSPAN=2 colspan=2>a<td>b<tr><td>c<tr><td>d</table>",
    "| a | | b |\n| | | c |\n| d |",
  ],
  ["<table><tr><td>a<td rowspan=0>b<td>c<tr><td>d<td>e</table>", "| a | b | c |\n| d | | e |"],
  ["<table><thead><tr><th rowspan=9>a</tr></thead><tbody><tr><td>b</table>", "| a |\n| b |"],
  ["<table><tr><td colspan=999999999>a<td colspan=-1>b</table>", `| a ${"| ".repeat(64)}b |`],
  ["<table><tr><td><h1>Layout</h1>text</table>", "# Layout\n\ntext"],
])("untidy HTML is read: %s", (html, text) => {
  expect(read(html)).toBe(text);
});

test("a deeply nested page is read", () => {
  expect(read(`${"<div>".repeat(10_000)}at the bottom`)).toBe("at the bottom");
});
