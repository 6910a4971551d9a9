/** Padded as the formatter would pad it, so that it can be pasted into the manual. */
export function table(figures, kind = "Benchmark") {
  const withFloor = figures.some(({ floor }) => floor !== undefined);
  const headings = [kind, "Measure", "Result", "Target", "Met", ...(withFloor ? ["Floor"] : [])];
  const rows = [headings, ...figures.map((figure) => cells(figure).slice(0, headings.length))];
  const widths = headings.map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  return [headings, rule, ...rows.slice(1)].map(line).join("\n");
}

function cells({ name, measure, value, unit = "", atMost, atLeast, floor }) {
  const amount = (number) =>
    `${number.toLocaleString("en-US", { maximumFractionDigits: number < 100 ? 1 : 0 })} ${unit}`.trim();
  const judged = (sign, target, met) => [`${sign} ${amount(target)}`, met ? "yes" : "no"];
  const verdict =
    (atMost !== undefined && judged("≤", atMost, value <= atMost)) ||
    (atLeast !== undefined && judged("≥", atLeast, value >= atLeast));
  const least = floor === undefined ? "" : amount(floor);
  return [`\`${name}\``, measure, amount(value), ...(verdict || ["", ""]), least];
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
