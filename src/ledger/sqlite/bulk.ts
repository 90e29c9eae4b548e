import type { Bulk, BulkWrite, Column } from "../sql/driver.js";
import type { Connection } from "./connection.js";

// Handing a value to SQLite costs more than storing it, so each statement here binds as few as it can.

/** Inserts go in statements of these sizes, largest first, so that a few prepared statements serve any number. */
const CHUNKS = [32, 8];

/** Fewer rows than this are not worth looking over for what they share. */
const MANY = 8;

/** Runs a bulk write, and returns how many rows it changed. */
export function runBulk(connection: Connection, { bulk, rows }: BulkWrite): number {
  if (rows.length < MANY) return runEach(connection, bulk, rows);
  if (bulk.verb === "insert") {
    const inserted = insertInChunks(connection, bulk, rows);
    return inserted + runEach(connection, bulk, rows.slice(inserted));
  }
  const set = bulk.set.filter(({ isKept }) => !isKept || !rows.every(isKept));
  const [key, ...otherKeys] = bulk.where;
  const isOneChange = key && otherKeys.length === 0 && set.every((column) => isShared(rows.map(column.value)));
  if (!isOneChange) return runEach(connection, { ...bulk, set }, rows);

  const text = `${opening({ ...bulk, set })} where ${key.name} in (select value from json_each(?))`;
  const values = set.map(({ value }) => value(rows[0]));
  return Number(connection.prepare(text).statement.run(...values, JSON.stringify(rows.map(key.value))).changes);
}

function runEach(connection: Connection, bulk: Bulk<unknown>, rows: readonly unknown[]): number {
  const ending = bulk.verb === "insert" ? `values (${bulk.set.map(() => "?")})` : `where ${equal(bulk.where, " and ")}`;
  const { statement } = connection.prepare(`${opening(bulk)} ${ending}`);
  const columns = [...bulk.set, ...bulk.where];
  let changed = 0;
  for (const row of rows) changed += Number(statement.run(...columns.map(({ value }) => value(row))).changes);
  return changed;
}

/**
 * Inserts all but the last few rows, and returns how many. The rows of one batch differ in only a few columns, and the
 * others are bound once. (Updates gain nothing from a list of values: SQLite first copies it into a temporary table.)
 */
function insertInChunks(connection: Connection, bulk: Bulk<unknown>, rows: readonly unknown[]): number {
  const columns = bulk.set.map(({ value }) => rows.map(value));
  const differs = columns.map((cells, index) => index === 0 || !isShared(cells));
  const varying = columns.filter((_, index) => differs[index]);
  const shared = columns.filter((_, index) => !differs[index]).map((cells) => cells[0]);
  let count = 0;
  const selected = differs.map((isVarying) => (isVarying ? `column${++count}` : "?"));
  const head = `${opening(bulk)} select ${selected}`;
  const tuple = `(${varying.map(() => "?")})`;

  let next = 0;
  for (const size of CHUNKS) {
    if (next + size > rows.length) continue;
    const { statement } = connection.prepare(`${head} from (values ${Array(size).fill(tuple)})`);
    for (; next + size <= rows.length; next += size) {
      const parameters = [...shared];
      for (let row = next; row < next + size; row++) for (const cells of varying) parameters.push(cells[row]);
      statement.run(...parameters);
    }
  }
  return next;
}

function opening({ verb, table, set }: Bulk<unknown>): string {
  if (verb === "insert") return `insert into ${table} (${set.map(({ name }) => name)})`;
  return verb === "update" ? `update ${table} set ${equal(set, ", ")}` : `delete from ${table}`;
}

function equal(columns: readonly Column<unknown>[], separator: string): string {
  return columns.map(({ name }) => `${name} = ?`).join(separator);
}

function isShared(cells: readonly unknown[]): boolean {
  return cells.every((cell) => cell === cells[0]);
}
