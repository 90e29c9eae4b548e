import { closest, distance } from "fastest-levenshtein";
import { configError, shown } from "./millrace-error.js";

const LONGEST_NAME_BYTES = 80;

/** A sentence that helps with a wrong name: the nearest right one, or else all of them. */
export function suggest(wrong: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none.";
  const typed = wrong.slice(0, 100);
  const nearest = closest(typed, known);
  const isNear = distance(typed.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, nearest.length / 3);
  return isNear ? `Did you mean "${nearest}"?` : `Choose from: ${known.join(", ")}.`;
}

/** Refuses anything but an object whose keys are all `known`. */
export function checkOptions(options: unknown, known: readonly string[], place: string): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw configError(place, `expected an object like { ${known.slice(0, 3).join(", ")} }, not ${shown(options)}.`);
  }
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw configError(place, `unknown option ${shown(unknown)}. ${suggest(unknown, known)}`);
}

/** The value, which must be a whole number of 1 or more. */
export function checkCount(value: unknown, place: string): number {
  if (typeof value === "number" && Number.isSafeInteger(value) && value >= 1) return value;
  throw configError(place, `expected a whole number of 1 or more, not ${shown(value)}.`);
}

/** The value, which must be one of `choices`. */
export function checkChoice<const T extends string | boolean>(value: unknown, choices: readonly T[], place: string): T {
  if (choices.includes(value as T)) return value as T;
  throw configError(place, `expected ${choices.map(shown).join(" or ")}, not ${shown(value)}.`);
}

/** Refuses anything but a function. */
export function checkFunction(value: unknown, place: string): void {
  if (typeof value !== "function") throw configError(place, `expected a function, not ${shown(value)}.`);
}

/** The name of a pipeline, step or quota. Names go into URLs, flags and tickets, so they are short and plain. */
export function checkName(value: unknown, place: string): string {
  const isPlain =
    typeof value === "string" && /^[\p{L}\p{N}_](?:[\p{L}\p{M}\p{N}_: -]*[\p{L}\p{M}\p{N}_])?$/u.test(value);
  if (isPlain && Buffer.byteLength(value) <= LONGEST_NAME_BYTES) return value;
  throw configError(
    place,
    `${shown(value)} is not a usable name. Use letters, digits, "-" and "_", up to ${LONGEST_NAME_BYTES} bytes.`,
  );
}
