import { describe, expect, test } from "vitest";
import { pipeline, Rejection } from "../../src/index.js";
import { finish, gate, range, startNew, submit, waitingOn } from "../support/runs.js";
import { modes } from "../support/setups.js";
import { allPages } from "./support.js";

describe.each(modes)("inspection on $name", (setup) => {
  test("dead letters are grouped by cause, and a group is a filter", async () => {
    const refusing = (name) =>
      pipeline(name).step("check", ({ data }) => {
        throw new Rejection(data.code, `Refused ${data.n}`);
      });
    const app = await startNew(setup, [refusing("a"), refusing("b")]);
    const runs = [];
    for (const [n, code] of ["x", "odd\0'", "x", "x", "odd\0'"].entries())
      runs.push(await finish(app, { input: { code, n } }));
    await app.wait((await app.submit("b", { input: { code: "x", n: 9 } })).id);

    const causes = await allPages((page) => app.deadLetters.causes(page), 2);
    expect(causes).toMatchObject([
      { pipeline: "a", step: "check", code: "x", count: 3, latest: { id: runs[3].id, message: "Refused 3" } },
      { pipeline: "a", code: "odd\0'", count: 2 },
      { pipeline: "b", code: "x", count: 1 },
    ]);
    const { pipeline: name, step, code } = causes[0];
    expect(await app.deadLetters.dismiss({ pipeline: name, step, code })).toBe(3);
    expect((await app.deadLetters.causes({ pipeline: "a" })).items).toMatchObject([{ count: 2 }]);
  });

  test("locks show their holder and line, and hide other pipelines' runs", async () => {
    const app = await startNew(setup, [pipeline("a").waitFor("go"), pipeline("b").waitFor("go")]);
    const holder = await submit(app, { lock: "kho hàng" });
    const other = (await app.submit("b", { lock: "kho hàng" })).id;
    for (const _ of range(12)) await submit(app, { lock: "kho hàng" });
    await submit(app, { lock: "alone" });
    await waitingOn(app, holder, "signal");

    const locks = await allPages((page) => app.locks(page), 1);
    expect(locks.map(({ name }) => name).sort()).toEqual(["alone", "kho hàng"]);
    const shared = locks.find(({ waiting }) => waiting > 0);
    expect(shared).toMatchObject({
      holder: { id: holder, step: "go", failed: false },
      waiting: 13,
      line: { length: 10 },
    });
    expect(shared.line[0].id).toBe(other);
    expect((await app.locks({ pipeline: "b" })).items).toMatchObject([
      { holder: null, waiting: 13, line: [{ id: other }] },
    ]);
  });

  test("a timeline lists steps, items and failed attempts, in pages", async () => {
    const held = gate();
    const work = pipeline("work")
      .step("skipped", { when: () => false }, () => {})
      .each(
        "parts",
        { retry: { attempts: 2, delay: 0 } },
        () => range(4),
        async ({ item, attempt, progress }) => {
          if (item === 2 || (item === 1 && attempt === 1)) throw new Error(`Item ${item} broke`);
          progress(1, 2);
          if (item === 3) await held.opened;
        },
      )
      .step("never", () => {});
    const app = await startNew(setup, work, { lease: "1s" });
    const id = await submit(app, {});
    const timeline = () => allPages((page) => app.timeline(id, page), 2);
    await expect.poll(timeline).toMatchObject([
      { step: "skipped", status: "skipped" },
      { step: "parts", status: "running" },
      { item: 0, status: "succeeded", attempts: 1, failures: [] },
      { item: 1, status: "succeeded", attempts: 2, failures: [{ attempt: 1, error: { message: "Item 1 broke" } }] },
      { item: 2, status: "failed", attempts: 2, failures: [{ attempt: 1 }, { attempt: 2 }] },
      { item: 3, status: "running", progress: { done: 1, total: 2 } },
    ]);
    held.open();
    await app.wait(id);
    const failed = await app.timeline(id, { step: "parts", status: "failed" });
    expect(failed.items.map(({ item }) => item)).toEqual([undefined, 2]);
    await expect(app.timeline(id, { step: "part" })).rejects.toThrow('Did you mean "parts"?');
    await app.delete(id);
    await expect(app.timeline(id)).rejects.toMatchObject({ code: "not-found" });
  });
});
