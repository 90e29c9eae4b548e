import mysql from "mysql2/promise";
import pg from "pg";
import { COLUMNS } from "./records.mjs";

const ROWS_AT_ONCE = 1000;
const NAMES = Object.keys(COLUMNS);
const DEFINITION = `${NAMES.map((name) => `${name} ${COLUMNS[name]}`)}, primary key (id)`;

/** MariaDB through its bare driver. */
export async function mariadbPeer(url) {
  const client = await mysql.createConnection({ uri: url, charset: "utf8mb4" });
  const update = `on duplicate key update ${NAMES.slice(1).map((name) => `${name} = values(${name})`)}`;
  await client.query(`create table places (${DEFINITION})`);
  await client.query(`create procedure save_place (${NAMES.map((name) => `p_${name} ${COLUMNS[name]}`)})
    insert into places values (${NAMES.map((name) => `p_${name}`)}) ${update}`);
  return {
    empty: () => client.query("truncate table places"),
    count: async () => (await client.query("select count(*) as n from places"))[0][0].n,
    upsert: (rows) => inParts(rows, (part) => client.query(`insert into places values ? ${update}`, [part])),
    async callForEach(rows) {
      for (const row of rows) await client.query("call save_place(?)", [row]);
    },
    close: () => client.end(),
  };
}

/** PostgreSQL through its bare driver. */
export async function postgresPeer(url) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`create table places (${DEFINITION.replace("datetime", "timestamp")})`);
  const update = `on conflict (id) do update set ${NAMES.slice(1).map((name) => `${name} = excluded.${name}`)}`;
  const tuple = (_, row) => `(${NAMES.map((_, column) => `$${row * NAMES.length + column + 1}`)})`;
  return {
    empty: () => client.query("truncate table places"),
    count: async () => Number((await client.query("select count(*) as n from places")).rows[0].n),
    upsert: (rows) =>
      inParts(rows, (part) => client.query(`insert into places values ${part.map(tuple)} ${update}`, part.flat())),
    close: () => client.end(),
  };
}

async function inParts(rows, send) {
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) await send(rows.slice(start, start + ROWS_AT_ONCE));
}
