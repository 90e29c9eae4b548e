import { rounded } from "./segment.js";

/** The source of a pattern for a time: `01:02:03.400`, `0:0:13.54`, `00:01:02,500`, `12:05`. It captures nothing. */
export const TIME = String.raw`\d{1,4}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,9})?`;

/** The seconds that a `TIME` stands for. Two fields are minutes and seconds. */
export function secondsOf(time: string): number {
  const fields = time.replace(",", ".").split(":").map(Number);
  return rounded(fields.reduce((sum, field) => sum * 60 + field, 0));
}

/** Seconds as `01:02:03.400`. */
export function timestamp(seconds: number): string {
  const milliseconds = Math.round(seconds * 1000);
  const hours = String(Math.floor(milliseconds / 3_600_000)).padStart(2, "0");
  return `${hours}:${new Date(milliseconds).toISOString().slice(14, 23)}`;
}

/** Seconds as `01:02:03`. */
export function clockTime(seconds: number): string {
  return timestamp(Math.floor(seconds)).slice(0, -4);
}
