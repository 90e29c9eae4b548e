import { invalid } from "./filter.js";

/** The size of a page of results. */
export function pageSize(limit = 50): number {
  if (Number.isInteger(limit) && limit >= 1 && limit <= 1000) return limit;
  throw invalid(`limit must be a whole number from 1 to 1,000, not ${limit}.`);
}

/** Makes a place in a list opaque. */
export function toCursor(place: string): string {
  return Buffer.from(place).toString("base64url");
}

/** The parts of the place that a cursor stands for. */
export function fromCursor(cursor: string, shape: RegExp): string[] {
  const parts = shape.exec(Buffer.from(cursor, "base64url").toString());
  if (parts) return parts.slice(1);
  throw invalid("The cursor is not valid here. Pass the nextCursor of the page before, with the same query.");
}
