import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { pipeline, Rejection } from "../../src/index.js";
import { finish, gate, memoryLog, range, startNew, submit, throwing } from "../support/runs.js";
import { openApp, setups, startApp } from "../support/setups.js";

describe.each(setups)("steps on $name", (setup) => {
  test("a run goes through step, each and waitFor, and its result is the last step's", async () => {
    const orders = pipeline("orders", { input: z.object({ lines: z.array(z.string()) }) })
      .step("check", ({ data }) => ({ count: data.lines.length }))
      .each(
        "shipments",
        ({ data }) => data.lines,
        ({ item, once }) => once("ship", () => `shipped ${item}`),
      )
      .waitFor("approval", { schema: z.object({ by: z.string() }) })
      .step("close", async ({ data, file }) => ({ ...data, note: String(await file.bytes()) }));
    const app = await startApp(await setup.site(), { pipelines: [orders] });

    const { id } = await app.submit(orders, { input: { lines: ["a", "b"] }, file: Buffer.from("urgent") });
    await expect.poll(() => app.get(id)).toMatchObject({ status: "waiting", waitingOn: { reason: "signal" } });
    await app.signal(id, "approval", { by: "Lan" });

    const result = {
      lines: ["a", "b"],
      count: 2,
      shipments: ["shipped a", "shipped b"],
      approval: { by: "Lan" },
      note: "urgent",
    };
    expect(await app.result(id)).toEqual(result);
    const steps = ["check", "shipments", "approval", "close"].map((name) => ({
      name,
      status: "succeeded",
      attempts: 1,
    }));
    expect(await app.get(id)).toMatchObject({ id, pipeline: "orders", status: "succeeded", steps, result });
    expect((await app.list({ status: "succeeded" })).items).toMatchObject([{ id }]);
  });

  test("the merge is shallow, later fields win, and a step that returns nothing adds nothing", async () => {
    const merging = pipeline("merging")
      .step("one", () => ({ nested: { b: 2 }, n: 1 }))
      .step("two", ({ data }) => {
        data.kept = "changed in memory alone";
      })
      .step("three", ({ data, input }) => ({ data, input }));
    const input = { nested: { a: 1 }, kept: true };
    const { result } = await finish(await startNew(setup, merging), { input });
    expect(result).toEqual({ data: { nested: { b: 2 }, n: 1, kept: true }, input });
  });

  test("input is validated once, at submit, and a bad one makes no run", async () => {
    const input = z.object({ n: z.number().transform((n) => n + 1) });
    const app = await startNew(
      setup,
      pipeline("p", { input })
        .step("a", () => {})
        .step("b", ({ data }) => data),
    );
    const refusal = { code: "invalid-input", issues: [{ path: "n" }] };
    await expect(submit(app, { input: { n: "one" } })).rejects.toMatchObject(refusal);
    expect((await app.list()).items).toEqual([]);
    expect((await finish(app, { input: { n: 1 } })).result).toEqual({ n: 2 });
  });

  test("when skips a step", async () => {
    const maybe = pipeline("maybe")
      .step("extra", { when: async ({ data }) => data.wanted }, () => ({ extra: 1 }))
      .step("end", ({ data }) => ({ extra: data.extra ?? null }));
    const app = await startNew(setup, maybe);
    const skipped = { result: { extra: null }, steps: [{ status: "skipped", attempts: 0 }, { status: "succeeded" }] };
    expect(await finish(app, { input: { wanted: false } })).toMatchObject(skipped);
    expect((await finish(app, { input: { wanted: true } })).result).toEqual({ extra: 1 });
  });

  test("a step's input schema parses its data, and a mismatch fails at once", async () => {
    const checked = pipeline("p").step("a", { input: z.object({ n: z.coerce.number() }) }, ({ data }) => data);
    const app = await startNew(setup, checked);
    expect((await finish(app, { input: { n: "2", rest: 1 } })).result).toEqual({ n: 2, rest: 1 });
    expect(await finish(app)).toMatchObject({ error: { code: "invalid-data" }, steps: [{ attempts: 1 }] });
  });

  test("a step reads its run's file as bytes, a stream or a path", async () => {
    const reading = pipeline("reading", { file: "required" }).step("read", async ({ file }) => ({
      texts: [String(await file.bytes()), await text(file.stream()), await readFile(await file.path(), "utf8")],
    }));
    const app = await startNew(setup, reading);
    await expect(submit(app)).rejects.toThrow("needs a file");
    const run = await finish(app, { file: { name: "hồ sơ.txt", content: "Đặng" } });
    expect(run.result.texts).toEqual(["Đặng", "Đặng", "Đặng"]);
    expect(run.file).toMatchObject({ name: "hồ sơ.txt", mediaType: "text/plain", size: 7 });
  });

  test("a blob that a step stored can be submitted as another run's file", async () => {
    const app = await startNew(
      setup,
      pipeline("p").step("put", ({ blobs }) => blobs.put("made by a step")),
    );
    const { result: blob } = await finish(app);
    const { file } = await finish(app, { file: blob });
    expect(file).toEqual({ ...blob, name: "file", mediaType: "application/octet-stream" });
  });

  test("large values pass through every kind of step", async () => {
    const big = (letter) => letter.repeat(70_000);
    const large = pipeline("large")
      .step("one", async ({ once }) => ({ b: await once("make", () => big("b")) }))
      .each(
        "c",
        () => [big("c")],
        ({ item }) => item,
      )
      .waitFor("d")
      .step("end", ({ data }) => data);
    const app = await startNew(setup, large);
    const id = await submit(app, { input: { a: big("a") } });
    await app.signal(id, "d", big("d"));
    expect(await app.result(id)).toEqual({ a: big("a"), b: big("b"), c: [big("c")], d: big("d") });
  });

  test("progress shows on the run, and the step's log names it", async () => {
    const [log, hold] = [memoryLog(), gate()];
    const slow = pipeline("slow").step("work", (context) => {
      context.progress(1, 4, "reading");
      context.log.info("Started");
      return hold.opened;
    });
    const app = await startNew(setup, slow, { log });
    const id = await submit(app);
    const progress = { done: 1, total: 4, message: "reading" };
    await expect.poll(() => app.get(id)).toMatchObject({ status: "running", steps: [{ progress }] });
    expect(log.lines).toContainEqual(expect.objectContaining({ run: id, step: "slow.work", message: "Started" }));
  });

  test("append reuses the steps of another pipeline", async () => {
    const tail = pipeline("tail").step("double", ({ data }) => ({ n: data.n * 2 }));
    const app = await startNew(
      setup,
      pipeline("whole")
        .step("start", () => ({ n: 4 }))
        .append(tail),
    );
    expect((await finish(app)).result).toEqual({ n: 8 });
  });

  test("an app that only submits gets the result from another's worker", async () => {
    const site = await setup.site();
    const pipelines = [pipeline("p").step("a", ({ data }) => ({ n: data.n }))];
    const client = await openApp(site, { pipelines });
    const id = await submit(client, { input: { n: 1 } });
    expect(await client.wait(id, { timeout: 0 })).toMatchObject({ steps: [{ attempts: 0 }] });
    await startApp(site, { pipelines });
    expect(await client.result(id)).toEqual({ n: 1 });
  });

  test("runs are listed newest first, by page and by filter", async () => {
    const bad = pipeline("bad").step("a", throwing(new Rejection("no", "No")));
    const app = await startNew(setup, [pipeline("good").step("a", () => {}), bad]);
    const ids = [];
    for (const n of range(3)) ids.unshift((await finish(app, { caller: `caller ${n}` })).id);
    const failed = await app.wait((await app.submit(bad)).id);
    const first = await app.list({ pipeline: "good", limit: 2 });
    const second = await app.list({ pipeline: "good", limit: 2, cursor: first.nextCursor });
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ids);
    expect(second.nextCursor).toBeNull();
    expect((await app.list({ status: "failed" })).items).toMatchObject([{ id: failed.id }]);
    expect((await app.list({ caller: "caller 2" })).items).toMatchObject([{ id: ids[0] }]);
    await expect(app.list({ limit: 1001 })).rejects.toMatchObject({ code: "invalid-input" });
  });
});
