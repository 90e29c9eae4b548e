import { existsSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { debounce, pipeline, schedule, slack, watchFolder } from "../../src/index.js";
import { openTestApp } from "../../src/testing/index.js";
import { tempFolder } from "../support/folders.js";
import { aborted, gate, range, throwing } from "../support/runs.js";

async function open(config, options) {
  const app = await openTestApp(config, options);
  onTestFinished(() => app.stop());
  return app;
}

test("a run comes back ended, or waiting, and time passes only when asked to", async () => {
  const loans = pipeline("loans")
    .each(
      "scores",
      () => range(50),
      async ({ item }) => item,
    )
    .waitFor("approval", { timeout: "3d" })
    .step("close", ({ data }) => ({ scores: data.scores.length }));
  const app = await open({ pipelines: [loans] }, { now: "2027-01-04T00:00:00Z" });
  const [late, approved] = [await app.run(loans), await app.run("loans")];
  expect(late.waitingOn).toEqual({ reason: "signal", until: "2027-01-07T00:00:00.000Z" });
  await app.signal(approved.id, "approval");
  await app.settle();
  expect((await app.get(approved.id)).result).toEqual({ scores: 50 });

  await app.advance("2d23h59m");
  expect((await app.get(late.id)).status).toBe("waiting");
  await app.advance("1m");
  expect((await app.get(late.id)).error.code).toBe("wait-timeout");
});

test("advance goes through every retry, tick, batch and rate limit on the way", async () => {
  const times = { flaky: [], nightly: [], chat: [], limited: [] };
  const noting = (name, options = {}, then = () => {}) =>
    pipeline(name).step("note", options, ({ app }) => void (times[name].push(app.clock.now()) && then()));
  const pipelines = [
    noting("flaky", { retry: { attempts: 4, delay: "1h", maxDelay: "1h" } }, throwing()),
    noting("nightly"),
    noting("chat"),
    noting("limited", { rateLimit: { max: 1, per: "1h" } }),
  ];
  const triggers = [
    schedule({ name: "nightly", pipeline: "nightly", cron: "@daily", timezone: "UTC" }),
    debounce({ name: "chat", pipeline: "chat" }),
  ];
  const app = await open({ pipelines, triggers }, { now: 0 });
  await app.batch("chat", { queueId: "a", data: "x".repeat(100_000) });
  for (const name of ["flaky", "limited", "limited", "limited"]) await app.submit(name);
  await app.advance("3d");
  const hours = (name) => times[name].map((time) => Math.round(time / 3_600_000));
  expect([hours("flaky"), hours("nightly"), hours("limited"), times.chat]).toEqual([
    [0, 1, 2, 3],
    [24, 48, 72],
    [0, 1, 2],
    [2000],
  ]);
});

test("a jump makes a running step time out", async () => {
  const started = gate();
  const slow = pipeline("slow").step(
    "wait",
    { retry: { attempts: 1 } },
    ({ signal }) => started.open() ?? aborted(signal).then(() => {}),
  );
  const app = await open({ pipelines: [slow] });
  const { id } = await app.submit(slow);
  await started.opened;
  app.clock.jump("10m");
  expect((await app.wait(id)).error.code).toBe("timeout");
});

test("a production config touches nothing outside the test", async () => {
  const inbox = `${tempFolder()}/inbox`;
  vi.stubEnv("MILLRACE_DATABASE_URL", "not even a URL");
  onTestFinished(() => void vi.unstubAllEnvs());
  const loans = pipeline("loans")
    .step("tell", ({ notify }) => notify("ops", { text: "Xong" }))
    .step("fail", { retry: { attempts: 1 } }, throwing());
  const app = await open({
    pipelines: [loans],
    triggers: [watchFolder({ pipeline: "loans", path: inbox })],
    channels: { ops: slack({ url: "https://slack.invalid/hook" }) },
    alerts: { to: ["ops"] },
    redisUrl: "not one either",
  });
  await app.run(loans);
  expect(app.messages).toMatchObject([
    { channel: "ops", text: "Xong" },
    { channel: "ops", type: "run.failed" },
  ]);
  await app.stop();
  expect([existsSync(inbox), existsSync(app.settings.dataDir)]).toEqual([false, false]);
});
