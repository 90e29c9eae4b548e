import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../support/fake-clock.js";
import { modes } from "../support/setups.js";
import { alertChannel, sqliteTarget } from "./rig.js";
import { failing, lastRuns, scanned, scanning, tableWith, YEARLY } from "./scanning.js";

describe.each(modes)("a schedule table on $name", (setup) => {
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
