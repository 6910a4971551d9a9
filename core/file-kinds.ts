/** What a file is, and what it may be called on disk, when its name and type are someone's word. */
import { extname } from "node:path";

const LONGEST_STEM = 50;
const LONGEST_EXTENSION = 10;

/** The formats that models which can see all accept. */
const IMAGES: readonly (readonly [type: string, start: RegExp])[] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
];

export function imageTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, 12);
  return IMAGES.find(([, pattern]) => pattern.test(start))?.[0];
}

/** One name with no folder in it, which every file system takes and no shell reads as syntax. */
export function safeName(given: string): string {
  const name = (given.normalize("NFC").split(/[/\\]/).at(-1) ?? "")
    .replace(/[^\p{L}\p{N}\p{Mn}\p{Mc}._-]+|\p{DI}+/gu, "_")
    .replace(/^[._-]+|(?<!\.)\.+$/g, "");
  const extension = extname(name).length <= LONGEST_EXTENSION ? extname(name) : "";
  const stem = [...name.slice(0, name.length - extension.length)].slice(0, LONGEST_STEM).join("");
  return (stem || "file") + extension;
}
