import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { open } from "../dist/index.js";
import { startChild } from "./support/children.mjs";
import { printTable, quantile } from "./support/figures.mjs";
import { config, doubling } from "./support/pipelines.mjs";
import { withSite } from "./support/sites.mjs";

const WORKER = import.meta.resolve("./support/worker.mjs");

/** An `each` of 10,000 and of 100,000 items on the embedded set-up, and the larger one with its worker killed. */
export default async function fanOut({ rounds }) {
  const cases = [
    { name: "10,000", count: 10_000, times: [] },
    { name: "100,000", count: 100_000, times: [] },
    { name: "100,000, `kill -9` half-way", count: 100_000, isKilled: true, times: [] },
  ];
  for (let round = 0; round < rounds; round++) {
    for (const each of cases) each.times.push(await withSite({}, (site) => timeEach(site, each)));
  }
  const seconds = cases.map(({ times }) => quantile(times, 0.5) / 1000);
  printTable(
    cases.map(({ name }, index) => ({
      Items: name,
      Time: `${seconds[index].toFixed(2)} s`,
      Ratio: (seconds[index] / seconds[0]).toFixed(1),
    })),
  );
}

async function timeEach(site, { count, isKilled }) {
  const app = await open({ ...config, ...site });
  let worker = startChild(WORKER, site);
  try {
    await worker.message;
    await app.result((await app.submit(doubling, { input: { count: 5000 } })).id);
    const start = performance.now();
    const { id } = await app.submit(doubling, { input: { count } });
    if (isKilled) {
      while (((await app.get(id)).steps[1].items?.done ?? 0) < count / 2) await sleep(50);
      await worker.kill();
      worker = startChild(WORKER, site);
    }
    assert.deepEqual(await app.result(id), { sum: count * (count - 1) });
    return performance.now() - start;
  } finally {
    await Promise.all([worker.kill(), app.stop()]);
  }
}
