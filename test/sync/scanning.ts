import { expect } from "vitest";
import { pipeline, Rejection } from "../../src/index.js";
import { scheduleTable } from "../../src/kits/sync/index.js";
import { tempFolder } from "../support/folders.js";
import { timed } from "../support/runs.js";
import { startApp } from "../support/setups.js";

export const tableWith = (type) => `create table job_schedule (
  id int primary key, cron_expression varchar(50), sequence_name varchar(50), status char(1), last_run ${type} null)`;
export const NOW = Date.parse("2031-05-04T03:02:00Z");
export const YEARLY = "0 0 0 1 1 ?";

export const quick = pipeline("quick").step("work", () => {});
export const held = pipeline("held").waitFor("go");
export const failing = pipeline("failing").step("work", () => {
  throw new Rejection("no", "No");
});

/** Starts apps that scan these rows, at 10:02 on 4 May 2031 in Vietnam. */
export async function scanning(db, rows, { options, site = { dataDir: tempFolder() }, config, count = 1 } = {}) {
  for (const row of rows) await db.query("insert into job_schedule values (?, ?, ?, ?, ?)", row);
  const { clock, lease } = timed();
  clock.advance(NOW - clock.now());
  const start = () => {
    const triggers = [scheduleTable({ database: db.url, timezone: "Asia/Ho_Chi_Minh", every: 30, ...options })];
    return startApp(site, { pipelines: [quick, held, failing], triggers, clock, lease, ...config });
  };
  const apps = await Promise.all(Array.from({ length: count }, start));
  return {
    app: apps[0],
    clock,
    start,
    runs: async (app = apps[0]) =>
      (await app.list()).items.filter((run) => run.lock || options?.lock === false).reverse(),
  };
}

export const lastRuns = async (db, select = "last_run") =>
  (await db.query(`select ${select} as ran from job_schedule order by id`)).map(({ ran }) => ran && String(ran));

/** Returns once a scan has begun and ended after this call, which a row of its own shows. */
export async function scanned(db) {
  await db.query(`insert into job_schedule values (99, '${YEARLY}', 'quick', '1', null)`);
  await expect.poll(async () => (await lastRuns(db)).at(-1)).not.toBeNull();
  await db.query("delete from job_schedule where id = 99");
}
