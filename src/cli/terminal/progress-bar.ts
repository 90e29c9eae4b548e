import type { Run } from "../../engine/run.js";
import { standing } from "./run-text.js";
import { fit } from "./table.js";
import { oneLine } from "./text.js";

const BAR_CELLS = 20;

/** How far a set of runs has come. */
export interface Tally {
  total: number;
  ended: number;
  failed: number;
  /** Some of the unfinished runs, oldest first. */
  current: readonly Run[];
}

/** The progress bar, with the standing of one run, in at most `width` cells. */
export function progressBar({ total, ended, failed, current }: Tally, width: number): string {
  const done = current.reduce((sum, run) => sum + fractionOf(run), ended);
  const count = `${ended}/${total}${failed > 0 ? ` (${failed} failed)` : ""}`;
  const shown = current.find(({ status }) => status === "running") ?? current[0];
  const parts = [barOf(done / total), count, shown && standing(shown), shown?.file?.name];
  return fit(oneLine(parts.filter(Boolean).join("  ")), width);
}

/** The bar alone, filled to this fraction. */
export function barOf(fraction: number): string {
  const filled = Math.min(BAR_CELLS, Math.floor(fraction * BAR_CELLS));
  return "█".repeat(filled) + "░".repeat(BAR_CELLS - filled);
}

function fractionOf({ steps }: Run): number {
  const parts = steps.map(({ status, items, progress }) => {
    if (status === "succeeded" || status === "skipped") return 1;
    const { done = 0, total = 0 } = items ?? progress ?? {};
    return total > 0 ? Math.max(0, Math.min(1, done / total)) : 0;
  });
  return parts.reduce((sum, part) => sum + part, 0) / steps.length;
}
