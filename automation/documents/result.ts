/** A reading as a tool's result, for every tool that comes upon a file. */
import type { Picture, Reading } from "../../core/document.ts";
import type { Source } from "../../core/label.ts";
import { code } from "../../core/markdown.ts";
import { INSTALL } from "../../core/ocr-check.ts";
import type { Opened } from "../../core/openers.ts";
import { type Failure, failure, type Success } from "../../core/tool.ts";
import { shorten } from "../../core/words.ts";
import type { Shelf } from "../files/shelf.ts";
import { PLAIN } from "./parsed.ts";

const NO_OCR = `Its words are in a picture, and OCR is missing here or couldn't finish. If it is missing, install Tesseract: ${INSTALL.tesseract}.`;
const OR_EYES = "Otherwise only a model that can see reads it.";

/** A model that can see is shown the picture or the first scan, if there is a shelf to keep it on. */
export function resultOf(
  reading: Exclude<Reading, { kind: "other" }>,
  { source, bytes, shelf }: { source: Source; bytes: Uint8Array; shelf?: Shelf },
): (Success & Opened) | Failure {
  const name = code(shorten(source.name, 80));
  const refused = (why: string) => ({
    ...failure(why),
    receipt: `I couldn't read ${name}. ${why}`,
  });
  if (reading.kind === "refused") return refused(reading.why);
  const kept = (picture?: Picture) =>
    picture &&
    shelf && {
      name: "picture",
      type: picture.type,
      size: picture.bytes.length,
      path: shelf.put(picture.bytes).path,
    };
  if (reading.kind === "image") {
    const { type, text } = reading;
    const lack = text === undefined ? NO_OCR : "It is a picture, and OCR found no words in it.";
    if (!text && !shelf) return refused(lack);
    const content = text ? `[An image. OCR read this in it:]\n${text}` : `[${lack} ${OR_EYES}]`;
    return { ok: true, output: { source, content }, image: kept({ type, bytes }) };
  }
  const { what, text, scans, gaps, needsEyes } = reading;
  if (needsEyes && !shelf && !/^[^[\n]/m.test(text)) return refused(NO_OCR);
  const image = kept(scans?.[0]);
  const notes = [`${what}.`, gaps, needsEyes && `${NO_OCR} ${OR_EYES}`];
  if (image && scans?.[1]) notes.push("The picture is of its first scanned page only.");
  // Plain text comes as it is, so that it can be changed and saved again.
  const heading = what === PLAIN ? "" : `[${notes.filter(Boolean).join(" ")}]\n`;
  const output = text ? { source, content: heading + text } : "The file is empty.";
  return { ok: true, output, image, receipt: gaps && `Read part of ${name}. ${gaps}` };
}
