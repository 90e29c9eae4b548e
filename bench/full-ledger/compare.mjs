import { open } from "../../dist/index.js";
import { seed, vacuum } from "../overview/seed.mjs";
import { answerOf } from "../support/children.mjs";
import { printTable, quantile } from "../support/figures.mjs";
import { canRun, withSite } from "../support/sites.mjs";

const RUNS = Number(process.env.MILLRACE_BENCH_RUNS ?? 1_000_000);
const LEDGERS = { SQLite: [], PostgreSQL: ["postgres"] };

/** Enough unfinished runs to keep every slot busy. */
const IN_FLIGHT = 1000;

const STATES = [
  { name: "Empty", finished: 0, ready: IN_FLIGHT },
  { name: `${RUNS.toLocaleString("en")} finished runs`, finished: RUNS, ready: IN_FLIGHT },
  { name: `A backlog of ${(RUNS / 2).toLocaleString("en")}`, finished: 0, ready: RUNS / 2 },
];

/** Three-step runs on a full ledger beside an empty one. The rounds interleave, to share any noise. */
export default async function compare({ rounds, seconds, only }) {
  const rows = [];
  for (const [ledger, servers] of Object.entries(LEDGERS)) {
    if (!only.test(ledger) || !canRun(ledger, servers)) continue;
    const trials = await withSites(servers, STATES.length, (sites) => measure(sites, rounds, seconds / 2));
    const median = (index, figure) =>
      quantile(
        trials[index].map((trial) => trial[figure]),
        0.5,
      );
    for (const [index, { name }] of STATES.entries()) {
      rows.push({
        Ledger: ledger,
        State: name,
        "Runs a second": Math.round(median(index, "rate")),
        Ratio: (median(index, "rate") / median(0, "rate")).toFixed(2),
        "Node's CPU a run": `${Math.round(median(index, "cpuPerRun"))} µs`,
      });
    }
  }
  printTable(rows);
}

async function measure(sites, rounds, seconds) {
  await Promise.all(sites.map((site, index) => fill(site, STATES[index])));
  const trials = sites.map(() => []);
  for (let round = 1; round <= rounds; round++) {
    for (const [index, site] of sites.entries()) {
      trials[index].push(await answerOf(import.meta.resolve("./trial.mjs"), { site, seconds }));
      console.error(`round ${round}: ${STATES[index].name}, ${Math.round(trials[index].at(-1).rate)} runs/s`);
    }
  }
  return trials;
}

async function fill(site, { finished, ready }) {
  const app = await open({ ...site, pipelines: [], log: "error" });
  const total = finished + ready;
  const layers = [
    { share: finished / total, status: "succeeded" },
    { share: ready / total, status: "open", state: "ready" },
  ];
  await seed(app, total, layers).finally(() => app.stop());
  if (site.databaseUrl) await vacuum(site.databaseUrl);
}

function withSites(servers, count, use) {
  if (count === 0) return use([]);
  return withSite({ servers }, (site) => withSites(servers, count - 1, (others) => use([site, ...others])));
}
