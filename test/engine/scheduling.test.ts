import { describe, expect, test, vi } from "vitest";
import { pipeline, Rejection } from "../../src/index.js";
import { HOUR } from "../support/fake-clock.js";
import { aborted, finish, gate, range, startNew, submit, throwing, timed, waitingOn } from "../support/runs.js";
import { openApp, setups, startApp } from "../support/setups.js";

/** Work that waits until it is let go, and notes how much of it was under way at once. */
function crowd() {
  const state = { now: 0, most: 0, hold: gate() };
  state.work = async () => {
    state.most = Math.max(state.most, ++state.now);
    await state.hold.opened;
    state.now -= 1;
  };
  return state;
}

describe.each(setups)("scheduling on $name", (setup) => {
  test("higher priority goes first", async () => {
    const order = [];
    const pipelines = [pipeline("p").step("a", { concurrency: 1 }, ({ data }) => void order.push(data.priority))];
    const app = await openApp(await setup.site(), { pipelines });
    const ids = [];
    for (const priority of [0, 7, -3, 100]) ids.push(await submit(app, { priority, input: { priority } }));
    await app.start();
    await Promise.all(ids.map((id) => app.result(id)));
    expect(order).toEqual([100, 7, 0, -3]);
  });

  test("priority never pre-empts", async () => {
    const busy = crowd();
    const app = await startNew(setup, pipeline("p").step("a", { concurrency: 1 }, busy.work));
    const low = await submit(app);
    await expect.poll(() => busy.now).toBe(1);
    const high = await submit(app, { priority: 9 });
    expect((await app.get(high)).status).toBe("queued");
    busy.hold.open();
    for (const id of [low, high]) expect((await app.wait(id)).steps).toMatchObject([{ attempts: 1 }]);
    expect(busy.most).toBe(1);
  });

  test("a delayed run waits visibly until it is due", async () => {
    const app = await startNew(
      setup,
      pipeline("p").step("a", () => {}),
    );
    const id = await submit(app, { delay: "1h" });
    await finish(app);
    const run = await waitingOn(app, id, "delay");
    expect(Date.parse(run.waitingOn.until) - Date.parse(run.createdAt)).toBe(HOUR);
    app.clock.advance(HOUR);
    expect((await app.wait(id)).status).toBe("succeeded");
  });

  test.each([
    [{}, 64],
    [{ concurrency: 3 }, 6],
    [{ globalConcurrency: 3 }, 3],
  ])("with %j, two apps run %i items at a time", async (options, most) => {
    const [site, busy] = [await setup.site(), crowd()];
    const pipelines = [pipeline("p").each("all", options, () => range(70), busy.work)];
    const [app] = [await startApp(site, { pipelines }), await startApp(site, { pipelines })];
    const id = await submit(app);
    await expect.poll(() => busy.now).toBe(most);
    busy.hold.open();
    await app.result(id);
    expect(busy.most).toBe(most);
  });

  test("a named rate limit is shared between steps, and counts items", async () => {
    const starts = [];
    const config = timed();
    const work = () => void starts.push(config.clock.now());
    const options = { rateLimit: { name: "api", max: 2, per: "1h" } };
    const limited = pipeline("p")
      .step("one", options, work)
      .each("rest", options, () => range(4), work);
    const app = await startNew(setup, limited, config);
    const id = await submit(app);
    for (const count of [2, 4]) {
      await expect.poll(async () => (await app.get(id)).steps[1].items?.done).toBe(count - 1);
      app.clock.advance(1.1 * HOUR);
    }
    await app.result(id);
    expect(starts.map((at) => Math.floor((at - starts[0]) / HOUR))).toEqual([0, 0, 1, 1, 2]);
  });

  test("a worker can be limited to some steps, or to some runs", async () => {
    const site = await setup.site();
    const pipelines = [
      pipeline("p")
        .step("a", () => {})
        .step("b", () => {}),
    ];
    const app = await startApp(site, { pipelines }, { only: ["p.a"] });
    const [mine, other] = [await submit(app), await submit(app)];
    for (const id of [mine, other]) {
      await expect.poll(() => app.get(id)).toMatchObject({ steps: [{ status: "succeeded" }, { attempts: 0 }] });
    }
    await startApp(site, { pipelines }, { runs: new Set([mine]) });
    await app.result(mine);
    expect((await app.get(other)).steps[1].attempts).toBe(0);
  });
});

describe.each(setups)("locks on $name", (setup) => {
  test("runs that share a lock go one at a time, in the order that they become due", async () => {
    const order = [];
    const note = ({ data, step }) => void order.push(`${data.n}${step}`);
    const app = await startNew(setup, pipeline("p").step("a", note).waitFor("go").step("b", note));
    const add = (n, options) => submit(app, { input: { n }, lock: "L", ...options });
    const ids = [await add(1), await add(4, { delay: "1h" }), await add(2), await add(3, { priority: 9 })];
    await waitingOn(app, ids[0], "signal");
    await waitingOn(app, ids[2], "lock");
    await waitingOn(app, await submit(app, { input: { n: 0 }, lock: "another" }), "signal");
    app.clock.advance(HOUR);
    for (const id of ids) await app.signal(id, "go");
    await Promise.all(ids.map((id) => app.result(id)));
    expect(order).toEqual(["1a", "0a", "1b", "2a", "2b", "3a", "3b", "4a", "4b"]);
  });

  test("a lock is held through backoff", async () => {
    const flaky = vi.fn().mockImplementationOnce(throwing());
    const app = await startNew(setup, pipeline("p").step("a", { retry: { delay: "1h" } }, flaky));
    const [first, second] = [await submit(app, { lock: "L" }), await submit(app, { lock: "L" })];
    await waitingOn(app, first, "retry");
    await waitingOn(app, second, "lock");
    app.clock.advance(2 * HOUR);
    await app.result(second);
    expect(flaky.mock.calls.map(([{ runId }]) => runId)).toEqual([first, first, second]);
  });

  test("a failure frees the lock, and a retried run joins the back", async () => {
    const end = vi.fn().mockImplementationOnce(throwing(new Rejection("no", "No")));
    const app = await startNew(setup, pipeline("p").waitFor("go").step("end", end));
    const ids = await Promise.all(range(3).map(() => submit(app, { lock: "L" })));
    await app.signal(ids[0], "go");
    await waitingOn(app, ids[1], "signal");
    expect((await app.retry(ids[0])).waitingOn).toEqual({ reason: "lock" });
    for (const id of ids.slice(1)) await app.signal(id, "go");
    await app.result(ids[0]);
    expect(end.mock.calls.map(([{ runId }]) => runId)).toEqual([...ids, ids[0]]);
  });

  test("after a cancel the lock is freed once the attempt has stopped", async () => {
    const [started, stopped] = [gate(), gate()];
    const work = vi.fn().mockImplementationOnce(({ signal }) => {
      started.open(signal);
      return stopped.opened;
    });
    const app = await startNew(setup, pipeline("p").step("a", work));
    const ids = await Promise.all(range(3).map(() => submit(app, { lock: "L" })));
    const signal = await started.opened;
    await Promise.all([app.cancel(ids[0]), app.cancel(ids[1])]);
    await aborted(signal);
    await waitingOn(app, ids[2], "lock");
    stopped.open();
    await app.result(ids[2]);
    expect(work).toHaveBeenCalledTimes(2);
  });
});
