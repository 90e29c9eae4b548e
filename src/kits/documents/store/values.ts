import type { Json, JsonObject } from "../../../index.js";
import { storable } from "../text/clean.js";
import type { ValueRow } from "./rows.js";

/** Together these keep an index entry under PostgreSQL's limit of 2,700 bytes. */
const LONGEST_NAME = 200;
const LONGEST_TEXT = 500;
const MOST_VALUES = 1000;

type Scalar = string | number | boolean | null;

/** The scalars in an object, under dotted names: `borrower.city`. The elements of a list share its name. */
export function scalarsOf(object: JsonObject): [name: string, value: Scalar][] {
  const scalars: [string, Scalar][] = [];
  function visit(name: string, value: Json): void {
    if (scalars.length === MOST_VALUES) return;
    if (value === null || typeof value !== "object") scalars.push([comparableName(name), value]);
    else if (Array.isArray(value)) for (const element of value) visit(name, element);
    else for (const [key, inner] of Object.entries(value)) visit(`${name}.${key}`, inner);
  }
  for (const [name, value] of Object.entries(object)) visit(name, value);
  return scalars;
}

/** The rows by which lists find a record's metadata or fields. */
export function valueRows(id: string, kind: ValueRow["kind"], object: JsonObject): ValueRow[] {
  return scalarsOf(object).map(([name, value]) => ({
    document_id: id,
    kind,
    name,
    text: value === null ? null : comparableText(value),
    number: typeof value === "number" ? value : null,
  }));
}

/** A name as it is stored and looked up. */
export function comparableName(name: string): string {
  return storable(name.normalize("NFC").slice(0, LONGEST_NAME));
}

/** A value as it is stored and looked up. `42` and `"42"` are alike, because a query string cannot tell them apart. */
export function comparableText(value: string | number | boolean): string {
  return storable(String(value).normalize("NFC").slice(0, LONGEST_TEXT));
}
