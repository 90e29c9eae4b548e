import { describe, expect, test } from "vitest";
import { diagnose } from "../../src/app/checks.js";
import { resolveSettings } from "../../src/app/settings.js";
import { pipeline } from "../../src/index.js";
import { tempFolder } from "../support/folders.js";
import { finish, gate, range, waitingOn } from "../support/runs.js";
import { settingsOf } from "../support/seams.js";
import { clusterSite, hasSetup, openApp, postgresSite, setups, startApp } from "../support/setups.js";

const relay = pipeline("relay")
  .step("first", () => ({ first: true }))
  .step("second", ({ data }) => data);
const config = { pipelines: [relay] };

describe.each(setups)("roles on $name", (setup) => {
  test("doctor names a step that no live worker serves, until one does", async () => {
    const site = await setup.site();
    const workers = async () => (await diagnose(settingsOf(site, config))).find(({ name }) => name === "workers");
    const app = await openApp(site, config);
    expect(await workers()).toMatchObject({ ok: true });

    await app.start({ only: ["relay.first"] });
    const { id } = await app.submit(relay);
    await waitingOn(app, id, "no-worker");
    const detail =
      "No live worker serves relay.second (work is waiting). Start one: millrace worker --only relay.second";
    expect(await workers()).toEqual({ name: "workers", ok: false, detail });

    await startApp(site, config, { only: ["relay.second"] });
    expect(await app.result(id)).toEqual({ first: true });
    expect(await workers()).toMatchObject({ ok: true });
  });

  test("slow work spreads over all workers that have a free slot", async () => {
    const site = await setup.site();
    const [busy, hold] = [[], gate()];
    const slow = (worker) =>
      pipeline("slow").step("wait", { concurrency: 2 }, () => {
        busy.push(worker);
        return hold.opened;
      });
    const apps = await Promise.all(range(3).map((worker) => startApp(site, { pipelines: [slow(worker)] })));
    const runs = await Promise.all(range(10).map(() => apps[0].submit("slow")));

    await expect.poll(() => busy.toSorted()).toEqual([0, 0, 1, 1, 2, 2]);
    hold.open();
    await Promise.all(runs.map(({ id }) => apps[0].result(id)));
  });
});

describe.runIf(hasSetup("cluster"))("a node whose blobs are not the cluster's", () => {
  test("is refused while other nodes run", async () => {
    const site = postgresSite();
    await startApp(site, config, { workers: false });
    const elsewhere = { ...site, dataDir: tempFolder() };
    const stranger = await openApp(elsewhere, config);

    const refusal = /All nodes must share one: give them the same MILLRACE_BLOBS_URL/;
    await expect(stranger.start()).rejects.toThrow(refusal);
    await expect(stranger.submit(relay, { file: Buffer.from("scan") })).rejects.toThrow(refusal);
    expect(await diagnose(settingsOf(elsewhere, config))).toContainEqual({
      name: "blobs",
      ok: false,
      detail: expect.stringMatching(refusal),
    });
  });

  test("is refused if the ledger's files are elsewhere, and taken if it has none", async () => {
    const { dataDir, databaseUrl, blobsUrl } = clusterSite();
    await (await startApp({ dataDir, databaseUrl }, config)).stop();

    const onS3 = await startApp({ dataDir, databaseUrl, blobsUrl }, config);
    await finish(onS3, { file: Buffer.from("scan") });
    await onS3.stop();
    await expect(startApp({ dataDir, databaseUrl }, config)).rejects.toThrow(
      "this ledger's files are in s3://millrace/",
    );
  });
});

describe("the three URLs", () => {
  const database = { MILLRACE_DATABASE_URL: "postgres://app:hunter2@db/intake" };
  const resolve = (env) => resolveSettings(config, {}, env);

  test("are read, with their secrets kept out of sight", () => {
    const settings = resolve({
      ...database,
      MILLRACE_REDIS_URL: "rediss+cluster://app:hunter2@one:7000,two,[::1]:7002",
      MILLRACE_BLOBS_URL: "s3://key:hunter2@files/hồ sơ/2026/?endpoint=http://store:9000&pathStyle=false",
    });
    const nodes = [
      { host: "one", port: 7000 },
      { host: "two", port: 6379 },
      { host: "::1", port: 7002 },
    ];
    expect(settings).toMatchObject({
      database: { schema: "millrace", shownAs: "db/intake" },
      redis: { nodes, isCluster: true, tls: {}, username: "app" },
      bucket: { bucket: "files", prefix: "hồ sơ/2026/", endpoint: "http://store:9000", pathStyle: false },
    });
    expect(JSON.stringify(settings)).not.toContain("hunter2");
  });

  test.each([
    [{ MILLRACE_REDIS_URL: "redis://cache" }, "Set MILLRACE_DATABASE_URL too, or leave Redis out"],
    [{ MILLRACE_DATABASE_URL: "mysql://app:hunter2@db/intake" }, "expected a URL like postgres://"],
    [{ MILLRACE_DATABASE_URL: "postgres://app:hunter2#x@db/intake" }, "Percent-encode"],
    [{ MILLRACE_DATABASE_URL: "postgres://app:p@%2Fnowhere/hunter2@db/intake" }, "Percent-encode"],
    [{ ...database, MILLRACE_REDIS_URL: "redis://:p@ss?hunter2@cache" }, "Percent-encode"],
    [{ MILLRACE_DATABASE_URL: "postgres://app:12/hunter2@db/intake" }, "Percent-encode"],
    [{ MILLRACE_DATABASE_URL: "postgres://db/intake?schema=a;b" }, "the schema's name"],
    [{ ...database, MILLRACE_REDIS_URL: "cache:6379" }, "expected a URL like redis://"],
    [{ ...database, MILLRACE_REDIS_URL: "redis://:hunter2@one,two" }, "several hosts need redis+cluster://"],
    [{ ...database, MILLRACE_REDIS_URL: "redis://cache/zero" }, "a database number"],
    [{ MILLRACE_BLOBS_URL: "https://files.s3.amazonaws.com" }, "expected a URL like s3://bucket/prefix"],
    [{ MILLRACE_BLOBS_URL: "s3://store:9000/files" }, "put the bucket first"],
    [{ MILLRACE_BLOBS_URL: "s3://files?endpiont=http://store" }, 'Did you mean "endpoint"?'],
  ])("%j is refused", (env, advice) => {
    expect(() => resolve(env)).toThrow(advice);
    expect(() => resolve(env)).toThrow(Object.keys(env).at(-1));
    expect(() => resolve(env)).not.toThrow("hunter2");
  });
});
