/** The value that a share `q` of the values do not exceed. */
export function quantile(values, q) {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(q * values.length) - 1)];
}

/** Prints rows of `{ heading: value }` as a Markdown table. */
export function printTable(rows) {
  if (rows.length === 0) return;
  const headings = Object.keys(rows[0]);
  const lines = [headings, headings.map(() => "---"), ...rows.map(Object.values)];
  console.log(lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
}
