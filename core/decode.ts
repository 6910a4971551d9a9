/** The one reader of text as people and servers really save it. */
import { isUtf8 } from "node:buffer";

const SAMPLE = 4096;

/** The text, without a byte-order mark and with every line ending as `\n`. It never throws. */
export function decodeText(bytes: Uint8Array, declaredCharset?: string): string {
  return decodeAs(bytes, charsetOf(bytes, declaredCharset)).replace(/\r\n?/g, "\n");
}

/** The text exactly as it stands, apart from a byte-order mark. */
export function decodeAs(bytes: Uint8Array, charset: string): string {
  const decoder = new TextDecoder(charset);
  // Unless it streams, Node 20 reads Windows-1252 as Latin-1 and loses € and curly quotes.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

/** A byte-order mark wins, then a declaration, then what the bytes look like. */
export function charsetOf(bytes: Uint8Array, declaredCharset?: string): string {
  const [first, second, third] = bytes;
  if (first === 0xef && second === 0xbb && third === 0xbf) return "utf-8";
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  const declared = standardName(declaredCharset);
  // These two are often declared for each other, and the bytes tell them apart reliably.
  if (declared && declared !== "utf-8" && declared !== "windows-1252") return declared;
  return unmarkedUtf16(bytes) ?? (isMostlyUtf8(bytes) ? "utf-8" : "windows-1252");
}

/** Whether the bytes are something other than text, judged by how they begin. */
export function isBinary(bytes: Uint8Array, declaredCharset?: string): boolean {
  const text = decodeText(bytes.subarray(0, SAMPLE), declaredCharset);
  // Exports leave a stray zero byte in a text, but binary data has many.
  const zeros = text.split("\0").length - 1;
  if (zeros > Math.min(2, text.length / 25) || text.startsWith("%PDF-")) return true;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being counted
  const controls = text.match(/[\x01-\x06\x0e-\x19]/g)?.length ?? 0;
  return controls > 2 && controls > text.length / 50;
}

function standardName(label: string | undefined): string | undefined {
  try {
    return label ? new TextDecoder(label).encoding : undefined;
  } catch {
    return undefined;
  }
}

/** Latin text in UTF-16 has a zero in every other byte. */
function unmarkedUtf16(bytes: Uint8Array): string | undefined {
  const pairs = Math.floor(Math.min(bytes.length, SAMPLE) / 2);
  let little = 0;
  let big = 0;
  for (let pair = 0; pair < pairs; pair++) {
    if (bytes[2 * pair] === 0) big++;
    if (bytes[2 * pair + 1] === 0) little++;
  }
  if (little > pairs / 3 && big < little / 10) return "utf-16le";
  if (big > pairs / 3 && little < big / 10) return "utf-16be";
  return undefined;
}

/** One damaged character must not turn every other accent in a UTF-8 text into nonsense. */
function isMostlyUtf8(bytes: Uint8Array): boolean {
  if (isUtf8(bytes)) return true;
  const text = new TextDecoder().decode(bytes);
  let lead = 0;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit > 0x7f) lead += unit === 0xfffd ? -1 : 1;
  }
  return lead > 0;
}
