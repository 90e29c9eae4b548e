/** How to read values that could mean two things. */
export interface Conventions {
  /** Whether `01/02/2026` is the first of February (`dmy`) or the second of January (`mdy`). */
  readonly dateOrder?: "dmy" | "mdy" | undefined;
  /** Whether the decimal mark is a point, making `1.234` a little over one, or a comma, making it 1234. */
  readonly decimalMark?: "." | "," | undefined;
}

/** Where to find a field, and what it holds. Give a `label`, a `pattern`, or both. */
export interface FieldRule extends Conventions {
  /** The words before the value, or the name of a form field. Case and accents are ignored. */
  readonly label?: string | readonly string[] | undefined;
  /** Matches the value, or holds it in its first group. With a label, it is tried on what follows the label. */
  readonly pattern?: RegExp | string | undefined;
  /** Default `text`. A date is given as `YYYY-MM-DD`. */
  readonly type?: "text" | "number" | "date" | undefined;
}

/** Rules by the name of their field. */
export type FieldRules = Readonly<Record<string, FieldRule>>;

/** A field's value: null when it was not found or could not be read. */
export type FieldValue = string | number | null;

/** The values that a set of rules gives. */
export type Fields<Rules extends FieldRules = FieldRules> = {
  -readonly [Name in keyof Rules]: ValueOf<"type" extends keyof Rules[Name] ? Rules[Name]["type"] : "text"> | null;
};

type ValueOf<Type> = Type extends "number" ? number : string;

/** A value, or why something that looks like one cannot be taken. Parsers give nothing when they see none. */
export type Parsed<Value> = { readonly value: Value; readonly doubt?: string } | { readonly problem: string };
