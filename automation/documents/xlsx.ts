/** A workbook's sheets, with each cell as Excel last showed it. */
import { dateToSerial, format, getFormatFromId, isDateFormat } from "numfmt";
import { count } from "../../core/words.ts";
import { child, named, type Package, type Xml } from "./office.ts";
import { MAX_LENGTH, type Parsed } from "./parsed.ts";
import { sheetLines } from "./rows.ts";

/** These follow the reader's own computer, so the file doesn't say how they look. */
const LOCAL_FORMATS: Record<string, string> = { 14: "yyyy-mm-dd", 22: "yyyy-mm-dd hh:mm" };
const DAY_OR_MONTH_FIRST = /\b(dd?\\?[/.-]mm?|mm?\\?[/.-]dd?)\\?[/.-]y+/i;
const DAYS_TO_1904 = 1462;
const MAX_COLUMNS = 16_384;

interface Book {
  readonly strings: readonly string[];
  /** By style. */
  readonly patterns: readonly string[];
  readonly epoch: number;
  /** Characters that may still be read. */
  room: number;
}

export async function readWorkbook(file: Package, path: string): Promise<Parsed> {
  const relations = await file.relations(path);
  const part = (type: string) => relations.find((each) => each.type === type)?.target;
  const workbook = await file.xml(path);
  const strings: string[] = [];
  const shared = part("sharedStrings");
  if (shared) for await (const item of file.elements(shared, "sst")) strings.push(stringIn(item));
  const patterns = patternsIn(await file.xml(part("styles")));
  const epoch = isOn(child(workbook, "workbookPr")?.at.date1904) ? DAYS_TO_1904 : 0;
  const sheets = named(child(workbook, "sheets"), "sheet");
  const parts: string[] = [];
  const book = { strings, patterns, epoch, room: MAX_LENGTH };
  for (const { at } of sheets) {
    if (book.room < 0) break;
    const target = relations.find(({ id }) => id === at.id)?.target ?? "";
    const text = await readSheet(file.elements(target, "sheetData"), book);
    const hidden = at.state && at.state !== "visible" ? " (hidden)" : "";
    parts.push(`[Sheet: ${at.name?.replace(/\s/g, " ")}${hidden}]\n${text || "[Empty.]"}`);
  }
  return { what: `A spreadsheet of ${count(sheets.length, "sheet")}`, parts, isCut: book.room < 0 };
}

async function readSheet(elements: AsyncIterable<Xml>, book: Book): Promise<string> {
  const rows: string[][] = [];
  const notes = new Set<string>();
  for await (const row of elements) {
    if (named(child(row, "cols"), "col").some(({ at }) => isOn(at.hidden))) {
      notes.add("[Columns that are hidden in the sheet are included.]");
    }
    const cells: string[] = [];
    let column = -1;
    for (const cell of named(row, "c")) {
      column = Math.min(columnOf(cell.at.r) ?? column + 1, MAX_COLUMNS);
      const shown = cellText(cell, book, notes).trim();
      if (!shown) continue;
      cells[column] = isOn(row.at.hidden) && cells.length === 0 ? `[hidden row] ${shown}` : shown;
      book.room -= shown.length + " | ".length;
    }
    if (cells.length > 0) rows.push(cells);
    if (book.room < 0) break;
  }
  return [...notes, ...sheetLines(rows)].join("\n");
}

function cellText(cell: Xml, { strings, patterns, epoch }: Book, notes: Set<string>): string {
  const { t: type = "n", s: style = "0" } = cell.at;
  const value = child(cell, "v")?.text;
  const formula = child(cell, "f");
  if (type === "inlineStr") return stringIn(child(cell, "is"));
  if (!value) return formula && type !== "str" ? `[not calculated: =${formula.text}]` : "";
  if (type === "s") return strings[Number(value)] ?? "";
  if (type === "b") return isOn(value) ? "TRUE" : "FALSE";
  const pattern = patterns[Number(style)] ?? "General";
  const number = type === "d" ? serialOf(value) - epoch : Number(value);
  if ((type !== "n" && type !== "d") || !Number.isFinite(number)) return unescaped(value);
  // Excel's own General would turn a long account number into 1.23457E+12.
  if (/^(general|@)$/i.test(pattern)) return String(Number(number.toPrecision(15)));
  const order = DAY_OR_MONTH_FIRST.exec(pattern)?.[0];
  if (order) notes.add(`[Dates are written ${order.replaceAll("\\", "").toLowerCase()}.]`);
  try {
    const isDate = isDateFormat(pattern) && !/\[[hms]+\]/i.test(pattern);
    if (isDate) return format(pattern, number + epoch);
    // A currency's country must not change the decimal mark of some cells and not of others.
    return format(pattern.replace(/(\[\$[^\]-]*)-[^\]]*/g, "$1"), number);
  } catch {
    return value;
  }
}

function serialOf(iso: string): number {
  return dateToSerial((iso.match(/\d+/g) ?? []).slice(0, 6).map(Number)) ?? Number.NaN;
}

function patternsIn(styles: Xml | undefined): string[] {
  const own = named(child(styles, "numFmts"), "numFmt");
  return named(child(styles, "cellXfs"), "xf").map(
    ({ at: { numFmtId = "0" } }) =>
      LOCAL_FORMATS[numFmtId] ??
      own.find(({ at }) => at.numFmtId === numFmtId)?.at.formatCode ??
      // A built-in format names no currency, and a dollar sign would be a guess.
      (getFormatFromId(Number(numFmtId)).replace(/"?\$"?/g, "") || "General"),
  );
}

/** Its runs, without the phonetic guide that Japanese ones carry. */
function stringIn(item: Xml | undefined): string {
  const runs = [item, ...named(item, "r")];
  return unescaped(runs.map((run) => child(run, "t")?.text ?? "").join(""));
}

function unescaped(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, hex) => String.fromCharCode(Number(`0x${hex}`)));
}

function columnOf(reference = ""): number | undefined {
  const letters = [...(/^[A-Z]+/.exec(reference)?.[0] ?? "")];
  const number = letters.reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return number > 0 ? number - 1 : undefined;
}

function isOn(value: string | undefined): boolean {
  return value === "1" || value === "true";
}
