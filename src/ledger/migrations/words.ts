import type { Dialect } from "../sql/query.js";

/** The words of a migration that differ by dialect. */
export interface Words {
  /** Text that is compared and sorted by its bytes. */
  id: string;
  int: string;
  big: string;
  /** Ends a table that is stored in the order of its primary key. */
  keyed: string;
  /** Ends any other table. */
  plain: string;
}

/** Each dialect's words. */
export const WORDS: Record<Dialect, Words> = {
  sqlite: { id: "text", int: "integer", big: "integer", keyed: "strict, without rowid", plain: "strict" },
  postgres: { id: 'text collate "C"', int: "integer", big: "bigint", keyed: "", plain: "" },
};
