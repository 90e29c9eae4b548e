import { expect, test } from "vitest";
import { alertChannel, syncRig, UNITS, units } from "../rig.js";
import { lastRuns, NOW, scanning, tableWith, YEARLY } from "../scanning.js";

const COLUMNS = {
  sqlite: [["datetime", /^2031-05-04 10:02:\d\d$/]],
  mysql: [
    ["datetime", /^2031-05-04 10:02:\d\d$/],
    ["timestamp", /^19356301[2-7]\d/, "unix_timestamp(last_run)"],
    ["bigint", /^19356301[2-7]\d{4}$/],
    ["int", /^19356301[2-7]\d$/],
  ],
  postgres: [
    ["timestamp", /^2031-05-04 10:02:\d\d$/, "last_run::text"],
    ["timestamptz", /^19356301[2-7]\d/, "extract(epoch from last_run)"],
  ],
};

export function siteTableTests(target) {
  test.each(COLUMNS[target.dialect])("last_run is written and read as %s", async (type, written, select) => {
    const db = await target.database();
    await db.query(tableWith(type));
    const { runs } = await scanning(db, [[1, "0 30 10 * * ?", "quick", "1", null]]);
    await expect.poll(() => lastRuns(db, select)).toEqual([expect.stringMatching(written)]);
    expect(await runs()).toHaveLength(1);

    // An app with another ledger knows only what the column says.
    const fresh = await scanning(db, []);
    await db.query("update job_schedule set sequence_name = 'held'");
    fresh.clock.advance(29 * 60_000);
    await expect.poll(fresh.runs).toHaveLength(1);
    expect(Date.parse((await fresh.runs())[0].createdAt)).toBeGreaterThanOrEqual(NOW + 28 * 60_000);
  });

  const flagType = { sqlite: "text", postgres: "boolean", mysql: "bit(1)" }[target.dialect];
  test(`sync_lock is honoured, held for a run, and freed after a restart (${flagType})`, async () => {
    const db = await target.database();
    const [off, on] = target.name === "sqlite" ? ["'N'", "'Y'"] : ["false", "true"];
    for (const sql of [
      tableWith("varchar(30)"),
      `create table sync_lock (id int, is_locked ${flagType})`,
      `insert into sync_lock values (1, ${on})`,
    ]) {
      await db.query(sql);
    }
    const isLocked = async () => (await db.query(`select id from sync_lock where is_locked = ${on}`)).length === 1;
    const alerts = alertChannel();
    const rows = [
      [1, YEARLY, "held", "1", null],
      [2, YEARLY, "quick", "1", null],
      [3, "bad", "quick", "1", null],
    ];
    const { app, runs, start } = await scanning(db, rows, { options: { syncLock: true }, config: alerts.config });
    await expect.poll(() => alerts.texts).toHaveLength(1);
    expect(await runs()).toEqual([]);

    await db.query(`update sync_lock set is_locked = ${off}`);
    await expect.poll(runs).toMatchObject([{ pipeline: "held" }]);
    expect(await isLocked()).toBe(true);
    const [{ id }] = await runs();
    await app.stop({ timeout: 0 });
    const next = await start();
    await next.cancel(id);
    await expect.poll(() => lastRuns(db)).toEqual([expect.any(String), expect.any(String), null]);
    await expect.poll(isLocked).toBe(false);
    expect(await runs(next)).toMatchObject([{ status: "cancelled" }, { status: "succeeded" }]);
  });

  test.runIf(target.name === "postgres")("a target that drops its connections mid-fetch is waited out", async () => {
    const db = await target.database();
    await db.query(UNITS);
    let isFirst = true;
    const others = "from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()";
    const transform = async (record) => {
      if (isFirst) await db.query(`select pg_terminate_backend(pid) ${others}`);
      isFirst = false;
      return record;
    };
    const rig = await syncRig({ db, routes: { "/units": units(3) }, mapping: { transform } });
    expect(await rig.result()).toMatchObject({ status: "success", recordCount: 3 });
    expect(rig.partner.requests).toHaveLength(2);
  });

  test("foreign keys put the rows of endpoint_mappings in order", async () => {
    const db = await target.database();
    for (const sql of [
      "create table units (code varchar(9) primary key, name varchar(20))",
      "create table posts (id int primary key, unit varchar(9), foreign key (unit) references units (code))",
      "create table endpoint_mappings (id int primary key, endpoint_path varchar(99), table_name varchar(99), status smallint)",
      "insert into endpoint_mappings values (1, '/posts', 'posts', 1), (2, '/units', 'units', 1)",
    ]) {
      await db.query(sql);
    }
    const rig = await syncRig({
      db,
      routes: { "/units": units(1), "/posts": [{ id: 1, unit: "001" }] },
      options: { mappings: undefined },
    });
    expect(await rig.result()).toMatchObject({
      status: "success",
      endpoints: [{ table: "units" }, { table: "posts" }],
    });
  });
}
