import { describe, expect, test } from "vitest";
import { range } from "../support/runs.js";
import { setups } from "../support/setups.js";
import { rig } from "./rig.js";

const ITEMS = Number(process.env.MILLRACE_TEST_ITEMS ?? 3000);
const LOCKS = 25;

/** Half of the orders share locks. */
function submitOrders({ submit }, count) {
  const lockOf = (n) => (n % 2 === 0 ? `lock ${n % (2 * LOCKS)}` : undefined);
  return Promise.all(range(count).map((n) => submit("orders", { lock: lockOf(n) }, { lock: lockOf(n) })));
}

async function expectEachOrderDoneOnce({ app, journal, commits }, ids) {
  const results = await Promise.all(ids.map((id) => app.result(id)));
  expect(new Set(results.flatMap(({ shipments }) => shipments)).size).toBe(3 * ids.length);
  const work = ["check", "shipments 0", "shipments 1", "shipments 2", "close"];
  expect((await commits()).sort()).toEqual(ids.flatMap((id) => work.map((name) => `${id} ${name}`)).sort());

  const started = await journal();
  expect(started.filter(({ wasCommitted }) => wasCommitted)).toEqual([]);
  for (const n of range(LOCKS)) {
    const holders = started.filter(({ lock }) => lock === `lock ${2 * n}`).map(({ runId }) => runId);
    const turns = holders.filter((runId, index) => runId !== holders[index - 1]);
    expect(turns).toEqual(ids.filter((_, index) => index % (2 * LOCKS) === 2 * n));
  }
  return started;
}

describe.each(setups)("kill -9 on $name", { timeout: 180_000 }, (setup) => {
  test("500 runs with each, once and locks survive five kills in mid-step", async () => {
    const site = await rig(setup);
    const ids = await submitOrders(site, 500);
    for (const dieAt of [150, 401, 402, 503, 504]) expect(await site.spawn({ dieAt }).exited).toBe("SIGKILL");
    site.spawn();
    const started = await expectEachOrderDoneOnce(site, ids);
    expect(started.length).toBeGreaterThanOrEqual(5 * 500 + 5);
  });

  test("several processes share one site, and do each piece of work once", async () => {
    const site = await rig(setup, { lease: "1m" });
    await Promise.all(range(3).map(() => site.spawn().started));
    const ids = await submitOrders(site, 200);
    const started = await expectEachOrderDoneOnce(site, ids);
    expect(started).toHaveLength(5 * 200);
    expect(new Set(started.map(({ pid }) => pid)).size).toBeGreaterThan(1);
  });

  test("an each that is killed half-way resumes at the items that had not committed", async () => {
    const { app, spawn, submit, journal } = await rig(setup);
    const id = await submit("long", { count: ITEMS });
    expect(await spawn({ dieAt: ITEMS / 2 }).exited).toBe("SIGKILL");
    const { done } = (await app.get(id)).steps[0].items;
    expect(done).toBeGreaterThan(ITEMS / 3);
    const { pid } = spawn();
    expect(await app.result(id)).toEqual({ squares: range(ITEMS).map((n) => n * n) });
    const redone = new Set((await journal()).filter((entry) => entry.pid === pid).map(({ item }) => item));
    expect(redone.size).toBeLessThanOrEqual(ITEMS - done);
  });

  test("an input that kills its worker ends as worker-lost, and the others succeed", async () => {
    const { app, spawn, submit } = await rig(setup, { lease: "500ms" });
    const ids = await Promise.all(range(12).map((n) => submit("risky", { isPoison: n === 5 })));
    const ended = Promise.all(ids.map((id) => app.wait(id)));
    let deaths = 0;
    while ((await Promise.race([spawn().exited, ended])) === "SIGKILL") deaths += 1;
    const outcomes = (await ended).map(({ status, error }) => error?.code ?? status);
    expect(outcomes).toEqual(range(12).map((n) => (n === 5 ? "worker-lost" : "succeeded")));
    expect(deaths).toBe(5);
  });
});
