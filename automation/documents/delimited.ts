/** CSV and its relatives. Values stay as they are written, so no date or number is guessed at. */
import { parse } from "csv-parse/sync";
import { MAX_LENGTH, type Parsed } from "./parsed.ts";
import { sheetLines } from "./rows.ts";

/** In a tie the first wins: beside semicolons, commas are decimal. */
const SEPARATORS = ["\t", ";", "|", ","];
/** Excel's way to name the separator, on a line of its own. */
const DECLARED = /^"?sep=(.)"?[^\n\w]*\n/i;
const AMOUNT = /^[-+−\p{Sc}\s]{0,4}\d[\d.'\s]*,\d+[^\d,]{0,5}$/u;
const SAMPLE_ROWS = 50;
/** Even the shortest would not all be kept. */
const MAX_ROWS = MAX_LENGTH / 10;

/** Nothing, unless it is a table. One that isn't named as such has to be plainly one. */
export function separatorOf(sample: string, isNamed: boolean): string | undefined {
  const declared = DECLARED.exec(sample)?.[1];
  if (declared) return declared;
  const lines = sample.replace(/"[^"]*"/g, "x").split("\n", SAMPLE_ROWS);
  const rows = lines.filter((line) => line.trim());
  const scored = SEPARATORS.map((separator) => {
    const widths = rows.map((row) => row.split(separator).length).filter((width) => width > 1);
    const alike = Math.max(0, ...widths.map((width) => widths.filter((it) => it === width).length));
    return { separator, alike };
  });
  const best = scored.reduce((first, next) => (next.alike > first.alike ? next : first));
  // Under a heading of one cell, the comma in an amount is decimal.
  const isOneColumn = rows.every((row, at) => !row.includes(",") || (at > 0 && AMOUNT.test(row)));
  if (best.separator === "," && isOneColumn) return undefined;
  if (isNamed) return best.alike > 0 ? best.separator : undefined;
  // Prose, code, JSON and Markdown have their separators too, but before a space or at a line's edge.
  const isOther = /[,;|] |^[\s|]|[{[<]/m.test(rows.slice(1).join("\n"));
  const isStatements = rows.every((row) => row.indexOf(best.separator) === row.length - 1);
  const isPlain = best.alike >= Math.max(3, rows.length * 0.7) && !isOther && !isStatements;
  return isPlain ? best.separator : undefined;
}

export function readDelimited(text: string, delimiter: string): Parsed {
  try {
    const rows = parse(text.replace(DECLARED, ""), {
      delimiter,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      to: MAX_ROWS,
    });
    return {
      what: "A table",
      parts: [sheetLines(rows).join("\n")],
      isCut: rows.length === MAX_ROWS,
    };
  } catch {
    // As it stands, it can still be read. Split into cells, rows would be swallowed or shifted.
    return { what: "A table whose quotation marks don't pair up, shown as saved", parts: [text] };
  }
}
