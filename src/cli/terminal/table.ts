import { createRequire } from "node:module";
import { oneLine } from "./text.js";

const GAP = "  ";
const WIDEST_COLUMN = 60;
const NARROWEST_LAST_COLUMN = 40;

const require = createRequire(import.meta.url);

/** How many cells of a terminal the text takes. */
export function widthOf(text: string): number {
  // Unicode's tables take longer to load than the rest of the command line, and plain ASCII needs none.
  if (/^[ -~]*$/.test(text)) return text.length;
  return (require("string-width") as typeof import("string-width")).default(text);
}

/** The text, cut to `width` cells with an ellipsis. */
export function fit(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = "";
  let used = 1;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    used += widthOf(segment);
    if (used > width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Rows as aligned columns. Cells are cleared of control characters, and none is cut. */
export function columns(rows: readonly (readonly string[])[]): string {
  return layOut(clean(rows)).join("\n");
}

/** Rows under headings. On a terminal, long cells are cut to keep each row on its line; in a pipe they are whole. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const cells = clean([headings.map((heading) => heading.toUpperCase()), ...rows]);
  const { isTTY, columns: screen } = process.stdout;
  if (!isTTY || !screen) return layOut(cells).join("\n");
  const last = headings.length - 1;
  const leading = cells.map((row) => row.slice(0, last).map((cell) => fit(cell, WIDEST_COLUMN)));
  const taken = widthsOf(leading).reduce((sum, width) => sum + width + GAP.length, 0);
  const room = Math.max(screen - taken, NARROWEST_LAST_COLUMN);
  return layOut(leading.map((row, index) => [...row, fit(cells[index]?.[last] ?? "", room)])).join("\n");
}

function clean(rows: readonly (readonly string[])[]): string[][] {
  return rows.map((row) => row.map((cell) => oneLine(String(cell ?? ""))));
}

function widthsOf(rows: string[][]): number[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, widthOf(cell));
  }
  return widths;
}

function layOut(rows: string[][]): string[] {
  const widths = widthsOf(rows.map((row) => row.slice(0, -1)));
  const pad = (cell: string, index: number) => cell + " ".repeat(Math.max(0, (widths[index] ?? 0) - widthOf(cell)));
  return rows.map((row) => row.map(pad).join(GAP).trimEnd());
}
