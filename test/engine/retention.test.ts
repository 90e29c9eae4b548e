import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { pipeline, Rejection } from "../../src/index.js";
import { DAY, HOUR } from "../support/fake-clock.js";
import { finish, gate, startNew, submit, throwing, timed } from "../support/runs.js";
import { openCountingBlobs } from "../support/seams.js";
import { setups } from "../support/setups.js";

const quick = (name, options) => pipeline(name, options).step("a", () => {});

async function collectAfter(app, milliseconds) {
  app.clock.advance(milliseconds);
  return app.gc();
}

describe.each(setups)("retention on $name", (setup) => {
  test("finished runs go after their pipeline's retention, with no call to gc, and unfinished ones stay", async () => {
    const kept = [quick("short", { retention: "1h" }), quick("usual"), quick("forever", { retention: "forever" })];
    const app = await startNew(setup, [...kept, pipeline("open").waitFor("go")]);
    for (const each of kept) await app.result((await app.submit(each)).id);
    await app.submit("open");
    const left = async () => (await app.list()).items.map((run) => run.pipeline);
    app.clock.advance(29 * DAY);
    await expect.poll(left).toEqual(["open", "forever", "usual"]);
    await collectAfter(app, DAY);
    await expect.poll(left).toEqual(["open", "forever"]);
  });

  test("a dead letter stays until it is dismissed, and its retention starts then", async () => {
    const app = await startNew(setup, pipeline("p").step("a", throwing(new Rejection("no", "No"))));
    const { id, file } = await finish(app, { file: Buffer.from("original") });
    await collectAfter(app, 400 * DAY);
    await app.deadLetters.dismiss({});
    await collectAfter(app, 29 * DAY);
    expect(await text(await app.openBlob(file))).toBe("original");
    await collectAfter(app, DAY);
    await expect.poll(() => app.get(id)).toBeUndefined();
  });

  test("a pruned run's blobs, and uploads that no run took, go after the grace period", async () => {
    const pipelines = [quick("p", { retention: "1h" })];
    const { app, objects } = await openCountingBlobs(await setup.site(), { pipelines, ...timed() });
    await app.cancel(await submit(app, { file: Buffer.from("12345"), input: { large: "x".repeat(70_000) } }));
    await app.upload(Buffer.from("forgotten"));
    await (await app.upload(Buffer.from("discarded"))).discard();
    expect(await collectAfter(app, HOUR)).toEqual({ runs: 1, blobs: 0, bytes: 0 });
    expect(objects.size).toBe(3);
    expect(await collectAfter(app, DAY)).toMatchObject({ runs: 0, blobs: 3 });
    expect(objects.size).toBe(0);
  });

  test("bytes that are uploaded while their old blob is being deleted survive", async () => {
    const [deleting, resume] = [gate(), gate()];
    function beforeDelete() {
      deleting.open();
      return resume.opened;
    }
    const config = { pipelines: [quick("p", { retention: 0 })] };
    const { app, objects } = await openCountingBlobs(await setup.site(), config, { beforeDelete });
    const file = Buffer.from("same bytes");
    await app.cancel(await submit(app, { file }));
    const collecting = app.gc({ grace: 0 });
    await deleting.opened;
    const id = await submit(app, { file });
    resume.open();
    expect((await collecting).blobs).toBe(1);
    expect(await text(await app.openBlob((await app.get(id)).file))).toBe("same bytes");
    expect(objects.size).toBe(1);
  });
});
