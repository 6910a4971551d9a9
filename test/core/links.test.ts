import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findLinks, normalizeUrl } from "../../core/links.ts";
import { seeded } from "../drills/parsers/property.ts";

const urlsIn = (text) => findLinks(text).map((link) => link.url);

describe("finding links", () => {
  test.each([
    ["See https://example.com/a?b=c#d.", ["https://example.com/a?b=c#d"]],
    ["tg://resolve?domain=x or FTP://host/file", ["tg://resolve?domain=x", "FTP://host/file"]],
    ["evil.com/?q=x, secret.evil.com!", ["evil.com/?q=x", "secret.evil.com"]],
    ["evil.com?q=x and evil.com./path", ["evil.com?q=x", "evil.com./path"]],
    ["Is it example.com?", ["example.com"]],
    ["...www.example.unknown.", ["www.example.unknown"]],
    ["10.0.0.1:8080/x or localhost:3000", ["10.0.0.1:8080/x", "localhost:3000"]],
    ["(http://[::1]:80/x)", ["http://[::1]:80/x"]],
    ["ana+x@example.com, mailto:a@b.org?body=hi", ["ana+x@example.com", "mailto:a@b.org?body=hi"]],
    ["(https://example.com/a_(b))", ["https://example.com/a_(b)"]],
    ["[a](https://a.com/x),[b](https://b.com/y)", ["https://a.com/x", "https://b.com/y"]],
    ['<a href="https://a.com/x">b.com</a>', ["https://a.com/x", "b.com"]],
    ["**https://a.com/x** _b.com_", ["https://a.com/x", "b.com"]],
    ["a.com/?next=https://b.com/x", ["a.com/?next=https://b.com/x"]],
    ["a.com.https://b.com", ["a.com", "https://b.com"]],
    ["пример.рф 😀.ws a.xn--p1ai", ["пример.рф", "😀.ws", "a.xn--p1ai"]],
    ["看 evil.com然后 https://a.com/x。好", ["evil.com", "https://a.com/x"]],
    ["notes.md", ["notes.md"]],
  ])("finds the addresses in %s", (text, urls) => {
    expect(urlsIn(text)).toEqual(urls);
  });

  test.each([
    "e.g. at 3.14, v1.2.3",
    "a.txt and/or Node.js",
    "wait...no",
    "_.com",
    "@ana",
    "https:// x",
    "",
  ])("finds nothing in %j", (text) => expect(findLinks(text)).toEqual([]));

  test("reports ordered places that do not overlap", () => {
    const pieces = fc.constantFrom(
      ..."a . com www @ :// / ( ) 1 : - mailto: 😀 ? _".split(" "),
      " ",
    );
    fc.assert(
      fc.property(fc.string({ unit: pieces, maxLength: 40, size: "max" }), (text) => {
        let done = 0;
        for (const { start, end, url } of findLinks(text)) {
          expect(start).toBeGreaterThanOrEqual(done);
          expect(end).toBeGreaterThan(start);
          expect(text.slice(start, end)).toBe(url);
          done = end;
        }
      }),
      seeded(2000),
    );
  });

  test.each(["a", "a.", ".", "a@", "a://", "a.com(", "1.", "www.", "-", "a://,"])(
    "gets through a megabyte of %s",
    (unit) => {
      const text = `${unit.repeat(1_000_000 / unit.length)} example.com`;
      expect(urlsIn(text).at(-1)).toBe("example.com");
    },
  );
});

describe("normalizing an address", () => {
  test.each([
    ["Example.COM", "https://example.com/"],
    ["example.com:8080/a?b#c", "https://example.com:8080/a?b"],
    ["HTTPS://example.com:443/a/../b#top", "https://example.com/b"],
    ["http://example.com", "http://example.com/"],
    ["localhost:3000", "https://localhost:3000/"],
    ["пример.рф", "https://xn--e1afmkfd.xn--p1ai/"],
    ["ana@example.com", "mailto:ana@example.com"],
    ["https://secret@example.com", "https://secret@example.com/"],
  ])("spells %s as %s", (text, href) => {
    expect(normalizeUrl(text)).toBe(href);
    expect(normalizeUrl(href)).toBe(href);
  });

  test.each(["", "hello", "two words.com", "javascript:alert(1)", "/a.b", "https://"])(
    "refuses %j",
    (text) => expect(normalizeUrl(text)).toBeUndefined(),
  );
});
