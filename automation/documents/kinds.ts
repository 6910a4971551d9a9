/** What a file is. Its bytes decide, and its name only settles what plain text leaves open. */
import { extname } from "node:path";
import { decodeText, isBinary } from "../../core/decode.ts";
import type { Sheaf } from "../../core/document.ts";
import { imageTypeOf } from "../../core/file-kinds.ts";
import { Problem } from "../../core/problem.ts";
import { contentOf } from "../web/content.ts";
import { LOCKED } from "./parsed.ts";

export type Format = "pdf" | "office" | "html" | "calendar" | "table" | "text";

export interface Kind {
  readonly format: Format | "image" | "tiff" | "other";
  readonly charset?: string;
  /** Of a table. */
  readonly separator?: string;
}

const SAMPLE = 16_384;
/** Some programs write a few lines before a PDF's own first. A comment can end in only one place. */
const PDF = /%PDF-\d\.\d\s+(%[^\n\r]*[\n\r]\s*)*\d+ \d+ obj/;
const PREAMBLE = /^(\s|<\?xml[^>]*>|<!--.*?-->)*/s;
const PAGE = /^<(!doctype html|html|head|body|meta|title|table)[\s>]/i;

/** Throws a `Problem` for a document that is known not to be readable. */
export async function kindOf({ name, bytes, type = "" }: Sheaf, raw = false): Promise<Kind> {
  const start = bytes.toString("latin1", 0, 1024);
  if (imageTypeOf(bytes)) return { format: "image" };
  if (start.startsWith("PK\x03\x04")) return { format: zipFormat(bytes) };
  if (start.startsWith("\xd0\xcf\x11\xe0")) throw new Problem(whyNotCompound(bytes));
  if (start.trimStart().startsWith("%PDF-")) return { format: "pdf" };
  if (/^(II\*\0|MM\0\*).{12}/s.test(start)) return { format: "tiff" };
  if (/^.{4}ftyp(hei[cx]|mif1|avif)/s.test(start)) {
    throw new Problem("It is a HEIC or AVIF picture. Send it as a photo, or save it as JPEG.");
  }
  const claimed = `${extname(name)} ${type}`.toLowerCase();
  const { charset } = contentOf(`; ${type}`, bytes);
  const isText = !isBinary(bytes, charset);
  if (PDF.test(start) && (!isText || bytes.includes("%%EOF", -1024))) return { format: "pdf" };
  if (/^\.(pdf|docx|xlsx) /.test(claimed) && (!isText || bytes.length === 0)) {
    const why = bytes.length === 0 ? "It is empty" : "It is damaged, or isn't what its name says";
    throw new Problem(`${why}. Save or download it again, and send the new copy.`);
  }
  if (!isText) return { format: "other" };
  if (raw) return { format: "text", charset };
  const sample = decodeText(bytes.subarray(0, SAMPLE), charset);
  const opening = sample.replace(PREAMBLE, "");
  if (/^BEGIN:VCALENDAR/i.test(opening)) return { format: "calendar", charset };
  if (PAGE.test(opening) || (/^\.x?html? |html/.test(claimed) && /<[a-z]/i.test(opening))) {
    return { format: "html", charset: contentOf(`text/html; ${type}`, bytes).charset };
  }
  const { separatorOf } = await import("./delimited.ts");
  const separator = separatorOf(sample, /^\.[ct]sv |csv|tab-separated/.test(claimed));
  return { format: separator ? "table" : "text", charset, separator };
}

/** The names of a zip's members stand in it unpacked, even if it is cut off. */
function zipFormat(bytes: Buffer): Kind["format"] {
  const first = bytes.toString("latin1", 30, 200);
  if (first.startsWith("mimetype") && first.includes("application/vnd.oasis.opendocument")) {
    throw new Problem("It is an OpenDocument file. Save it as DOCX, XLSX or PDF, and send that.");
  }
  const names = ["[Content_Types].xml", "_rels/.rels", "word/document", "xl/work", "docProps/"];
  return names.some((name) => bytes.includes(name)) ? "office" : "other";
}

/** Office's old container, in which it also wraps a new file that has a password. */
function whyNotCompound(bytes: Buffer): string {
  const holds = (stream: string) => bytes.includes(`${stream}\0`, 0, "utf16le");
  if (holds("EncryptedPackage")) return LOCKED;
  if (holds("__properties_version1.0")) {
    return "It is a mail in Outlook's own format (.msg). Forward the mail, or save it as PDF.";
  }
  if (holds("WordDocument")) {
    return "It is in Word's old format (.doc). Save it as DOCX or PDF, and send that.";
  }
  return holds("Workbook") || holds("Book")
    ? "It is in Excel's old format (.xls). Save it as XLSX or CSV, and send that."
    : "It is in an old Office format. Save it as PDF, DOCX or XLSX, and send that.";
}
