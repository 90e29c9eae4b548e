import { setImmediate } from "node:timers/promises";
import type { Reader, TableShape } from "../sql/driver.js";
import { sql } from "../sql/query.js";
import { Connection } from "./connection.js";

const CHUNK_ROWS = 200;

/** A connection of its own, for reading the whole database at one moment. */
export class SqliteReader extends Connection implements Reader {
  async tables(): Promise<TableShape[]> {
    const tables = await this.all<{ name: string; columns: string }>(sql`
      select s.name, (select json_group_array(name) from pragma_table_xinfo(s.name) where hidden = 0) as columns
      from sqlite_schema s join pragma_table_list l on l.name = s.name and l.schema = 'main'
      where s.type = 'table' and l.type = 'table' and s.name not glob 'sqlite_*' order by s.rowid`);
    return tables.map(({ name, columns }) => ({ name, columns: JSON.parse(columns) }));
  }

  async *scan(text: string): AsyncIterable<unknown[][]> {
    const { statement } = this.prepare(text);
    // A kit's table may hold integers that a number would round.
    statement.setReadBigInts(true);
    let rows: unknown[][] = [];
    for (const row of statement.iterate() as Iterable<unknown[]>) {
      rows.push(
        row.map((value) => (typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value)),
      );
      if (rows.length < CHUNK_ROWS) continue;
      yield rows;
      rows = [];
      await setImmediate();
    }
    if (rows.length > 0) yield rows;
  }
}
