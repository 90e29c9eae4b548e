import { configError, shown } from "./millrace-error.js";

/** A length of time: milliseconds, or text such as `"500ms"`, `"2s"`, `"10m"`, `"1h30m"` or `"30d"`. */
export type Duration = number | string;

const UNITS = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const PART = /(\d+(?:\.\d+)?)\s*(ms|[smhdw])\s*/g;
const LONGEST = 1000 * 365 * UNITS.d;

/** The duration in whole milliseconds, or nothing if `value` is not a duration. */
export function parseDuration(value: unknown): number | undefined {
  let total = typeof value === "number" ? value : Number.NaN;
  if (typeof value === "string" && value.trim() !== "" && value.replace(PART, "").trim() === "") {
    total = 0;
    for (const [, amount, unit] of value.matchAll(PART)) total += Number(amount) * UNITS[unit as keyof typeof UNITS];
  }
  return total >= 0 && total <= LONGEST ? Math.round(total) : undefined;
}

/** The duration in milliseconds. A wrong one is reported as a mistake at `place`. */
export function toMilliseconds(value: unknown, place: string): number {
  const milliseconds = parseDuration(value);
  if (milliseconds !== undefined) return milliseconds;
  throw configError(place, `${shown(value)} is not a duration. Write milliseconds, or text like "30s", "5m" or "3d".`);
}

/** Like `toMilliseconds`, for settings where zero makes no sense. */
export function toPositiveMilliseconds(value: unknown, place: string): number {
  const milliseconds = toMilliseconds(value, place);
  if (milliseconds === 0) throw configError(place, "must be longer than zero.");
  return milliseconds;
}

/** The duration in the largest unit that states it exactly. */
export function formatDuration(milliseconds: number): string {
  const units = ["d", "h", "m", "s"] as const;
  const unit = units.find((name) => milliseconds > 0 && milliseconds % UNITS[name] === 0) ?? "ms";
  return `${milliseconds / UNITS[unit]}${unit}`;
}
