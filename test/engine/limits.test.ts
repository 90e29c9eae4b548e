import { describe, expect, test, vi } from "vitest";
import { pipeline } from "../../src/index.js";
import { finish, range, startNew, submit } from "../support/runs.js";
import { openCountingBlobs, settingsOf } from "../support/seams.js";
import { openApp, setups, startApp } from "../support/setups.js";

const over = (limit, code = "too-large") => ({ code, message: expect.stringContaining(`limits.${limit}`) });
const nested = (depth) => range(depth - 1).reduce((inner) => ({ inner }), {});
const text = (length) => "x".repeat(length);

test("the limits have their documented defaults", () => {
  expect(settingsOf({}).limits).toEqual({
    fileSize: 2 * 1024 ** 3,
    valueSize: 16 * 1024 ** 2,
    depth: 64,
    dataSize: 64 * 1024 ** 2,
    items: 100_000,
    unfinishedRuns: 1_000_000,
  });
});

describe.each(setups)("limits on $name", (setup) => {
  test("an endless file is refused at the limit, and nothing of it is kept", async () => {
    const storing = pipeline("p").step("a", ({ blobs }) => blobs.put(text(1001)));
    const { app, objects } = await openCountingBlobs(await setup.site(), {
      pipelines: [storing],
      limits: { fileSize: 1000 },
    });
    async function* endless() {
      for (;;) yield text(300);
    }
    await expect(submit(app, { file: endless() })).rejects.toMatchObject(over("fileSize"));
    expect(objects.size).toBe(0);
    await app.start();
    expect(await finish(app, { file: Buffer.alloc(1000) })).toMatchObject({
      error: over("fileSize"),
      steps: [{ attempts: 1 }],
    });
  });

  test("an input, a signal or an output that is too large or too deep is refused", async () => {
    const making = pipeline("p")
      .step("a", ({ data }) => (data.depth ? nested(data.depth) : { t: text(data.size) }))
      .waitFor("go");
    const app = await startNew(setup, making, { limits: { valueSize: 1000 } });
    await expect(submit(app, { input: { t: text(1000) } })).rejects.toMatchObject(over("valueSize"));
    await expect(submit(app, { input: nested(65) })).rejects.toMatchObject(over("depth"));
    const id = await submit(app, { input: { depth: 64 } });
    await expect(app.signal(id, "go", text(1000))).rejects.toMatchObject(over("valueSize"));
    await app.signal(id, "go");
    expect((await app.wait(id)).status).toBe("succeeded");
    expect((await finish(app, { input: { size: 1000 } })).error).toMatchObject(over("valueSize"));
    expect((await finish(app, { input: { depth: 65 } })).error).toMatchObject(over("depth"));
  });

  test("a run's whole data is limited, and overwritten fields do not count", async () => {
    const growing = pipeline("p")
      .step("first", () => ({ a: text(600) }))
      .step("overwrite", () => ({ a: text(600) }))
      .step("add", () => ({ b: text(600) }));
    const app = await startNew(setup, growing, { limits: { dataSize: 1000 } });
    expect((await finish(app)).error).toMatchObject({ ...over("dataSize"), step: "add" });
    await expect(submit(app, { input: { a: text(1000) } })).rejects.toMatchObject(over("dataSize"));
  });

  test("a list with too many items is refused before any runs", async () => {
    const work = vi.fn();
    const app = await startNew(
      setup,
      pipeline("p").each("all", () => range(4), work),
      { limits: { items: 3 } },
    );
    expect((await finish(app)).error).toMatchObject(over("items"));
    expect(work).not.toHaveBeenCalled();
  });

  test("an each stops once its results are too large, and resumes under a higher limit", async () => {
    const [site, work] = [await setup.site(), vi.fn(() => text(300))];
    const pipelines = [pipeline("p").each("all", { ordered: true }, () => range(10), work)];
    const strict = await startApp(site, { pipelines, limits: { valueSize: 1000 } });
    const { id, error } = await finish(strict);
    expect(error).toMatchObject(over("valueSize"));
    expect(work).toHaveBeenCalledTimes(4);
    await strict.stop();
    const lenient = await startApp(site, { pipelines });
    await lenient.retry(id);
    expect((await lenient.result(id)).all).toHaveLength(10);
    expect(work).toHaveBeenCalledTimes(10);
  });

  test("a full backlog refuses new runs of its pipeline alone, until one ends", async () => {
    const pipelines = ["p", "other"].map((name) => pipeline(name).waitFor("go"));
    const app = await openApp(await setup.site(), { pipelines, limits: { unfinishedRuns: 2 } });
    const [id] = [await submit(app, { idempotencyKey: "k" }), await submit(app)];
    await expect(submit(app)).rejects.toMatchObject(over("unfinishedRuns", "backlog-full"));
    expect(await submit(app, { idempotencyKey: "k" })).toBe(id);
    await app.submit("other");
    await app.cancel(id);
    expect((await app.submit("p")).created).toBe(true);
  });
});
