import type { Bulk, BulkWrite } from "../sql/driver.js";
import type { Connection } from "./connection.js";

/** Inserts go in statements of these sizes, largest first, so that a few prepared statements serve any number. */
const CHUNKS = [32, 8];

const rowStatements = new WeakMap<object, string>();

/** Runs a bulk write, and returns how many rows it changed. */
export function runBulk(connection: Connection, write: BulkWrite): number {
  const { bulk, rows } = write;
  const inserted = bulk.verb === "insert" ? insertInChunks(connection, write) : 0;
  const { statement } = connection.prepare(rowStatement(bulk));
  const columns = [...bulk.set, ...bulk.where];
  let changed = inserted;
  for (const row of rows.slice(inserted)) {
    changed += Number(statement.run(...columns.map(({ value }) => value(row))).changes);
  }
  return changed;
}

/**
 * Inserts all but the last few rows, and returns how many. Handing a value to SQLite costs more than storing it, and
 * the rows of one batch differ in only a few columns, so a column that they all share is bound once. (Updates gain
 * nothing from this: SQLite first copies their rows into a temporary table.)
 */
function insertInChunks(connection: Connection, { bulk, rows }: BulkWrite): number {
  if (rows.length < Math.min(...CHUNKS)) return 0;
  const columns = bulk.set.map(({ value }) => rows.map(value));
  const differs = columns.map((cells, index) => index === 0 || cells.some((cell) => cell !== cells[0]));
  const varying = columns.filter((_, index) => differs[index]);
  const shared = columns.filter((_, index) => !differs[index]).map((cells) => cells[0]);
  let count = 0;
  const selected = differs.map((isVarying) => (isVarying ? `column${++count}` : "?"));
  const head = `insert into ${bulk.table} (${bulk.set.map(({ name }) => name)}) select ${selected}`;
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

function rowStatement(bulk: Bulk<unknown>): string {
  let text = rowStatements.get(bulk);
  if (text === undefined) {
    const set = bulk.set.map(({ name }) => name);
    const where = bulk.where.map(({ name }) => `${name} = ?`).join(" and ");
    text = {
      insert: `insert into ${bulk.table} (${set}) values (${set.map(() => "?")})`,
      update: `update ${bulk.table} set ${set.map((name) => `${name} = ?`)} where ${where}`,
      delete: `delete from ${bulk.table} where ${where}`,
    }[bulk.verb];
    rowStatements.set(bulk, text);
  }
  return text;
}
