import { startChild } from "../support/children.mjs";
import { printTable, quantile } from "../support/figures.mjs";
import { canRun, withSite } from "../support/sites.mjs";

const YARDSTICK = "Three chained BullMQ queues";

const CASES = {
  [YARDSTICK]: { contender: "chainedQueues", servers: ["redis"], fsync: "always" },
  Embedded: { contender: "millrace", servers: [] },
  "PostgreSQL alone": { contender: "millrace", servers: ["postgres"] },
  "PostgreSQL with BullMQ": { contender: "millrace", servers: ["postgres", "redis"] },
};

/** Three-step runs that do nothing, on each set-up and on the yardstick. The rounds interleave, to share any noise. */
export default async function compare({ rounds, seconds, only }) {
  const names = Object.keys(CASES).filter((name) => only.test(name) || name === YARDSTICK);
  const trials = new Map(names.filter((name) => canRun(name, CASES[name].servers)).map((name) => [name, []]));
  for (let round = 1; round <= rounds; round++) {
    for (const [name, results] of trials) {
      results.push(await withSite(CASES[name], (site) => trial({ contender: CASES[name].contender, site, seconds })));
      console.error(`round ${round}: ${name}, ${Math.round(results.at(-1).rate)} runs/s`);
    }
  }

  const ratesOf = (name) => trials.get(name).map(({ rate }) => Math.round(rate));
  const yardstick = trials.has(YARDSTICK) ? quantile(ratesOf(YARDSTICK), 0.5) : undefined;
  printTable(
    [...trials].map(([name, results]) => {
      const rates = ratesOf(name);
      const latencies = results.flatMap((result) => result.latencies);
      const cpu = results.map((result) => result.cpuPerRun);
      return {
        "Set-up": name,
        "Runs a second": `${quantile(rates, 0.5)} (${Math.min(...rates)} to ${Math.max(...rates)})`,
        Ratio: yardstick ? (quantile(rates, 0.5) / yardstick).toFixed(2) : "no yardstick",
        "Idle p50": `${quantile(latencies, 0.5).toFixed(1)} ms`,
        "Idle p99": `${quantile(latencies, 0.99).toFixed(1)} ms`,
        "Node's CPU a run": `${Math.round(quantile(cpu, 0.5))} µs`,
      };
    }),
  );
}

async function trial(settings) {
  const { message, kill } = startChild(import.meta.resolve("./trial.mjs"), settings);
  return message.finally(kill);
}
