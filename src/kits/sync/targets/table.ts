/** What a column holds, as far as converting a value for it goes. */
export type ColumnType =
  | { kind: "integer"; min: bigint; max: bigint }
  /** `isBinary` marks SQLite's, which keeps a fraction as a double. */
  | { kind: "decimal"; precision?: number; scale?: number; isUnsigned?: boolean; isBinary?: boolean }
  | { kind: "float"; isSingle?: boolean }
  | { kind: "boolean" }
  | { kind: "text"; maxLength?: number; maxBytes?: number; isPadded?: boolean; refuses?: RegExp }
  | { kind: "enum"; labels: readonly string[] }
  | { kind: "date" }
  /** `fraction` is how many digits of a second it keeps. An instant has a zone; a datetime is a wall time. */
  | { kind: "time" | "datetime" | "instant"; fraction: number }
  | { kind: "json" }
  | { kind: "uuid" }
  | { kind: "binary"; maxBytes?: number }
  | { kind: "array"; of: ColumnType }
  /** SQLite's column without a type, which keeps whatever it is given. */
  | { kind: "any" }
  /** The server reads the value's text, and is the judge of it. */
  | { kind: "other" };

/** A column, as the database's catalogue describes it. */
export interface Column {
  name: string;
  type: ColumnType;
  /** The type in the database's own words, such as `varchar(20)`. */
  declared: string;
  isNullable: boolean;
  hasDefault: boolean;
  /** The database computes it, and it cannot be written. */
  isGenerated: boolean;
  /** The database numbers new rows in it. */
  isIdentity: boolean;
  /** Set where text that differs can count as equal. */
  looseCollation?: string;
  /** PostgreSQL: the type to cast a parameter to. MySQL: the character set and collation. */
  cast?: string;
}

/** A unique index. */
export interface UniqueKey {
  name: string;
  columns: Column[];
  isPrimary: boolean;
}

/** A table, as the database's catalogue describes it. */
export interface Table {
  name: string;
  /** The name for SQL, quoted and with its schema. */
  quoted: string;
  columns: Column[];
  /** The unique indexes that rows can be matched on: whole columns, of all rows. */
  keys: UniqueKey[];
  /** Whether the database's own upsert is safe: the table has one unique index, and the database can use it so. */
  canUpsert: boolean;
  canRollBack: boolean;
}

/** The type of a whole number of so many bits. */
export function integerType(bits: number, isUnsigned = false): ColumnType {
  const span = 2n ** BigInt(bits);
  return isUnsigned
    ? { kind: "integer", min: 0n, max: span - 1n }
    : { kind: "integer", min: -span / 2n, max: span / 2n - 1n };
}
