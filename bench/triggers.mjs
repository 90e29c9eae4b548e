import { setTimeout as sleep } from "node:timers/promises";
import { debounce, open, pipeline, schedule } from "../dist/index.js";
import { printTable, quantile } from "./support/figures.mjs";
import { canRun, withSite } from "./support/sites.mjs";

const SETUPS = [
  { name: "Embedded", servers: [] },
  { name: "PostgreSQL alone", servers: ["postgres"] },
  { name: "PostgreSQL with BullMQ", servers: ["postgres", "redis"] },
];
const QUIET_MS = 200;
const MANY = 10_000;
const range = (length) => Array.from({ length }, (_, index) => index);

/** How late batches and ticks are, what many idle ones cost, and how fast messages are taken. */
export default async function triggers({ seconds, only }) {
  const rows = [];
  for (const setup of SETUPS.filter(({ name, servers }) => only.test(name) && canRun(name, servers))) {
    const measure = (how) => withSite(setup, (site) => how(site, seconds));
    rows.push({
      "Set-up": setup.name,
      ...(await measure(lateness)),
      "Idle CPU, 10,000 schedules": await measure(idleSchedules),
      "Idle CPU, 10,000 open queues": await measure(idleQueues),
      "Messages a second": await measure(intake),
    });
  }
  printTable(rows);
}

async function withApp(site, triggers, step, use) {
  const app = await open({ ...site, log: "warn", pipelines: [pipeline("work").step("work", step)], triggers });
  await app.start();
  return use(app).finally(() => app.stop());
}

/** From a batch's deadline, or a tick's time, until its first step is running. */
function lateness(site) {
  const [batches, ticks] = [[], []];
  const step = ({ data, scheduledFor }) =>
    void (scheduledFor
      ? ticks.push(Date.now() - Date.parse(scheduledFor))
      : batches.push(Date.now() - data.messages[0] - QUIET_MS));
  const both = [
    debounce({ name: "chat", pipeline: "work", quiet: QUIET_MS }),
    schedule({ name: "tick", pipeline: "work", cron: "* * * * * ?" }),
  ];
  return withApp(site, both, step, async (app) => {
    while (ticks.length < 10) {
      await app.batch("chat", { queueId: "a", data: Date.now() });
      await sleep(QUIET_MS + 130);
    }
    const spread = (values) => `${quantile(values, 0.5)} ms (${quantile(values, 1)})`;
    return { "Batch late, p50 (worst)": spread(batches), "Tick late, p50 (worst)": spread(ticks) };
  });
}

function idleSchedules(site, seconds) {
  const terms = { pipeline: "work", cron: "0 0 0 1 1 ? 2099", expectEvery: "52w" };
  const many = range(MANY).map((index) => schedule({ name: `job-${index}`, ...terms }));
  return withApp(
    site,
    many,
    () => {},
    () => idleShare(seconds),
  );
}

function idleQueues(site, seconds) {
  return withApp(
    site,
    [debounce({ name: "chat", pipeline: "work", quiet: "1h" })],
    () => {},
    async (app) => {
      await Promise.all(range(MANY).map((queueId) => app.batch("chat", { queueId, data: "Hello" })));
      return idleShare(seconds);
    },
  );
}

/** This process's share of one core. It is taken over at least one look for stalls. */
async function idleShare(seconds) {
  await sleep(2000);
  const [cpu, start] = [process.cpuUsage(), performance.now()];
  await sleep(Math.max(seconds, 15) * 1000);
  const { user, system } = process.cpuUsage(cpu);
  return `${((user + system) / 10 / (performance.now() - start)).toFixed(1)}%`;
}

/** 500 senders, each on its own queue and waiting for each message, while the batches close and run. */
function intake(site, seconds) {
  return withApp(
    site,
    [debounce({ name: "chat", pipeline: "work", maxWait: "1s" })],
    () => {},
    async (app) => {
      const start = performance.now();
      let accepted = 0;
      await Promise.all(
        range(500).map(async (queueId) => {
          for (; performance.now() - start < seconds * 1000; accepted++)
            await app.batch("chat", { queueId, data: { text: "x".repeat(200) } });
        }),
      );
      return Math.round((accepted * 1000) / (performance.now() - start)).toLocaleString("en");
    },
  );
}
