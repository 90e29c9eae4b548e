import { describe, expect, test } from "vitest";
import { setups } from "../support/setups.js";
import { rig } from "./rig.js";

const untilStalled = ({ journal }, count = 1) =>
  expect.poll(async () => (await journal()).filter(({ isStalled }) => isStalled).length).toBe(count);

async function drain(worker) {
  worker.child.kill("SIGTERM");
  expect(await worker.exited).toBe(0);
}

describe.each(setups)("stalled and stopped workers on $name", (setup) => {
  test("a step that blocks the event loop for three leases commits once, beside a second worker", async () => {
    const site = await rig(setup);
    const workers = [site.spawn(), site.spawn()];
    await Promise.all(workers.map(({ started }) => started));
    const id = await site.submit("troubled", { name: "blocks", blockMs: 3000 });
    const result = await site.app.result(id);
    await Promise.all(workers.map(drain));
    expect(await site.commits()).toEqual([`${id} work`]);
    expect(await site.app.get(id)).toMatchObject({ result, steps: [{ attempts: 1 }] });
  });

  test("a lone worker that blocks for three leases keeps its work", async () => {
    const site = await rig(setup, { lease: "500ms" });
    site.spawn();
    await site.app.result(await site.submit("troubled", { name: "blocks", blockMs: 1500 }));
    expect((await site.journal()).filter(({ work }) => work)).toHaveLength(1);
    expect(await site.commits()).toHaveLength(1);
  });

  test("a frozen worker's step is taken over, and its commit is refused once it thaws", async () => {
    const site = await rig(setup);
    const frozen = site.spawn();
    const id = await site.submit("troubled", { name: "frozen", waitsFor: "SIGCONT" });
    await untilStalled(site);
    // On SQLite a process that freezes inside a write holds up all others, so it is frozen while this one writes.
    await site.app.store.transaction(async () => frozen.child.kill("SIGSTOP"));
    const { pid } = site.spawn();
    expect(await site.app.result(id)).toEqual({ pid });
    frozen.child.kill("SIGCONT");
    await drain(frozen);
    expect(await site.commits()).toEqual([`${id} work`]);
    expect(await site.app.get(id)).toMatchObject({ result: { pid }, steps: [{ attempts: 1 }] });
  });

  test("SIGTERM drains what can finish, and releases the rest without spending an attempt", async () => {
    const site = await rig(setup, { lease: "1h", shutdownTimeout: "2s" });
    const old = site.spawn();
    const finishing = await site.submit("troubled", { name: "finishing", waitsFor: "SIGTERM" });
    const stuck = await site.submit("troubled", { name: "stuck", waitsFor: "nothing" });
    await untilStalled(site, 2);
    await drain(old);
    expect(await site.app.result(finishing)).toEqual({ pid: old.pid });
    const { pid } = site.spawn();
    expect(await site.app.wait(stuck)).toMatchObject({ result: { pid }, steps: [{ attempts: 1 }] });
  });
});
