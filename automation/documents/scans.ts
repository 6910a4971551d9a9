/** Puts a parser's parts together, with what OCR finds in each scan and its picture for a model. */
import type { Picture, Reading } from "../../core/document.ts";
import { INSTALL } from "../../core/ocr-check.ts";
import { count, head } from "../../core/words.ts";
import type { Ocr } from "./ocr.ts";
import { cutAfter, MAX_LENGTH, MAX_SCANS, type Parsed } from "./parsed.ts";

/** More would fill most models' windows. */
const MAX_PICTURES = 8;
const BY_OCR = "[A scan, read by OCR, which may misread figures:]";

export async function assemble(
  { what, parts, gaps = [], isCut }: Parsed,
  scanning?: { readonly ocr: Ocr; readonly bytes: Buffer; readonly canDraw: boolean },
): Promise<Reading> {
  const texts: string[] = [];
  const scans: Picture[] = [];
  let tried = 0;
  let unread = 0;
  let needsEyes = false;
  for (const part of parts) {
    if (typeof part === "string") {
      if (part) texts.push(part);
      continue;
    }
    const { ocr, bytes = Buffer.alloc(0) } = scanning ?? {};
    const isWanted = tried++ < MAX_SCANS && !(needsEyes && scans.length === MAX_PICTURES);
    const picture = isWanted ? (part.picture ?? (await ocr?.draw(bytes, part.page))) : undefined;
    const isShown = picture && scans.length < MAX_PICTURES;
    if (isShown) scans.push(picture);
    if (part.hasText) continue;
    const words = picture && (await ocr?.wordsIn(picture.bytes))?.join("\n");
    if (words === undefined && isShown) needsEyes = true;
    if (words === undefined && !isShown) unread++;
    const unknown = isShown
      ? "[A scan, whose words are only in its picture.]"
      : "[A scan, not read.]";
    texts.push(words ? `${BY_OCR}\n${words}` : words === "" ? "[OCR found no words.]" : unknown);
  }
  const remedy =
    scanning?.canDraw || scans.length > 0
      ? "Ask me for a page by its number, or send them separately."
      : `It takes Poppler: ${INSTALL.pdftoppm}.`;
  const text = texts.join("\n\n");
  const missing = [
    ...gaps,
    ...(unread > 0 ? [`I left ${count(unread, "scanned page")} unread. ${remedy}`] : []),
    ...(isCut || text.length > MAX_LENGTH ? [cutAfter(MAX_LENGTH)] : []),
  ];
  return {
    kind: "text",
    what,
    text: head(text, MAX_LENGTH),
    ...(scans.length > 0 && { scans, needsEyes }),
    ...(missing.length > 0 && { gaps: missing.join(" ") }),
  };
}
