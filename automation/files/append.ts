/** Adds text to a file in the file's own charset and line endings. Its bytes stay as they are. */
import { charsetOf, decodeAs, isBinary } from "../../core/decode.ts";
import { Problem } from "../../core/problem.ts";

export function appended(existing: Buffer, addition: string): Buffer {
  const charset = charsetOf(existing);
  if (isBinary(existing) || (charset.startsWith("utf-16") && existing.length % 2 === 1)) {
    throw new Problem("That file isn't text, and adding to it would damage it. Use a new file.");
  }
  const text = decodeAs(existing, charset);
  const ending = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const joinsLastLine = /[^\r\n]/.test(text.slice(-1)) && /^[^\r\n]/.test(addition);
  const lines = (joinsLastLine ? `\n${addition}` : addition).replace(/\r\n?|\n/g, ending);
  return Buffer.concat([existing, encode(lines, charset)]);
}

export function encode(text: string, charset: string): Uint8Array {
  if (charset === "utf-8") return Buffer.from(text);
  if (charset === "utf-16le") return Buffer.from(text, "utf16le");
  if (charset === "utf-16be") return Buffer.from(text, "utf16le").swap16();
  const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  const alphabet = decodeAs(everyByte, charset);
  const bytes = Array.from(text, (character) => alphabet.indexOf(character));
  if (!bytes.includes(-1)) return Uint8Array.from(bytes);
  throw new Problem(
    "That file is in an older encoding that lacks some of these characters. " +
      "Leave them out, or read the file and save all of it again, which makes it UTF-8.",
  );
}
