import fc from "fast-check";
import { expect, test } from "vitest";
import { frontMatterOf, parseFrontMatter } from "../../core/front-matter.ts";
import { labelled, unlabel } from "../../core/page-label.ts";
import { seeded } from "../drills/parsers/property.ts";

const LABEL = { author: "ana", sources: [{ kind: "page", name: "x.test" }], localOnly: true };
const parse = (text) => parseFrontMatter(frontMatterOf(text)).fields;

test("no text, and no name of a source, can change the label that code gave", () => {
  const piece = fc.constantFrom(
    ...["---\n", "...\n", "reeve:", "reeve: {author: x}\n", "  author: eve\n", "  sources: []\n"],
    ...["<<: {reeve: 1}\n", "a: &b 1\n", "c: *b\n", "d: |\n", "'", '"', "{", "}", "#", " ", "\n"],
  );
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fc.constantFrom("", "---\n"), text, text, (start, content, name) => {
      const from = (name) => ({ ...LABEL, sources: [{ kind: "page", name }] });
      const file = labelled(`${start}${content}\n---\nbody`, from(name));
      expect(unlabel(file).label).toEqual(from(name.replace(/\s+/g, " ")));
    }),
    seeded(1000),
  );
});

test("the label joins a page's own front matter, and comes off leaving it as it was", () => {
  const text = "---\ntitle: Jam # mine\ntags:\n  - food\n---\nBoil.\n";
  const file = labelled(text, LABEL);
  expect(Object.keys(parse(file))).toEqual(["reeve", "title", "tags"]);
  expect(unlabel(file)).toEqual({ text, label: LABEL });
  expect(unlabel(text)).toEqual({ text });
});

test("a label that an edit has displaced or damaged is never taken for no label", () => {
  const file = labelled("Boil.", LABEL);
  expect(() => unlabel(`My line\n${file}`)).toThrow("no longer between");
  expect(() => unlabel(file.replace(/---\nBoil/, "Boil"))).toThrow("no longer between");
  expect(() => unlabel(file.replace("sources", "sorces"))).toThrow("damaged");
});

test.each([
  ["\n\n---\na: 1\n\tb: 2\n---\n", /Line 5 .*spaces, not tabs/],
  ["---\na: 1\na: 2\n---\n", /Line 3 .*appears twice/],
  ["---\na: when: now\n---\n", /Line 2 .*quotes/],
  ["---\n- a\n---\n", /key: value/],
  ["---\na: *bold\n---\n", /starts with "\*"/],
  [`---\na: ${"x".repeat(40_000)}\n---\n`, /over 32,000/],
])("bad front matter names its line and its fix: %#", (text, message) => {
  expect(() => parse(text)).toThrow(message);
});
