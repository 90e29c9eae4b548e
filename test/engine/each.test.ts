import { describe, expect, test, vi } from "vitest";
import { pipeline, Rejection } from "../../src/index.js";
import { HOUR } from "../support/fake-clock.js";
import { aborted, finish, gate, range, startNew, submit, throwing, waitingOn } from "../support/runs.js";
import { setups } from "../support/setups.js";

const listed = ({ data }) => range(data.count);

/** An item function that rejects these items the first time that it sees each. */
function failingOnce(...items) {
  const left = new Set(items);
  return vi.fn(({ item }) => (left.delete(item) ? throwing(new Rejection("bad-item", `No ${item}`))() : item));
}

const itemsOf = (mock) => mock.mock.calls.map(([{ item }]) => item);

describe.each(setups)("each on $name", (setup) => {
  test("results keep the list's order across chunks, and the list is selected once", async () => {
    const select = vi.fn(listed);
    const app = await startNew(
      setup,
      pipeline("p").each("sums", select, ({ item, index }) => item + index),
    );
    const run = await finish(app, { input: { count: 1201 } });
    expect(run.result).toEqual({ sums: range(1201).map((n) => 2 * n) });
    expect(run.steps).toMatchObject([{ attempts: 1, items: { total: 1201, done: 1201, failed: 0 } }]);
    expect(select).toHaveBeenCalledTimes(1);
  });

  test("an empty list goes straight on, and an item that returns nothing gives null", async () => {
    const app = await startNew(
      setup,
      pipeline("p").each("all", listed, () => {}),
    );
    expect((await finish(app, { input: { count: 0 } })).result).toEqual({ all: [] });
    expect((await finish(app, { input: { count: 2 } })).result).toEqual({ all: [null, null] });
  });

  test("items share one frozen copy of the data", async () => {
    const seen = new Set();
    const app = await startNew(
      setup,
      pipeline("p").each("all", listed, ({ data }) => void seen.add(data)),
    );
    await finish(app, { input: { count: 50 } });
    expect([...seen].map(Object.isFrozen)).toEqual([true]);
  });

  test("a failed item fails the run once all items have ended, and a retry redoes only the failed ones", async () => {
    const work = failingOnce(1, 3);
    const app = await startNew(setup, pipeline("p").each("all", listed, work));
    const run = await finish(app, { input: { count: 6 } });
    expect(run.error).toEqual({ code: "bad-item", message: "No 1", step: "all", item: 1 });
    expect(run.steps[0].items).toEqual({ total: 6, done: 4, failed: 2 });
    work.mockClear();
    await app.retry(run.id);
    expect(await app.result(run.id)).toEqual({ all: range(6) });
    expect(itemsOf(work).sort()).toEqual([1, 3]);
  });

  test("collect goes on with each item's outcome", async () => {
    const app = await startNew(setup, pipeline("p").each("all", { onItemFailure: "collect" }, listed, failingOnce(1)));
    expect((await finish(app, { input: { count: 2 } })).result.all).toEqual([
      { ok: true, value: 0 },
      { ok: false, error: { code: "bad-item", message: "No 1" } },
    ]);
  });

  test("ordered items go one at a time, and none passes a failed one", async () => {
    const work = failingOnce(2);
    const app = await startNew(setup, pipeline("p").each("all", { ordered: true }, listed, work));
    const { id } = await finish(app, { input: { count: 5 } });
    expect(itemsOf(work)).toEqual([0, 1, 2]);
    await app.retry(id);
    await app.result(id);
    expect(itemsOf(work)).toEqual([0, 1, 2, 2, 3, 4]);
  });

  test("each item has its own attempts, and the run waits visibly for its backoff", async () => {
    const work = ({ item, attempt }) => (item === 1 && attempt === 1 ? throwing()() : attempt);
    const app = await startNew(setup, pipeline("p").each("all", { retry: { delay: "1h" } }, listed, work));
    const id = await submit(app, { input: { count: 3 } });
    expect((await waitingOn(app, id, "retry")).waitingOn.until).toBeDefined();
    app.clock.advance(2 * HOUR);
    expect(await app.wait(id)).toMatchObject({ result: { all: [1, 2, 1] }, steps: [{ attempts: 2 }] });
  });

  test("a selector that failed once leaves no error on the step while its items run", async () => {
    const started = gate();
    const select = vi.fn(listed).mockImplementationOnce(throwing());
    const work = ({ signal }) => {
      started.open();
      return aborted(signal);
    };
    const app = await startNew(setup, pipeline("p").each("all", { retry: { delay: 1 } }, select, work));
    const id = await submit(app, { input: { count: 1 } });
    await started.opened;
    expect((await app.get(id)).steps[0]).not.toHaveProperty("error");
  });

  test("a short list that is submitted behind a long one ends first", async () => {
    const [started, hold] = [gate(), gate()];
    const counts = [];
    const turns = pipeline("p").each("all", { concurrency: 2 }, listed, async ({ data }) => {
      started.open();
      await hold.opened;
      counts.push(data.count);
    });
    const app = await startNew(setup, turns);
    const long = await submit(app, { input: { count: 400 } });
    await started.opened;
    const short = await submit(app, { input: { count: 2 } });
    hold.open();
    await Promise.all([app.result(short), app.result(long)]);
    expect(counts.lastIndexOf(2)).toBeLessThan(200);
  });

  test("a deadline stops the running items, and a retry keeps the finished ones", async () => {
    const work = vi.fn(({ item, attempt, signal }) => (item > 1 && attempt === 1 ? aborted(signal) : item));
    const app = await startNew(setup, pipeline("p", { deadline: "1h" }).each("all", { timeout: "1d" }, listed, work));
    const id = await submit(app, { input: { count: 4 } });
    await expect.poll(async () => [(await app.get(id)).steps[0].items?.done, work.mock.calls.length]).toEqual([2, 4]);
    app.clock.advance(HOUR);
    expect((await app.wait(id)).error.code).toBe("deadline-exceeded");
    await app.retry(id);
    expect(await app.result(id)).toEqual({ all: range(4) });
    expect(itemsOf(work).sort()).toEqual([0, 1, 2, 2, 3, 3]);
  });

  test("a selector must return a list", async () => {
    const app = await startNew(
      setup,
      pipeline("p").each("all", ({ data }) => data.missing, vi.fn()),
    );
    expect((await finish(app)).error).toMatchObject({ code: "invalid-output", step: "all" });
  });
});
