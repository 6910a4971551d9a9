/** A PDF only says where each piece of text is drawn. This finds its lines, headings and tables. */
import { rowLine } from "./rows.ts";

/** As the page is shown, with `y` growing downwards. */
export interface Piece {
  readonly text: string;
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly size: number;
}

interface Cell {
  text: string;
  left: number;
  right: number;
}

interface Line {
  y: number;
  size: number;
  readonly cells: Cell[];
}

/** All in units of the letters' size. */
const WORD_GAP = 0.12;
const CELL_GAP = 0.9;
const SAME_LINE = 0.6;
const NEW_PARAGRAPH = 1.9;
const HEADING = 1.15;
const TALLEST_CELL = 7;
/** In points. On a page of little but small print, ordinary type is no heading. */
const ORDINARY_SIZE = 11;
/** A list's marker stands as far from its words as a cell does. */
const MARKER = /^([•◦▪●■–*\p{Co}-]|\(?(\d{1,2}(\.\d{1,2})*|[a-z]|[ivx]+)[.)])$/u;

export function pageLines(pieces: readonly Piece[]): string {
  const lines = linesOf(pieces);
  const usual = Math.max(usualSize(pieces), ORDINARY_SIZE);
  let columns: readonly Cell[] | undefined;
  const written = lines.map(({ y, size, cells }, index) => {
    if (cells.length > 1) {
      columns ??= widestFrom(lines, index);
      return rowLine(underColumns(cells, columns));
    }
    const text = cells[0]?.text ?? "";
    const isApart = y - (lines[index - 1]?.y ?? y) > NEW_PARAGRAPH * size;
    const over = columns?.filter((it) => left(cells) < it.right && right(cells) > it.left) ?? [];
    // A total stands alone under its column.
    if (columns && over.length === 1 && over[0] !== columns[0] && size < usual * HEADING) {
      return rowLine(underColumns(cells, columns));
    }
    if (isApart) columns = undefined;
    return `${isApart ? "\n" : ""}${size >= usual * HEADING ? "# " : ""}${text}`;
  });
  return written.join("\n");
}

/** In the order of drawing, which keeps a page's columns of prose apart. */
function linesOf(pieces: readonly Piece[]): Line[] {
  const lines: Line[] = [];
  for (const { text, x, y, width, size } of pieces) {
    returnToRow(lines, x, y, size);
    let line = lines.at(-1);
    if (!line || Math.abs(y - line.y) > SAME_LINE * Math.max(size, line.size)) {
      line = { y, size, cells: [] };
      lines.push(line);
    }
    const last = line.cells.at(-1);
    // Either way round, since Hebrew and Arabic run leftwards.
    const gap = last ? Math.max(x - last.right, last.left - x - width) / size : 0;
    const isItem = last && line.cells.length === 1 && MARKER.test(last.text);
    if (last && (gap < CELL_GAP || isItem)) {
      const isRaised = size < line.size * 0.85 && y < line.y - 1 && /^\d/.test(text);
      if (isItem) last.text = last.text.replace(/^[^\w(]$/u, "-");
      last.text += (isRaised ? "^" : gap > WORD_GAP ? " " : "") + text;
      last.left = Math.min(last.left, x);
      last.right = Math.max(last.right, x + width);
    } else {
      line.cells.push({ text, left: x, right: x + width });
    }
    if (text.length > 1) line.size = Math.max(line.size, size);
  }
  return lines;
}

/** A step up and to the right begins a row's next cell, so the lines just before were one cell's. */
function returnToRow(lines: Line[], x: number, y: number, size: number): void {
  const rise = ((lines.at(-1)?.y ?? y) - y) / size;
  if (rise <= SAME_LINE || rise > TALLEST_CELL || x < right(lines.at(-1)?.cells)) return;
  const row = lines.slice(-TALLEST_CELL).findLast(({ cells }) => cells.length > 1);
  for (;;) {
    const line = lines.at(-1) as Line;
    const above = lines.at(-2)?.cells ?? [];
    const cell = above.at(-1);
    const isUnder = cell && left(line.cells) < cell.right && right(line.cells) > cell.left;
    const isInRow = line.y > y + SAME_LINE * size || left(line.cells) > (row?.cells[0]?.right ?? x);
    if (line.cells.length > 1 || !isUnder || !isInRow || cell.right > x) {
      line.y = y;
      return;
    }
    cell.text += ` ${lines.pop()?.cells[0]?.text}`;
    cell.right = Math.max(cell.right, right(line.cells));
  }
}

const left = (cells: readonly Cell[]) => cells[0]?.left ?? 0;
const right = (cells: readonly Cell[] = []) => cells.at(-1)?.right ?? 0;

function usualSize(pieces: readonly Piece[]): number {
  let rest = pieces.reduce((sum, { text }) => sum + text.length, 0) / 2;
  for (const { text, size } of pieces.toSorted((a, b) => a.size - b.size)) {
    rest -= text.length;
    if (rest <= 0) return size;
  }
  return 0;
}

/** The fullest row of the table that begins at this line. A cell's second line doesn't end it. */
function widestFrom(lines: readonly Line[], start: number): readonly Cell[] {
  let widest: readonly Cell[] = [];
  for (let index = start; index < lines.length; index++) {
    const { y, size, cells } = lines[index] as Line;
    if (cells.length === 1 && y - (lines[index - 1]?.y ?? y) > NEW_PARAGRAPH * size) break;
    if (cells.length > widest.length) widest = cells;
  }
  return widest;
}

/** An empty cell draws nothing, and without it a credit would slide into the column of debits. */
function underColumns(cells: readonly Cell[], columns: readonly Cell[]): string[] {
  const texts = cells.map(({ text }) => text);
  if (cells.length === columns.length) return texts;
  const places = cells.map(({ left, right }) => {
    const overlaps = columns.map((it) => Math.min(right, it.right) - Math.max(left, it.left));
    return overlaps.indexOf(Math.max(...overlaps));
  });
  if (new Set(places).size < places.length) return texts;
  return columns.map((_, place) => texts[places.indexOf(place)] ?? "");
}
