// Works on a seeded ledger. Each run submits another from its last step, so the number of unfinished runs holds.
import { setTimeout as sleep } from "node:timers/promises";
import { open, pipeline } from "../../dist/index.js";
import { childSettings } from "../support/children.mjs";

const SLOTS = { concurrency: 100 };

const { site, seconds } = childSettings();
let finished = 0;
let isOver = false;

const orders = pipeline("orders")
  .step("check", SLOTS, async ({ data }) => data)
  .step("price", SLOTS, async ({ data }) => data)
  .step("store", SLOTS, async ({ data }) => {
    finished++;
    app.submit("orders", { input: data }).catch((error) => isOver || Promise.reject(error));
    return data;
  });
const app = await open({ ...site, pipelines: [orders], log: "error" });
await app.start();
await sleep(seconds * 500);

const before = { finished, at: performance.now(), cpu: process.cpuUsage() };
await sleep(seconds * 1000);
const runs = finished - before.finished;
const rate = (1000 * runs) / (performance.now() - before.at);
const { user, system } = process.cpuUsage(before.cpu);

isOver = true;
await app.stop();
process.send({ rate, cpuPerRun: (user + system) / runs }, () => process.exit());
