import type { Bulk, Column } from "./driver.js";

/** A text column of a bulk statement. */
export const text = <Row>(name: string, value: Column<Row>["value"]): Column<Row> => ({ name, type: "text", value });

/** A 32-bit column of a bulk statement. */
export const small = <Row>(name: string, value: Column<Row>["value"]): Column<Row> => ({
  name,
  type: "integer",
  value,
});

/** A 64-bit column of a bulk statement. */
export const big = <Row>(name: string, value: Column<Row>["value"]): Column<Row> => ({ name, type: "bigint", value });

/** A bulk insert. */
export const insert = <Row>(table: string, set: Column<Row>[]): Bulk<Row> => ({
  verb: "insert",
  table,
  set,
  where: [],
});
