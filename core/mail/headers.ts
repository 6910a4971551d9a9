/** A mail's headers as they stand, repeats and order included, since trust depends on both. */

import { isUtf8 } from "node:buffer";
import { parseAddressHeader, simpleParser } from "mailparser";
import { decodeText } from "../decode.ts";
import { oneLine } from "../words.ts";
import { normalizeAddress } from "./address.ts";

const MAX_HEADER_BYTES = 128 * 1024;
/** Longer than any honest sender or verdict, and short enough for patterns that backtrack. */
const MAX_STRUCTURED_LENGTH = 4096;
/** ISO-2022-JP switches alphabets with it, and is otherwise plain ASCII. */
const ESCAPE = 0x1b;
/** Printable ASCII between angle brackets, so it is safe to write into another header. */
const MESSAGE_ID = /<[!-;=?-~]{1,250}>/g;

interface Correspondent {
  readonly address: string;
  /** May be empty. */
  readonly name: string;
}

export interface Field {
  /** In lower case. */
  readonly name: string;
  readonly value: string;
  /** With its name, its folding and its line ending. */
  readonly raw: Buffer;
}

export class MailHeaders {
  readonly fields: readonly Field[];
  /** In bytes, without the empty line that ends them. */
  readonly length: number;

  /** Headers past the size limit count as none at all, since any of them might be the telling one. */
  constructor(source: Buffer) {
    const start = source.toString("latin1", 0, MAX_HEADER_BYTES);
    const end = /(?<=^|\n)\r?\n/.exec(start)?.index;
    const block = end === undefined && source.length > start.length ? "" : start.slice(0, end);
    // Old programs write raw bytes in headers, in the charset of the body.
    const charset = /^content-type:.{0,200}?charset="?([\w-]+)/ims.exec(block)?.[1];
    this.length = block.length;
    this.fields = block.split(/(?<=\n)(?![ \t])/).map((line) => {
      const raw = Buffer.from(line, "latin1");
      const text = decodeText(raw, isUtf8(raw) && !raw.includes(ESCAPE) ? "utf-8" : charset);
      const [, name = "", value = ""] = /^([^:]*):(.*)/s.exec(text) ?? [];
      return { name: name.trim().toLowerCase(), value: value.replaceAll("\n", "").trim(), raw };
    });
  }

  /** From the top down. */
  all(name: string): string[] {
    return this.fields.filter((field) => field.name === name).map((field) => field.value);
  }

  first(name: string): string | undefined {
    return this.all(name)[0];
  }

  ids(name: string): string[] {
    return this.first(name)?.match(MESSAGE_ID) ?? [];
  }

  /** A header's words, decoded and on one line. */
  async text(name: string): Promise<string> {
    const { subject = "" } = await simpleParser(`Subject: ${this.first(name) ?? ""}\r\n\r\n`);
    return oneLine(subject);
  }
}

/** Those named in the values of an address header, apart from any without a usable address. */
export function correspondentsIn(values: string[]): Correspondent[] {
  const { value } = parseAddressHeader(values, { flatten: true, decodePunycode: false });
  return value.flatMap(({ name, address: written = "" }) => {
    const address = normalizeAddress(written);
    return address ? [{ name, address }] : [];
  });
}

/** A structured header's value without its comments, which may nest. Undefined if it is malformed. */
export function withoutComments(value: string): string | undefined {
  if (value.length > MAX_STRUCTURED_LENGTH) return undefined;
  let kept = "";
  let depth = 0;
  let quoted = false;
  for (const [token] of value.matchAll(/\\.|./gs)) {
    if (token === '"' && depth === 0) quoted = !quoted;
    if (token === "(" && !quoted) depth++;
    if (depth === 0) kept += token;
    if (token !== ")" || quoted) continue;
    if (--depth < 0) return undefined;
    if (depth === 0) kept += " ";
  }
  return depth === 0 && !quoted ? kept : undefined;
}
