import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import mysql from "mysql2/promise";
import pg from "pg";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { startMariadb, startMysql } from "./mysql.mjs";
import { startPostgres } from "./postgres.mjs";
import { provide, SERVERS } from "./programs.mjs";
import { serverFolder } from "./server.mjs";

const FAST = ["innodb-flush-log-at-trx-commit=0"];
const STARTERS = {
  postgres: () => startPostgres(["fsync=off"]),
  mariadb: () => startMariadb(FAST),
  mysql: () => startMysql(FAST),
};

/**
 * The databases that a test file loads into: `describe.each(useTargets())("… on $name", (target) => …)`. Their servers
 * run for that file alone. `MILLRACE_TEST_TARGETS` narrows them.
 *
 * `target.database()` gives a new, empty one: its `url`, and `query(sql, parameters)` through the bare driver.
 */
export function useTargets(names = ["sqlite", "postgres", "mariadb", "mysql"]) {
  const wanted = names.filter((name) => process.env.MILLRACE_TEST_TARGETS?.split(",").includes(name) ?? true);
  const missing = provide(wanted.filter((name) => name in STARTERS));
  for (const name of missing) {
    const advice = `The tests on ${name} need ${SERVERS[name].package}.`;
    if (process.env.MILLRACE_TEST_REQUIRE_SERVERS) throw new Error(advice);
    console.error(`Skipping: ${advice}`);
  }

  const present = wanted.filter((name) => !missing.includes(name));
  const servers = {};
  const start = async (name) => Object.assign(servers, { [name]: await STARTERS[name]() });
  beforeAll(() => Promise.all(present.filter((name) => name in STARTERS).map(start)), 180_000);
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.destroy())));

  return present.map((name) => ({
    name,
    dialect: name === "mariadb" ? "mysql" : name,
    server: () => servers[name],
    database: () => (name === "sqlite" ? sqliteDatabase() : serverDatabase(servers[name].url)),
  }));
}

async function sqliteDatabase() {
  const folder = serverFolder("sqlite");
  const file = path.join(folder, "target.db");
  writeFileSync(file, "");
  const db = new DatabaseSync(file, { timeout: 5000 });
  onTestFinished(() => {
    db.close();
    rmSync(folder, { recursive: true, force: true });
  });
  async function query(sql, parameters = []) {
    const rows = db.prepare(sql).all(...parameters);
    return rows.map((row) => ({ ...row }));
  }
  return { url: `sqlite:${file}`, query };
}

async function serverDatabase(serverUrl) {
  const name = `target_${randomBytes(6).toString("hex")}`;
  const admin = await connect(serverUrl);
  await admin.query(`create database ${name}`).finally(admin.close);
  const url = new URL(`/${name}`, serverUrl).href;
  const { query, close } = await connect(url);
  onTestFinished(close);
  return { url, query };
}

async function connect(url) {
  if (url.startsWith("mysql")) {
    const client = await mysql.createConnection({ uri: url, dateStrings: true, supportBigNumbers: true });
    client.on("error", () => {});
    return { query: async (...words) => (await client.query(...words))[0], close: () => client.destroy() };
  }
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  async function query(sql, parameters) {
    let count = 0;
    return (await client.query(parameters ? sql.replaceAll("?", () => `$${++count}`) : sql, parameters)).rows;
  }
  return { query, close: () => client.end() };
}
