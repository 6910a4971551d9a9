/** The worker's entry. Each parser is loaded only for its own kind of file. */
import { decodeText } from "../../core/decode.ts";
import { codeOf, Problem } from "../../core/problem.ts";
import { cut, MAX_TEXT } from "../files/cut.ts";
import type { Format, Kind } from "./kinds.ts";
import { cutAfter, DAMAGED, type Parsed, PLAIN } from "./parsed.ts";

const ARCHIVE = "It is a zip archive. Unpack it, and send the files that you need.";

export interface Order extends Kind {
  readonly format: Format;
  readonly bytes: Uint8Array;
  readonly timezone: string;
  readonly page?: number;
  /** Whether a program is there to draw a PDF's pages. */
  readonly canDraw: boolean;
}

/** A string says why it can't be read. */
export default async function parse(order: Order): Promise<Parsed | string> {
  try {
    return await read(order);
  } catch (error) {
    if (codeOf(error) === "ERR_MODULE_NOT_FOUND") throw error;
    return error instanceof Problem ? error.message : DAMAGED;
  }
}

async function read(order: Order): Promise<Parsed> {
  const { format, charset, separator, canDraw, page } = order;
  const bytes = Buffer.from(order.bytes.buffer, order.bytes.byteOffset, order.bytes.length);
  if (format === "pdf") return (await import("./pdf.ts")).readPdf(bytes, canDraw, page);
  if (format === "office") return readOffice(bytes);
  const text = decodeText(bytes, charset).replaceAll("\0", "");
  if (separator) return (await import("./delimited.ts")).readDelimited(text, separator);
  if (format === "calendar") {
    const { describeCalendarFile } = await import("../calendar/file.ts");
    return { what: "A calendar file", parts: [describeCalendarFile(text, order.timezone)] };
  }
  if (format === "html") {
    // All of it: a statement or a ticket has no article to pick out.
    const { title, whole } = (await import("../web/readable.ts")).opened(text, "about:blank");
    return { what: "An HTML page", parts: [title && `Title: ${title}`, whole] };
  }
  return {
    what: PLAIN,
    parts: [cut(text)],
    gaps: text.length > MAX_TEXT ? [cutAfter(MAX_TEXT)] : [],
  };
}

async function readOffice(bytes: Buffer): Promise<Parsed> {
  const { Package, child } = await import("./office.ts");
  const file = await Package.open(bytes);
  const relations = await file.relations("");
  const main = relations.find(({ type }) => type === "officeDocument")?.target;
  const path = main ?? ["word/document.xml", "xl/workbook.xml"].find((each) => file.has(each));
  // An Office file's names also show through an archive that holds it uncompressed.
  if (!path)
    throw new Problem(
      file.has("[Content_Types].xml") || file.has("_rels/.rels") ? DAMAGED : ARCHIVE,
    );
  if (/^xl\/.*xml$/i.test(path)) return (await import("./xlsx.ts")).readWorkbook(file, path);
  if (!/^word\//i.test(path)) {
    throw new Problem("Of Office's files I read DOCX and XLSX. Save it as PDF, and send that.");
  }
  const summary = file.has("docProps/app.xml") ? await file.xml("docProps/app.xml") : undefined;
  const pages = Number(child(summary, "Pages")?.text) || 0;
  return (await import("./docx.ts")).readWord(file, path, pages);
}
