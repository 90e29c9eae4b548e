import { text } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { pipeline, Rejection } from "../../src/index.js";
import { aborted, finish, gate, range, startNew, submit, throwing, waitingOn } from "../support/runs.js";
import { openCountingBlobs } from "../support/seams.js";
import { openApp, setups, startApp } from "../support/setups.js";

const conflict = { code: "conflict" };

describe.each(setups)("cancel, rerun and delete on $name", (setup) => {
  test("a cancel from another app aborts the step, and its output is not committed", async () => {
    const [site, started, next] = [await setup.site(), gate(), vi.fn()];
    const slow = pipeline("p")
      .step("a", ({ signal }) => {
        started.open(signal);
        return aborted(signal).then(() => ({ late: true }));
      })
      .step("b", next);
    const [worker, client] = [await startApp(site, { pipelines: [slow] }), await openApp(site, { pipelines: [slow] })];
    const id = await submit(client);
    const signal = await started.opened;
    expect(await client.cancel(id)).toMatchObject({ status: "cancelled" });
    await aborted(signal);
    await worker.stop();
    await expect(client.result(id)).rejects.toMatchObject({ code: "cancelled", step: "a" });
    expect((await client.cancel(id)).steps.map(({ status }) => status)).toEqual(["cancelled", "pending"]);
    expect((await client.details(id)).outputs).toEqual([]);
    expect(next).not.toHaveBeenCalled();
  });

  test("a cancel stops an each: running items abort and the rest never start", async () => {
    const work = vi.fn(({ signal }) => aborted(signal).then(() => null));
    const app = await startNew(setup, [pipeline("p").each("all", { concurrency: 2 }, () => range(9), work)]);
    const id = await submit(app);
    await expect.poll(() => work.mock.calls.length).toBe(2);
    await app.cancel(id);
    await Promise.all(work.mock.results.map(({ value }) => value));
    await app.stop();
    expect(work).toHaveBeenCalledTimes(2);
  });

  test("what a run's status does not allow is a conflict, and an unknown run is not found", async () => {
    const app = await startNew(setup, pipeline("p").waitFor("go"));
    const id = await submit(app);
    for (const verb of ["retry", "rerun", "delete"]) await expect(app[verb](id)).rejects.toMatchObject(conflict);
    await app.signal(id, "go");
    await app.result(id);
    await expect(app.cancel(id)).rejects.toMatchObject(conflict);
    for (const verb of ["cancel", "retry", "rerun", "delete", "result", "wait", "details"]) {
      await expect(app[verb]("0".repeat(26))).rejects.toMatchObject({ code: "not-found" });
    }
  });

  test("a rerun keeps the earlier steps, and does the later ones again under the same id", async () => {
    let rule = 1;
    const first = vi.fn(() => ({ n: 10 }));
    const ruled = pipeline("p")
      .step("read", first)
      .each(
        "fields",
        ({ data }) => [data.n * rule],
        ({ item }) => item,
      )
      .waitFor("go")
      .step("store", ({ data }) => data);
    const app = await startNew(setup, ruled);
    const id = await submit(app);
    await app.signal(id, "go", "first");
    await app.result(id);
    rule = 2;
    await expect(app.rerun(id, { from: "feilds" })).rejects.toThrow('Did you mean "fields"?');
    await app.rerun(id, { from: "fields" });
    expect(await waitingOn(app, id, "signal")).not.toHaveProperty("result");
    await app.signal(id, "go", "second");
    expect(await app.result(id)).toEqual({ n: 10, fields: [20], go: "second" });
    expect(first).toHaveBeenCalledTimes(1);
  });

  test("a rerun cannot start past the step that failed", async () => {
    const first = vi.fn().mockImplementationOnce(throwing(new Rejection("no", "No")));
    const app = await startNew(
      setup,
      pipeline("p")
        .step("a", first)
        .step("b", () => {}),
    );
    const { id } = await finish(app);
    await expect(app.rerun(id, { from: "b" })).rejects.toMatchObject(conflict);
    await app.rerun(id);
    expect(await app.wait(id)).not.toHaveProperty("error");
    expect((await app.deadLetters.list()).items).toEqual([]);
  });

  test("deleting a run erases its blobs at once, unless another run shares them", async () => {
    const storing = pipeline("p").step("a", ({ blobs, runId }) => blobs.put(runId));
    const { app, objects } = await openCountingBlobs(await setup.site(), { pipelines: [storing] });
    await app.start();
    const file = Buffer.from("shared");
    const [first, second] = [await finish(app, { file }), await finish(app, { file })];
    expect(objects.size).toBe(3);
    await app.delete(first.id);
    expect(await app.get(first.id)).toBeUndefined();
    await expect(app.openBlob(first.result)).rejects.toMatchObject({ code: "not-found" });
    expect(await text(await app.openBlob(second.file))).toBe("shared");
    await app.delete(second.id);
    expect(objects.size).toBe(0);
  });
});
