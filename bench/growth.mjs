import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { PDFDocument } from "pdf-lib";
import { debounce, open, pipeline, Rejection, schedule } from "../dist/index.js";
import { documents } from "../dist/kits/documents/index.js";
import { printTable, quantile } from "./support/figures.mjs";
import { canRun, withSite } from "./support/sites.mjs";

const SETUPS = [
  { name: "Embedded", servers: [] },
  { name: "PostgreSQL", servers: ["postgres"] },
];
const range = (length) => Array.from({ length }, (_, index) => index);

/** Each load at its usual size. `time(site, count)` returns the milliseconds that so much of it took. */
const LOADS = [
  { name: "Runs", usual: 2000, time: (site, count) => runs(site, count, {}) },
  { name: "Runs under one lock", usual: 200, time: (site, count) => runs(site, count, { lock: "one" }) },
  { name: "Items of an `each`", usual: 5000, time: items },
  { name: "Messages on one queue", usual: 5000, time: (site, count) => messages(site, count, () => "one") },
  { name: "Messages, a queue each", usual: 1000, time: (site, count) => messages(site, count, (index) => index) },
  { name: "Schedules, all due at once", usual: 500, time: schedules },
  { name: "Dead letters, alerted and retried", usual: 1000, time: deadLetters },
  { name: "Pages of a PDF", usual: 300, time: pages },
];

/** What ten times each load costs. `--only` picks rows by set-up and load, such as "Embedded.*Messages". */
export default async function growth({ rounds, only }) {
  const rows = [];
  for (const setup of SETUPS) {
    const loads = LOADS.filter(({ name }) => only.test(`${setup.name} ${name}`));
    if (loads.length === 0 || !canRun(setup.name, setup.servers)) continue;
    for (const { name, usual, time } of loads) {
      const measure = (count) => withSite(setup, (site) => time(site, count));
      // The first is the compiler's warm-up, which would flatter the ratio.
      await measure(usual);
      const times = [];
      for (let round = 0; round < rounds; round++) times.push([await measure(usual), await measure(usual * 10)]);
      const [once, tenfold] = [0, 1].map(
        (size) =>
          quantile(
            times.map((pair) => pair[size]),
            0.5,
          ) / 1000,
      );
      rows.push({
        "Set-up": setup.name,
        Load: name,
        Usual: usual.toLocaleString("en"),
        Time: `${once.toFixed(2)} s`,
        "Ten times it": `${tenfold.toFixed(2)} s`,
        Ratio: (tenfold / once).toFixed(1),
      });
    }
  }
  printTable(rows);
}

async function timed(site, config, work) {
  const app = await open({ ...site, log: "silent", ...config });
  try {
    const start = performance.now();
    await work(app);
    return performance.now() - start;
  } finally {
    await app.stop();
  }
}

/** A step that adds up `weigh(data)`, and a promise for when the sum reaches `count`. */
function counting(count, weigh = () => 1) {
  let step;
  const reached = new Promise((resolve) => {
    let sum = 0;
    step = ({ data }) => {
      sum += weigh(data);
      if (sum >= count) resolve();
    };
  });
  return { pipelines: [pipeline("work").step("count", step)], reached };
}

/** All are waiting before the first starts, as after an outage. So are the messages below. */
function runs(site, count, options) {
  const { pipelines, reached } = counting(count);
  return timed(site, { pipelines }, async (app) => {
    await Promise.all(range(count).map(() => app.submit("work", options)));
    await Promise.all([app.start(), reached]);
  });
}

function items(site, count) {
  const doubling = pipeline("work").each(
    "all",
    () => range(count),
    ({ item }) => item * 2,
  );
  return timed(site, { pipelines: [doubling] }, async (app) => {
    await app.start();
    assert.equal((await app.result((await app.submit(doubling)).id)).all.length, count);
  });
}

function messages(site, count, queueOf) {
  const { pipelines, reached } = counting(count, (data) => data.messages.length);
  const triggers = [debounce({ name: "chat", pipeline: "work", quiet: 1, maxSize: 50 })];
  return timed(site, { pipelines, triggers }, async (app) => {
    await Promise.all(range(count).map((index) => app.batch("chat", { queueId: queueOf(index), data: index })));
    await Promise.all([app.start(), reached]);
  });
}

function schedules(site, count) {
  const { pipelines, reached } = counting(count);
  const triggers = range(count).map((index) => schedule({ name: `job-${index}`, pipeline: "work", cron: "@yearly" }));
  let aheadMs = 0;
  const after = (delayMs, callback) => {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  };
  return timed(site, { pipelines, triggers, clock: { now: () => Date.now() + aheadMs, after } }, async (app) => {
    await app.schedules.list({ limit: 1 });
    aheadMs = 366 * 86_400_000;
    await Promise.all([app.start(), reached]);
  });
}

function deadLetters(site, count) {
  let [isMended, heard] = [false, 0];
  const failing = pipeline("work").step("try", () => {
    if (!isMended) throw new Rejection("broken", "Not yet");
  });
  const channels = { ops: ({ data }) => (heard += data.total ?? 1) };
  return timed(site, { pipelines: [failing], channels, alerts: { to: "ops", digestEvery: 20 } }, async (app) => {
    const submitted = await Promise.all(range(count).map(() => app.submit(failing)));
    await app.start();
    while (heard < count) await sleep(5);
    for (let cursor; cursor !== null; ) cursor = (await app.deadLetters.list({ limit: 1000, cursor })).nextCursor;
    isMended = true;
    assert.equal(await app.deadLetters.retry({}), count);
    await Promise.all(submitted.map(({ id }) => app.result(id)));
  });
}

async function pages(site, count) {
  const pdfOf = async (length) => {
    const pdf = await PDFDocument.create();
    const font = await pdf.embedFont("Helvetica");
    for (const page of range(length)) {
      const lines = range(30).map((line) => `Line ${line} of page ${page} records what the parties have agreed.`);
      pdf.addPage().drawText(lines.join("\n"), { font, size: 11, x: 50, y: 780 });
    }
    return pdf.save();
  };
  const [first, file] = [await pdfOf(1), await pdfOf(count)];
  let startUpMs;
  const totalMs = await timed(site, { pipelines: [documents()] }, async (app) => {
    const read = async (content) => app.result((await app.submit("documents", { file: content })).id);
    const start = performance.now();
    await app.start();
    await read(first);
    startUpMs = performance.now() - start;
    assert.equal((await read(file)).pageCount, count);
  });
  return totalMs - startUpMs;
}
