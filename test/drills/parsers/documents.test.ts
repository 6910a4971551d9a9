import { escapeUTF8 } from "entities";
import fc from "fast-check";
import { expect, test } from "vitest";
import { kindOf } from "../../../automation/documents/kinds.ts";
import parse from "../../../automation/documents/parse.ts";
import { pagesInTiff } from "../../../automation/documents/tiff.ts";
import { feedItems } from "../../../automation/web/feed.ts";
import readable from "../../../automation/web/readable.ts";
import { decodeText } from "../../../core/decode.ts";
import { docx, paragraph, run, tiff, xlsx } from "../../../fixtures/documents.ts";
import { png } from "../../../fixtures/png.ts";
import { always, outcomeOf } from "./property.ts";
import { damaged, damagedBytes, joined, misshapen, oneOf, soup, word, words } from "./texts.ts";

const textIn = async (name, bytes) => {
  const kind = await kindOf({ name, bytes });
  return (await parse({ ...kind, bytes, timezone: "UTC", canDraw: false })).parts.join("\n");
};

const cell = fc
  .tuple(word, joined(oneOf(...',;"&<>é日😀', " a"), "", 4))
  .map((both) => both.join(""));
const table = fc.integer({ min: 2, max: 5 }).chain((width) =>
  fc.array(fc.array(cell, { minLength: width, maxLength: width }), {
    minLength: 2,
    maxLength: 6,
  }),
);
const asLines = (rows) => rows.map((row) => `| ${row.join(" | ")} |`).join("\n");
const each = (items, write) => items.map(write).join("");

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
];
const saving = fc.tuple(oneOf(...ENCODINGS), oneOf("\n", "\r\n", "\r")).map(
  ([encode, ending]) =>
    (text) =>
      encode(text.replaceAll("\n", ending)),
);

test(
  "a text reads the same in each encoding and with each line ending",
  always(joined(cell, "\n"), saving, (text, save) => {
    expect(decodeText(save(text))).toBe(text);
    const western = text.replace(/[日😀]/gu, "");
    expect(decodeText(Buffer.from(western, "latin1"), "utf-8")).toBe(western);
  }),
);

test(
  "a table keeps every cell as CSV, with any separator",
  always(table, oneOf(",", ";", "\t"), saving, async (rows, separator, save) => {
    const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
    const text = each(rows, (row) => `${row.map(quoted).join(separator)}\n`);
    expect(await textIn("a.csv", save(text))).toBe(asLines(rows));
  }),
);

const asWord = (rows) =>
  `<w:tbl>${each(rows, (row) => `<w:tr>${each(row, (text) => `<w:tc>${paragraph(run(escapeUTF8(text)))}</w:tc>`)}</w:tr>`)}</w:tbl>`;
const asSheet = (rows) =>
  each(
    rows,
    (row) =>
      `<row>${each(row, (text) => `<c t="inlineStr"><is><t>${escapeUTF8(text)}</t></is></c>`)}</row>`,
  );
const asHtml = (rows) =>
  `<table>${each(rows, (row) => `<tr>${each(row, (text) => `<td>${escapeUTF8(text)}</td>`)}</tr>`)}</table>`;

test(
  "a table keeps every cell in Word, in Excel and in a page",
  always(12, table, async (rows) => {
    expect(await textIn("a.docx", docx(asWord(rows)))).toContain(asLines(rows));
    expect(await textIn("a.xlsx", xlsx({ One: asSheet(rows) }))).toContain(asLines(rows));
    expect(await textIn("a.html", Buffer.from(asHtml(rows)))).toContain(asLines(rows));
  }),
);

const file = table.chain((rows) =>
  oneOf(docx(asWord(rows)), xlsx({ One: asSheet(rows) }), png(), tiff(3)),
);

test(
  "a damaged file is read, or refused with a reason",
  always(damagedBytes(file), oneOf("a.docx", "a.csv", "a"), async (bytes, name) => {
    const { value: kind } = await outcomeOf(() => kindOf({ name, bytes }));
    if (!kind || ["image", "other"].includes(kind.format)) return;
    const { value, problem } = await outcomeOf(() =>
      kind.format === "tiff" ? pagesInTiff(bytes) : parse({ ...kind, bytes, timezone: "UTC" }),
    );
    expect(JSON.stringify(value ?? problem)).not.toMatch(/undefined|NaN|null/);
  }),
);

const tags = soup(
  ..."<p> </p> <ul> <li> <table> <tr> <pre> <h1> </div> <sup>".split(" "),
  '<td colspan="99999" rowspan="0">',
  '<a href="//[">',
);

test(
  "a page's opening words survive whatever markup follows",
  always(60, words, tags, (text, rest) => {
    const body = Buffer.from(`<html><body><p>${text}</p>${rest}`);
    expect(readable({ body, url: "https://example.com/" })).toContain(text);
  }),
);

const items = fc.array(fc.record({ title: cell, path: word }), { maxLength: 4 });
const asJson = (all) => ({
  version: "https://jsonfeed.org/version/1",
  items: all.map(({ title, path }) => ({ title, url: path })),
});
const FEEDS = [
  (all) =>
    `<rss><channel>${each(all, ({ title, path }) => `<item><title><![CDATA[${escapeUTF8(title)}]]></title><link>${path}</link></item>`)}</channel></rss>`,
  (all) =>
    `<?xml version="1.0"?><feed>${each(all, ({ title, path }) => `<entry><title type="html">${escapeUTF8(escapeUTF8(title))}</title><link href="${path}"/></entry>`)}</feed>`,
  (all) => JSON.stringify(asJson(all)),
];
const BASE = "https://example.com/";

test(
  "a feed gives the same items as RSS, Atom and JSON",
  always(items, (all) => {
    const meant = all.map(({ title, path }) => ({ title, link: BASE + path }));
    for (const write of FEEDS) expect(feedItems(write(all), BASE)).toMatchObject(meant);
  }),
);

const brokenFeed = fc.oneof(
  damaged(fc.tuple(oneOf(...FEEDS), items).map(([write, all]) => write(all))),
  misshapen(items.map(asJson)).map((feed) => JSON.stringify(feed)),
);

test(
  "a damaged feed gives items with titles of one line, or a Problem",
  always(200, brokenFeed, async (text) => {
    const { value = [] } = await outcomeOf(() => feedItems(text, BASE));
    for (const { title } of value) expect(title).toMatch(/^.{0,200}$/);
  }),
);
