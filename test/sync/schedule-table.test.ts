import { describe, expect, test } from "vitest";
import { pipeline, Rejection } from "../../src/index.js";
import { scheduleTable } from "../../src/kits/sync/index.js";
import { DAY, HOUR } from "../support/fake-clock.js";
import { tempFolder } from "../support/folders.js";
import { timed } from "../support/runs.js";
import { useTargets } from "../support/servers/targets.mjs";
import { setups, startApp } from "../support/setups.js";
import { alertChannel, sqliteTarget, syncRig, UNITS, units } from "./rig.js";

const tableWith = (type) => `create table job_schedule (
  id int primary key, cron_expression varchar(50), sequence_name varchar(50), status char(1), last_run ${type} null)`;
const NOW = Date.parse("2031-05-04T03:02:00Z");
const YEARLY = "0 0 0 1 1 ?";

const quick = pipeline("quick").step("work", () => {});
const held = pipeline("held").waitFor("go");
const failing = pipeline("failing").step("work", () => {
  throw new Rejection("no", "No");
});

/** Starts apps that scan these rows, at 10:02 on 4 May 2031 in Vietnam. */
async function scanning(db, rows, { options, site = { dataDir: tempFolder() }, config, count = 1 } = {}) {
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

const lastRuns = async (db, select = "last_run") =>
  (await db.query(`select ${select} as ran from job_schedule order by id`)).map(({ ran }) => ran && String(ran));

/** Returns once a scan has begun and ended after this call, which a row of its own shows. */
async function scanned(db) {
  await db.query(`insert into job_schedule values (99, '${YEARLY}', 'quick', '1', null)`);
  await expect.poll(async () => (await lastRuns(db)).at(-1)).not.toBeNull();
  await db.query("delete from job_schedule where id = 99");
}

const COLUMNS = {
  sqlite: [["datetime", /^2031-05-04 10:02:\d\d$/]],
  mariadb: [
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

describe.each(useTargets(["sqlite", "postgres", "mariadb"]))("existing tables on $name", (target) => {
  test.each(COLUMNS[target.name])("last_run is written and read as %s", async (type, written, select) => {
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

  const flagType = { sqlite: "text", postgres: "boolean", mariadb: "bit(1)" }[target.name];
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
});

describe.each(setups)("a schedule table on $name", (setup) => {
  test("three nodes start each due row once, in turn, and write last_run whatever the outcome", async () => {
    const db = sqliteTarget(tableWith("text"));
    const rows = [
      [1, YEARLY, "held", "1", null],
      [2, YEARLY, "OldName", "1", "2020-01-01 00:00:00"],
      [3, YEARLY, "quick", "0", null],
    ];
    const { app, runs } = await scanning(db, rows, {
      site: await setup.site(),
      count: 3,
      options: { pipelines: { OldName: failing } },
    });
    await expect
      .poll(runs)
      .toMatchObject([{ pipeline: "held" }, { pipeline: "failing", waitingOn: { reason: "lock" } }]);
    expect(await lastRuns(db)).toEqual([null, "2020-01-01 00:00:00", null]);
    await app.signal((await runs())[0].id, "go");
    await expect
      .poll(() => lastRuns(db))
      .toEqual([expect.stringMatching(/^2031/), expect.stringMatching(/^2031/), null]);
    await scanned(db);
    expect(await runs()).toMatchObject([{ status: "succeeded" }, { status: "failed" }, { pipeline: "quick" }]);
  });
});

test("text keeps the form that it has, and an empty cell takes another row's", async () => {
  const db = sqliteTarget(tableWith("text"));
  const forms = [
    ["03/05/2031 10:00:00", /^04\/05\/2031 10:02:\d\d$/],
    ["2031-05-03T03:00:00Z", /^2031-05-04T03:02:\d\dZ$/],
    ["2031-05-03T10:00:00.000+07:00", /^2031-05-04T10:02:\d\d\.\d{3}\+07:00$/],
    ["20310503100000", /^203105041002\d\d$/],
    ["1935540000000", /^19356301\d{5}$/],
    ["0000-00-00 00:00:00", /^04\/05\/2031 10:02:\d\d$/],
    ["2031-05-04 09:30", /^2031-05-04 09:30$/],
  ];
  await scanning(
    db,
    forms.map(([text], index) => [index, "0 0 9 * * ?", "quick", "1", text]),
  );
  await expect.poll(() => lastRuns(db)).toEqual(forms.map(([, written]) => expect.stringMatching(written)));
});

test("a column of days does not make an hourly job loop; missed times run once; emptying last_run runs it now", async () => {
  const db = sqliteTarget(tableWith("date"));
  const { runs, clock } = await scanning(db, [[1, "0 0 * * * ?", "failing", "1", null]]);
  const count = async () => (await runs()).filter((run) => run.pipeline === "failing").length;
  await expect.poll(() => lastRuns(db)).toEqual(["2031-05-04"]);
  await scanned(db);
  expect(await count()).toBe(1);
  clock.advance(DAY + HOUR);
  await expect.poll(() => lastRuns(db)).toEqual(["2031-05-05"]);
  await scanned(db);
  expect(await count()).toBe(2);
  db.query("update job_schedule set last_run = null");
  await expect.poll(count).toBe(3);
});

test("each bad row is reported once, blocks no other, and runs once it is mended", async () => {
  const db = sqliteTarget(tableWith("text"));
  const alerts = alertChannel();
  const rows = [
    [1, "0 0 25 * * ?", "quick", "1", null],
    [2, YEARLY, "quik", "1", null],
    [3, YEARLY, "quick", "1", "soon"],
    [4, YEARLY, "Theirs", "1", null],
  ];
  await scanning(db, rows, { config: alerts.config, options: { pipelines: { Theirs: false } } });
  await scanned(db);
  for (const reason of [/row 1 .*25/s, /row 2 .*Did you mean "quick"/s, /row 3 .*"soon" is not a time/s]) {
    await expect.poll(() => alerts.texts.join()).toMatch(reason);
  }
  db.query("update job_schedule set sequence_name = 'quick' where id = 2");
  await expect.poll(() => lastRuns(db)).toEqual([null, expect.stringMatching(/^2031/), "soon", null]);
  expect(alerts.texts.join().match(/cannot run/g)).toHaveLength(3);
});

test("a table with other names and no key works, and without the lock its rows run at once", async () => {
  const db = sqliteTarget(`create table lich (bieu_thuc, ten, bat, lan_cuoi);
    insert into lich values ('${YEARLY}', 'held', 1, null), ('${YEARLY}', 'quick', 1, null), ('${YEARLY}', 'quick', 0, null)`);
  const columns = { cron: "bieu_thuc", pipeline: "ten", status: "bat", lastRun: "lan_cuoi" };
  const { runs } = await scanning(db, [], {
    options: { table: "lich", columns, lock: false, lastRunFormat: "MM/dd/yyyy HH:mm" },
  });
  await expect
    .poll(() => db.query("select lan_cuoi from lich where bat = 1"))
    .toEqual([{ lan_cuoi: null }, { lan_cuoi: "05/04/2031 10:02" }]);
  expect((await runs()).map((run) => run.pipeline).sort()).toEqual(["held", "quick"]);
});
