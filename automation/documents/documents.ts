/** The one way from a file's bytes to its text: tell its kind, parse it in a worker, read its scans. */
import { type Clock, MINUTE } from "../../core/clock.ts";
import { within } from "../../core/deadline.ts";
import type { ReadDocument, Reading } from "../../core/document.ts";
import { imageTypeOf } from "../../core/file-kinds.ts";
import type { Log } from "../../core/log.ts";
import { moduleBeside } from "../../core/modules.ts";
import { INSTALL, pathTo } from "../../core/ocr-check.ts";
import { Problem } from "../../core/problem.ts";
import { count } from "../../core/words.ts";
import { inWorker, takingTurns } from "../../core/worker.ts";
import { kindOf } from "./kinds.ts";
import { type Ocr, ocrWith } from "./ocr.ts";
import parse, { type Order } from "./parse.ts";
import { checkPages, type Parsed } from "./parsed.ts";
import { assemble } from "./scans.ts";
import { pagesInTiff } from "./tiff.ts";

export const PARSE_TIME_LIMIT = MINUTE;
const OCR_TIME_LIMIT = 3 * MINUTE;
const PARSE_MEGABYTES = 512;
const AT_ONCE = 2;
/** Files that are read in less time than a process takes to start. */
const SMALL = { text: 500_000, table: 50_000, rows: 500 };

const UNREAD = {
  "too slow": "It is too tangled to read in a minute. Send the part that you need.",
  "too large": "It takes more memory to read than I allow. Send the part that you need.",
  failed: "Reading it failed on my side. `reeve logs` says why.",
  stopped: "Reading it was stopped.",
};
const NO_OCR = `It is a TIFF picture, which takes OCR. Send it as a PDF or JPEG, or install Tesseract: ${INSTALL.tesseract}.`;
const UNFINISHED =
  "OCR couldn't finish it: it takes longer than I allow, or is damaged. Send fewer pages, or send it as a PDF.";

export function documentOpener(parts: {
  clock: Clock;
  log?: Log;
  env: NodeJS.ProcessEnv;
}): ReadDocument {
  const { clock, log, env } = parts;
  const worker = inWorker<Order, Parsed | string>({
    module: moduleBeside(import.meta.url, "parse"),
    clock,
    timeLimit: PARSE_TIME_LIMIT,
    megabytes: PARSE_MEGABYTES,
    atOnce: AT_ONCE,
  });
  const inTurn = takingTurns(AT_ONCE);

  function withOcr<Value>(signal: AbortSignal, use: (ocr: Ocr) => Promise<Value>) {
    const work = (limited: AbortSignal) => use(ocrWith(env, limited));
    return inTurn(signal, () => within(clock, OCR_TIME_LIMIT, signal, work));
  }

  async function parsed(order: Order, signal: AbortSignal): Promise<Parsed | string> {
    if (isSmall(order)) return parse(order);
    const outcome = await worker(order, signal);
    if (outcome.kind === "failed") throw outcome.error;
    return outcome.kind === "done" ? outcome.output : UNREAD[outcome.kind];
  }

  const read: ReadDocument = async (file, { timezone, signal, page, raw }) => {
    const { bytes } = file;
    const { format, ...kind } = await kindOf(file, raw);
    if (format === "other") return { kind: "other" };
    if (format === "tiff") checkPages(pagesInTiff(bytes));
    if (format === "image" || format === "tiff") {
      const pages = await withOcr(signal, (ocr) => ocr.wordsIn(bytes));
      const type = imageTypeOf(bytes);
      if (type) return { kind: "image", type, text: pages?.join("\n") };
      if (!pages?.length) return refused(pathTo("tesseract", env) ? UNFINISHED : NO_OCR);
      const what = `A scan of ${count(pages.length, "page")}, read by OCR`;
      return assemble({ what, parts: pages.map((words, at) => `[Page ${at + 1}]\n${words}`) });
    }
    const canDraw = format === "pdf" && pathTo("pdftoppm", env) !== undefined;
    const found = await parsed({ ...kind, format, bytes, timezone, page, canDraw }, signal);
    if (typeof found === "string") return refused(found);
    if (found.parts.every((part) => typeof part === "string")) return assemble(found);
    const reading = await withOcr(signal, (ocr) => assemble(found, { ocr, bytes, canDraw }));
    return reading ?? refused(UNREAD.stopped);
  };

  return (file, reader) =>
    read(file, reader).catch((err) => {
      if (err instanceof Problem) return refused(err.message);
      log?.warn({ err }, "a document could not be parsed");
      return refused(UNREAD.failed);
    });
}

/** A table's cost is in its rows, above all where they differ in length. */
function isSmall({ format, bytes }: Order): boolean {
  if (format === "text") return bytes.length <= SMALL.text;
  if (format !== "table" || bytes.length > SMALL.table) return false;
  return (
    Buffer.from(bytes)
      .toString("latin1")
      .split(/\r\n?|\n/).length <= SMALL.rows
  );
}

function refused(why: string): Reading {
  return { kind: "refused", why };
}
