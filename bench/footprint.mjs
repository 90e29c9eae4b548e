import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { printTable, quantile } from "./support/figures.mjs";
import { canMeasureProcesses, residentBytes, withCpuMs } from "./support/processes.mjs";
import { withSite } from "./support/sites.mjs";

const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const SETTLE_MS = 20_000;

/** No setting of the shell applies. `NODE_EXTRA_CA_CERTS`, for one, can double the time that Node takes to start. */
const env = { PATH: process.env.PATH };

/** What Millrace costs while it does nothing: printing its help, and serving the built-in config. */
export default async function footprint({ rounds, seconds }) {
  if (!canMeasureProcesses("footprint")) return;
  const figures = await withSite({}, async ({ dataDir: folder }) => ({
    "Node with an empty program": await timeNode(["-e", ""], folder, rounds * 7),
    "`millrace --help`": await timeNode([CLI, "--help"], folder, rounds * 7),
    ...(await idleServer(folder, seconds * 7500)),
  }));
  printTable(Object.entries(figures).map(([Measure, Figure]) => ({ Measure, Figure })));
}

async function timeNode(args, cwd, count) {
  function timeOnce() {
    const start = performance.now();
    execFileSync(process.execPath, args, { cwd, env });
    return performance.now() - start;
  }
  const { value: times, cpuMs } = await withCpuMs(() => Array.from({ length: count }, timeOnce));
  return `${quantile(times, 0.5).toFixed(0)} ms (${(cpuMs / count).toFixed(0)} ms of CPU)`;
}

async function idleServer(cwd, watchMs) {
  const server = spawn(process.execPath, [CLI, "serve", "--port", "0"], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  try {
    await Promise.race([once(server.stdout, "data"), exited]);
    if (server.exitCode !== null) throw new Error("The server did not start");
    const atStart = residentBytes(server.pid);
    await sleep(SETTLE_MS);
    const { cpuMs } = await withCpuMs(() => sleep(watchMs));
    return {
      "A server's memory, as it starts": `${(atStart / 1e6).toFixed(0)} MB`,
      "An idle server's memory": `${(residentBytes(server.pid) / 1e6).toFixed(0)} MB`,
      "An idle server's share of a core": `${((100 * cpuMs) / watchMs).toFixed(2)}%`,
    };
  } finally {
    kill();
    await exited;
  }
}
