import { describe, expect, test } from "vitest";
import { z } from "zod";
import { pipeline, Rejection, schedule, secret } from "../../src/index.js";
import { DAY, fakeClock, HOUR, MINUTE } from "../support/fake-clock.js";
import { gate, range, timed } from "../support/runs.js";
import { modes, openApp, setups, startApp } from "../support/setups.js";

const report = pipeline("report", {
  input: z.object({ fails: z.boolean().optional(), n: z.number().optional() }),
}).step("make", ({ data, scheduledFor }) => {
  if (data.fails) throw new Rejection("no-data", "Nothing to report");
  return { ...data, scheduledFor: scheduledFor ?? null };
});
const hourly = (options = {}) =>
  schedule({ name: "hourly", pipeline: "report", cron: "@hourly", timezone: "UTC", ...options });

/** A config whose clock stands a little past the half hour, so that no hour ends by itself during a test. */
function atHalfPast(...triggers) {
  const clock = fakeClock();
  clock.advance(HOUR - (clock.now() % HOUR) + 30 * MINUTE);
  return { ...timed(), clock, pipelines: [report], triggers };
}

const ticksOf = async (app) => (await app.list({ limit: 1000 })).items.map((run) => run.scheduledFor).sort();
const nextOf = async (app, name = "hourly") => Date.parse((await app.schedules.get(name)).nextTimes[0]);

/** Moves to the next tick, and waits until it has been dealt with. */
async function tick(app, name = "hourly") {
  const at = await nextOf(app, name);
  app.clock.advance(at - app.clock.now());
  await expect.poll(() => nextOf(app, name)).toBeGreaterThan(at);
  return new Date(at).toISOString();
}

describe.each(modes)("schedules on $name", (setup) => {
  test("a tick starts one run, which knows its time, and the schedule shows how it went", async () => {
    const app = await startApp(await setup.site(), atHalfPast(hourly({ input: { n: 7 } })));
    const at = await tick(app);
    const { lastRun } = await app.schedules.get("hourly");
    expect(await app.wait(lastRun.id)).toMatchObject({
      result: { n: 7, scheduledFor: at },
      trigger: { kind: "schedule", name: "hourly" },
    });
    await app.delete(lastRun.id);
    const shown = await app.schedules.get("hourly");
    expect(shown).toMatchObject({ status: "active", source: "config", lastOutcome: { status: "succeeded" } });
    expect(shown.nextTimes.map(Date.parse)).toEqual(range(5).map((n) => Date.parse(at) + (n + 1) * HOUR));
  });

  test("nodes that boot together make one schedule, and one run a tick", async () => {
    const [site, config] = [await setup.site(), atHalfPast(hourly({ overlap: "allow" }))];
    const [app] = await Promise.all(range(3).map(() => startApp(site, config)));
    const ticks = [await tick(app), await tick(app), await tick(app)];
    expect(await ticksOf(app)).toEqual(ticks);
    expect((await app.schedules.list()).items).toHaveLength(1);
  });

  test.each([
    [{ missed: "once" }, [4]],
    [{ missed: "skip" }, []],
    [{ missed: "all" }, [0, 1, 2, 3, 4]],
    [{ missed: "all", maxMissed: 2, overlap: "allow" }, [3, 4]],
  ])("after five hours down, %j runs the ticks %j", async (options, wanted) => {
    const [site, config] = [await setup.site(), atHalfPast(hourly(options))];
    const before = await startApp(site, config);
    const first = await nextOf(before);
    await before.stop();
    config.clock.advance(5 * HOUR);
    const app = await startApp(site, config);
    await expect.poll(() => nextOf(app)).toBe(first + 5 * HOUR);
    expect(await ticksOf(app)).toEqual(wanted.map((n) => new Date(first + n * HOUR).toISOString()));
  });

  test.each([
    ["skip", ["running"]],
    ["queue", ["waiting", "running"]],
    ["allow", ["running", "running"]],
  ])("with overlap %s, a tick during a run leaves %j", async (overlap, statuses) => {
    const release = gate();
    const slow = pipeline("report").step("make", { timeout: "1d" }, () => release.opened);
    const app = await startApp(await setup.site(), { ...atHalfPast(hourly({ overlap })), pipelines: [slow] });
    await tick(app);
    await tick(app);
    await expect.poll(async () => (await app.list()).items.map(({ status }) => status)).toEqual(statuses);
    release.open();
    expect((await app.schedules.get("hourly")).skipped).toBe(overlap === "skip" ? 1 : 0);
  });

  test("schedules that share a lock take turns, and each gets one", async () => {
    const events = [];
    const job = pipeline("report")
      .step("begin", ({ data }) => void events.push(`begin ${data.n}`))
      .step("end", ({ data }) => void events.push(`end ${data.n}`));
    const triggers = range(3).map((n) => hourly({ name: `job${n}`, input: { n }, lock: "sync" }));
    const app = await startApp(await setup.site(), { ...atHalfPast(...triggers), pipelines: [job] });
    await tick(app, "job0");
    await expect.poll(() => events).toEqual(range(3).flatMap((n) => [`begin ${n}`, `end ${n}`]));
  });

  test("no tick fires twice when the clock steps back, even if the schedule is edited then", async () => {
    const app = await startApp(await setup.site(), atHalfPast(hourly({ overlap: "allow" })));
    const first = await tick(app);
    app.clock.advance(-10 * MINUTE);
    await app.schedules.edit("hourly", { cron: "0 * * * *" });
    const second = await tick(app);
    expect(Date.parse(second) - Date.parse(first)).toBe(HOUR);
    expect(await ticksOf(app)).toEqual([first, second]);
  });

  test("an edit while a tick is due keeps that tick, once, on the new terms", async () => {
    const app = await openApp(await setup.site(), atHalfPast(hourly()));
    const at = await nextOf(app);
    app.clock.advance(at - app.clock.now());
    await app.schedules.edit("hourly", { input: { n: 2 } });
    await app.start();
    await expect.poll(() => ticksOf(app)).toEqual([new Date(at).toISOString()]);
    expect(await app.result((await app.list()).items[0].id)).toMatchObject({ n: 2 });
  });

  test("a restart keeps an operator's edit, pause and delete; a new declaration replaces the terms", async () => {
    const site = await setup.site();
    const config = atHalfPast(hourly(), hourly({ name: "gone" }));
    const first = await startApp(site, config);
    await first.schedules.edit("hourly", { cron: "0 0 2 * * ?" });
    await first.schedules.pause("hourly");
    await first.schedules.delete("gone");

    const second = await startApp(site, config);
    expect((await second.schedules.list()).items).toMatchObject([
      { name: "hourly", cron: "0 0 2 * * ?", status: "paused", source: "edited", nextTimes: [] },
    ]);
    expect(await second.schedules.reset("gone")).toMatchObject({ status: "active", source: "config" });

    const third = await startApp(site, { ...config, triggers: [hourly({ cron: "@daily" })] });
    expect((await third.schedules.list()).items).toMatchObject([
      { name: "gone", status: "undeclared" },
      { name: "hourly", cron: "@daily", status: "paused", source: "config" },
    ]);
  });

  test("a schedule that the config no longer declares stops, and holds up no other", async () => {
    const [site, config] = [await setup.site(), atHalfPast(hourly({ name: "old" }))];
    await (await startApp(site, config)).stop();
    const app = await startApp(site, { ...config, triggers: [hourly()] });
    await tick(app);
    expect((await app.list()).items.map((run) => run.trigger.name)).toEqual(["hourly"]);
  });

  test("another process adds, pauses, resumes, runs and deletes one, with no restart", async () => {
    const [site, config] = [await setup.site(), atHalfPast()];
    await startApp(site, config);
    const app = await openApp(site, config);
    await app.schedules.add({ name: "hourly", pipeline: "report", cron: "0 0 * * * ?", timezone: "UTC" });
    const at = await tick(app);
    await app.schedules.pause("hourly");
    app.clock.advance(DAY + MINUTE);
    expect(await app.result((await app.schedules.run("hourly")).id)).toEqual({ scheduledFor: null });
    await app.schedules.resume("hourly");
    expect(await nextOf(app)).toBe(Date.parse(at) + DAY + HOUR);
    await app.schedules.delete("hourly");
    expect(await app.schedules.get("hourly")).toBeUndefined();
    expect(await ticksOf(app)).toEqual([at, undefined]);
  });

  test("a tick whose input a newer schema refuses becomes a dead letter", async () => {
    const [site, config] = [await setup.site(), atHalfPast()];
    await (await openApp(site, config)).schedules.add({ name: "hourly", pipeline: "report", cron: "@hourly" });
    const strict = pipeline("report", { input: z.object({ region: z.string() }) }).step("make", () => {});
    const app = await startApp(site, { ...config, pipelines: [strict] });
    await tick(app);
    const error = { code: "invalid-input", message: expect.stringContaining("region") };
    expect((await app.deadLetters.list()).items).toMatchObject([{ error }]);
    expect((await app.schedules.get("hourly")).lastOutcome).toMatchObject({ status: "failed", error });
  });
});

describe("a wrong schedule is refused when saved", () => {
  test.each([
    [{ cron: "0 0 25 * * ?" }, /hour/i],
    [{ cron: "0 0 0 1 1 ? 2001" }, /no time to come/],
    [{ timezone: "Asia/Ho_Chi_Min" }, /time zone/],
    [{ pipeline: "reprot" }, /Did you mean "report"/],
    [{ input: { n: "seven" } }, /input is not valid/],
    [{ input: { token: secret("x") } }, /no secret/],
    [{ overlap: "wait" }, /"skip" or "queue" or "allow"/],
    [{ timezon: "UTC" }, /Did you mean "timezone"/],
    [{ name: "a/b" }, /not a usable name/],
  ])("%j", async (wrong, reason) => {
    const app = await openApp(await setups[0].site(), atHalfPast());
    await expect(app.schedules.add({ name: "x", pipeline: "report", cron: "@daily", ...wrong })).rejects.toMatchObject({
      code: "invalid-input",
      message: expect.stringMatching(reason),
    });
    expect((await app.schedules.list()).items).toEqual([]);
  });

  test("or when it is declared", async () => {
    const site = await setups[0].site();
    expect(() => hourly({ cron: "* * *" })).toThrow(/schedule "hourly": The cron expression/);
    await expect(openApp(site, atHalfPast(hourly(), hourly()))).rejects.toThrow(/there is a schedule hourly already/);
    await expect(startApp(site, atHalfPast(hourly({ input: { n: "x" } })))).rejects.toThrow(/schedule "hourly".*n:/);
  });
});
