import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText, isBinary } from "../../core/decode.ts";
import { seeded } from "../drills/parsers/property.ts";

const TEXT = "Café “Sol”\n12 €\n";
const utf16 = (text) => Buffer.from(text, "utf16le");
const WINDOWS = Buffer.from("Caf\xe9 \x93Sol\x94\r\n12 \x80\r\n", "latin1");

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a mark", Buffer.from(`\ufeff${TEXT}`)],
  ["CRLF", Buffer.from(TEXT.replaceAll("\n", "\r\n"))],
  ["CR", Buffer.from(TEXT.replaceAll("\n", "\r"))],
  ["UTF-16LE", utf16(`\ufeff${TEXT}`)],
  ["UTF-16BE", utf16(`\ufeff${TEXT}`).swap16()],
  ["UTF-16LE without a mark", utf16(TEXT)],
  ["UTF-16BE without a mark", utf16(TEXT).swap16()],
  ["Windows-1252", WINDOWS],
])("%s reads like clean text", (_name, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
  expect(isBinary(bytes)).toBe(false);
});

test("a declared charset is used, unless a mark says otherwise", () => {
  expect(decodeText(Uint8Array.of(0xc4, 0xe0), "windows-1251")).toBe("Да");
  expect(decodeText(Buffer.from("\ufeffДа"), "windows-1251")).toBe("Да");
});

test("a wrong or unknown declaration is survived", () => {
  expect(decodeText(WINDOWS, "utf-8")).toBe(TEXT);
  expect(decodeText(Buffer.from(TEXT), "iso-8859-1")).toBe(TEXT);
  expect(decodeText(WINDOWS, "unknown-8bit")).toBe(TEXT);
});

test("UTF-8 that is cut inside a character loses only that character", () => {
  expect(decodeText(Buffer.from("été é").subarray(0, -1))).toBe("été \ufffd");
});

test("any bytes under any declaration give text", () => {
  fc.assert(
    fc.property(fc.uint8Array(), fc.string(), (bytes, charset) => {
      expect(decodeText(bytes, charset)).not.toContain("\r");
    }),
    seeded(100),
  );
});

test("archives and PDFs are binary, and a coloured log is not", () => {
  expect(isBinary(gzipSync(TEXT))).toBe(true);
  expect(isBinary(Buffer.from("%PDF-1.7\n1 0 obj"))).toBe(true);
  expect(isBinary(Buffer.from("\x1b[31mred\x1b[0m\n".repeat(9)))).toBe(false);
});
