/** A table's rows as lines, written alike whatever they were read from. */

/** One line, however many the cell has. */
export function rowLine(cells: readonly string[]): string {
  const written = cells.map((cell) =>
    cell
      .trim()
      .replace(/\s+/g, (space) => (space.includes("\n") ? " ⏎ " : " "))
      .replaceAll("|", "\\|"),
  );
  return `| ${written.join(" | ")} |`;
}

/** Empty rows and columns go. A title above the header is not a row of the table. */
export function sheetLines(all: readonly (readonly (string | undefined)[])[]): string[] {
  const isFilled = (cell?: string) => Boolean(cell?.trim());
  const rows = all.filter((row) => row.some(isFilled));
  const filled = new Set<number>();
  for (const row of rows) row.forEach((cell, at) => void (isFilled(cell) && filled.add(at)));
  const columns = [...filled].sort((a, b) => a - b);
  const header = rows.findIndex((row) => row.filter(isFilled).length > 1);
  // Short rows are padded, but one stray cell far to the right must not widen a million.
  const least = Math.min(columns.length, 50);
  return rows.map((row, index) => {
    if (index < header) return row.find(isFilled)?.trim() ?? "";
    const width = Math.max(least, columns.findLastIndex((at) => at < row.length) + 1);
    return rowLine(columns.slice(0, width).map((at) => row[at] ?? ""));
  });
}
