import type { Neighbours } from "./neighbours.js";

/** A label's surroundings: its line before and after it, and the next line. Tabs stand between cells. */
export interface Surroundings {
  readonly before: string;
  readonly after: string;
  readonly below: string;
}

/** The cell under a label, if the label heads a column and does not introduce the cell beside it. */
export function cellBelow({ before, after, below }: Surroundings, neighbours: Neighbours): string | undefined {
  const column = before.split("\t").length - 1;
  const [restOfCell = "", ...following] = after.split("\t");
  const cells = below.split("\t");
  const isAligned = cells.length > 1 && cells.length === column + 1 + following.length;
  const fillsCell = /(?:^|\t|\/ ?)$/.test(before) && /^ *(?:\([^()]*\)|\/.*)?$/.test(restOfCell);
  if (!isAligned || !fillsCell) return undefined;

  const [beside] = following;
  if (beside === undefined || neighbours.areLabels(beside)) return cells[column];
  // Rows are not pairs of label and value if a cell is left over, or if a number has a label's place.
  const arePairs =
    cells.length % 2 === 0 && !cells.some((cell, index) => index % 2 === 0 && /^\d[^\p{L}]*$/u.test(cell));
  const holdsValues = /[\d:]/.test(before + after);
  return arePairs || holdsValues || !/\d/.test(below) ? undefined : cells[column];
}
