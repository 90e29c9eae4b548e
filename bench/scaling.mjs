import { open } from "../dist/index.js";
import { startChild } from "./support/children.mjs";
import { printTable } from "./support/figures.mjs";
import { config, SLOTS, WAIT_MS, waiting } from "./support/pipelines.mjs";
import { canRun, withSite } from "./support/sites.mjs";

const WORKER = import.meta.resolve("./support/worker.mjs");
const SETUPS = { "PostgreSQL alone": ["postgres"], "PostgreSQL with BullMQ": ["postgres", "redis"] };

/** A step that waits, at a fixed concurrency for each worker, with one worker process and with four. */
export default async function scaling({ seconds, only }) {
  const rows = [];
  for (const [name, servers] of Object.entries(SETUPS)) {
    if (!only.test(name) || !canRun(name, servers)) continue;
    const one = await withSite({ servers }, (site) => rateWith(site, 1, seconds * 2));
    const four = await withSite({ servers }, (site) => rateWith(site, 4, seconds * 2));
    rows.push({
      "Set-up": name,
      "One worker": `${one.toFixed(1)} runs/s`,
      "Four workers": `${four.toFixed(1)} runs/s`,
      Ratio: (four / one).toFixed(2),
    });
  }
  printTable(rows);
}

async function rateWith(site, count, seconds) {
  const app = await open({ ...config, ...site });
  const workers = Array.from({ length: count }, () => startChild(WORKER, site));
  async function rateOf(runs) {
    const start = performance.now();
    await Promise.all(Array.from({ length: runs }, async () => app.result((await app.submit(waiting)).id)));
    return (runs / (performance.now() - start)) * 1000;
  }
  try {
    await Promise.all([app.start({ workers: false }), ...workers.map(({ message }) => message)]);
    await rateOf(count * SLOTS * 5);
    return await rateOf(count * SLOTS * Math.ceil((seconds * 1000) / WAIT_MS));
  } finally {
    await Promise.all([app.stop(), ...workers.map(({ kill }) => kill())]);
  }
}
