/** A PDF's text page by page, with what was typed into its form, and which pages are scans. */
import { inflateSync } from "node:zlib";
import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { codeOf, Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import {
  CUT_OFF,
  checkPages,
  DAMAGED,
  LOCKED,
  MAX_LENGTH,
  MAX_SCANS,
  MAX_UNPACKED,
  type Parsed,
  type Scan,
  TOO_BIG,
} from "./parsed.ts";
import { type Piece, pageLines } from "./pdf-lines.ts";
import { drawnOn, type Page, type Pdf, pictureOf } from "./pdf-pictures.ts";

/** A scan may carry this much real text, such as a stamp or the scanner's name. */
const STAMP = 150;
const SCAN_COVERS = 0.5;
const PARTLY = "Part of it is damaged, so some text may be missing.";

// PDF.js needs this for fonts, and Node 20 lacks it.
(ArrayBuffer.prototype as { transferToFixedLength?: unknown }).transferToFixedLength ??= function (
  this: ArrayBuffer,
  length?: number,
) {
  return this.slice(0, length);
};

export async function readPdf(bytes: Buffer, canDraw: boolean, only?: number): Promise<Parsed> {
  if (bytes.lastIndexOf("startxref") <= bytes.lastIndexOf("endobj")) throw new Problem(CUT_OFF);
  let isDamaged = !streamsUnpack(bytes) && !bytes.includes("/Encrypt");
  const pdf = await open(bytes);
  const all = count(pdf.numPages, "page");
  checkPages(pdf.numPages);
  if (only && only > pdf.numPages) throw new Problem(`It has only ${all}.`);
  const parts: (string | Scan)[] = [];
  let length = 0;
  let scans = 0;
  /** How many pages would be filled by the pictures that turned out to be no scans. */
  let decoded = 0;
  for (let number = only ?? 1; number <= (only ?? pdf.numPages); number++) {
    try {
      const page = await pdf.getPage(number);
      const text = await textOn(page);
      // Looking decodes every picture on the page, which is too slow to do for hundreds.
      const isBare = text.length < STAMP;
      const isMore = scans >= MAX_SCANS ? isBare : !text && scans > 0 && canDraw;
      const isInDoubt = !isMore && isBare && (!text || decoded < MAX_SCANS);
      const drawn = isInDoubt ? await drawnOn(page) : undefined;
      const isScan = isMore || (drawn && (text ? drawn.covered > SCAN_COVERS : drawn.hasMarks));
      parts.push(`[Page ${number}]\n${text}`.trim());
      if (isScan || (only && canDraw)) {
        const picture = canDraw ? undefined : await pictureOf(page, drawn?.largest);
        parts.push({ page: number, picture, hasText: !isScan });
        scans++;
      }
      if (!isScan) decoded += drawn?.covered ?? 0;
      length += text.length;
      page.cleanup();
    } catch {
      parts.push(`[Page ${number}]\n[This page is damaged.]`);
      isDamaged = true;
    }
    if (length > MAX_LENGTH) break;
  }
  if (isDamaged && length === 0 && scans === 0) throw new Problem(DAMAGED);
  return { what: `A PDF of ${all}`, parts, gaps: isDamaged ? [PARTLY] : [] };
}

async function open(bytes: Buffer): Promise<Pdf> {
  try {
    return await getDocumentProxy(new Uint8Array(bytes), { isEvalSupported: false, verbosity: 0 });
  } catch (error) {
    throw error instanceof Error && error.name === "PasswordException"
      ? new Problem(LOCKED)
      : error;
  }
}

/** PDF.js unpacks without limit, and passes over damage in silence. Pictures are not counted. */
function streamsUnpack(bytes: Buffer): boolean {
  const source = bytes.toString("latin1");
  let room = MAX_UNPACKED;
  let isSound = true;
  for (const { index, 0: keyword } of source.matchAll(/>>\s{0,9}stream\r?\n/g)) {
    const before = source.slice(Math.max(0, index - 1000), index);
    const dictionary = before.slice(before.lastIndexOf(" obj") + 1);
    if (!/\/Filter\s*\[?\s*\/Fl/.test(dictionary) || /\/Image\b/.test(dictionary)) continue;
    const start = index + keyword.length;
    if (source.slice(start, start + 12).includes("endstream")) continue;
    try {
      room -= inflateSync(bytes.subarray(start), { maxOutputLength: room + 1 }).length;
    } catch (error) {
      if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") room = -1;
      isSound = false;
    }
    if (room < 0) throw new Problem(TOO_BIG);
  }
  return isSound;
}

async function textOn(page: Page): Promise<string> {
  const { Util } = await getResolvedPDFJS();
  const view = page.getViewport({ scale: 1 });
  const pieces = (await page.getTextContent()).items.flatMap((item): Piece[] => {
    if (!("str" in item) || !item.str.trim()) return [];
    const [a, b, c, d, e, f] = Util.transform(view.transform, item.transform);
    // Measured along the text, so that a table printed sideways still has rows.
    const [cos, sin] = [a / Math.hypot(a, b), b / Math.hypot(a, b)];
    const [x, y] = [e * cos + f * sin, f * cos - e * sin];
    return [{ text: item.str, x, y, width: item.width, size: Math.hypot(c, d) || 1 }];
  });
  const text = pageLines(pieces);
  // A font that doesn't say which letters it draws gives nonsense, and only a picture will do.
  const readable = text.replace(/(?!\n)[\p{Cc}\p{Co}\ufffd]/gu, "");
  const lines = [readable.length < text.length * 0.7 ? "" : readable, ...(await notesOn(page))];
  return lines.join("\n").trim();
}

async function notesOn(page: Page): Promise<Set<string>> {
  const notes = (await page.getAnnotations()).flatMap((note) => {
    if (note.hidden || note.subtype === "Popup") return [];
    if (note.url) return `[Link: ${note.url}]`;
    const value = [note.fieldValue ?? []].flat().join(", ");
    const name = note.alternativeText || note.fieldName;
    if (value) return `[Field ${name}: ${value === "Off" ? "not ticked" : value}]`;
    return note.contentsObj?.str && note.subtype !== "Link"
      ? `[Note: ${note.contentsObj.str}]`
      : [];
  });
  return new Set(notes);
}
