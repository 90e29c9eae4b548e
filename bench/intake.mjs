import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { request } from "node:http";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { PDFDocument } from "pdf-lib";
import { startChild } from "./support/children.mjs";
import { printTable, quantile } from "./support/figures.mjs";
import { withSite } from "./support/sites.mjs";

const SCAN = new URL("../samples/loan-application-scan.pdf", import.meta.url);
const MIB = 1024 ** 2;
const PAGES = 50;

/** A server under its two heaviest loads: a huge upload, and a long scan with a short one behind it. */
export default async function intake() {
  const figures = { ...(await withServer(hugeUpload)), ...(await withServer(longScan)) };
  printTable(Object.entries(figures).map(([Measure, Figure]) => ({ Measure, Figure })));
}

function withServer(use) {
  return withSite({}, async (site) => {
    const server = startChild(import.meta.resolve("./support/server.mjs"), site);
    return server.message.then((url) => use(url, server.child)).finally(server.kill);
  });
}

async function hugeUpload(url, child) {
  async function memory() {
    child.send("memory");
    return (await once(child, "message"))[0];
  }
  const before = await memory();
  const chunk = randomBytes(MIB);
  const chunks = Array.from({ length: 1024 }, () => chunk);
  assert.deepEqual(await resultAt(await post(url, "keep", chunks)), { size: 1024 * MIB });
  const rise = (await memory()).peak - before.now;
  return { "Rise in the server's memory during a 1 GiB upload": `${Math.round(rise / 1e6)} MB` };
}

async function longScan(url) {
  const page = await readFile(SCAN);
  const [source, long] = [await PDFDocument.load(page), await PDFDocument.create()];
  for (const copy of await long.copyPages(source, Array(PAGES).fill(0))) long.addPage(copy);

  const start = performance.now();
  const longStatus = await post(url, "documents", [await long.save()]);
  let longMs;
  const longResult = resultAt(longStatus).finally(() => (longMs = performance.now() - start));
  while (!(await (await fetch(longStatus)).json()).steps[1].items?.done) await sleep(50);

  const shortStart = performance.now();
  const shortMs = post(url, "documents", [page])
    .then(resultAt)
    .then(() => performance.now() - shortStart);
  const probes = [];
  while (longMs === undefined) {
    const asked = performance.now();
    await (await fetch(`${url}/healthz`)).text();
    probes.push(performance.now() - asked);
    await sleep(20);
  }
  assert.equal((await longResult).pageCount, PAGES);
  return {
    [`A ${PAGES}-page scan`]: `${(longMs / 1000).toFixed(1)} s`,
    "A one-page scan submitted behind it": `${((await shortMs) / 1000).toFixed(1)} s`,
    [`\`/healthz\` meanwhile, p99 of ${probes.length}`]: `${quantile(probes, 0.99).toFixed(1)} ms`,
  };
}

/** Uploads the chunks as one file, and returns the run's status URL. */
async function post(url, name, chunks) {
  const upload = request(`${url}/v1/pipelines/${name}/runs?filename=upload`, { method: "POST" });
  const [[reply]] = await Promise.all([once(upload, "response"), pipeline(chunks, upload)]);
  assert.equal(reply.resume().statusCode, 202);
  return new URL(reply.headers.location, url);
}

async function resultAt(statusUrl) {
  for (;;) {
    const reply = await fetch(statusUrl, { headers: { prefer: "wait=20" } });
    const body = await reply.json();
    assert.ok(reply.ok, JSON.stringify(body));
    if (reply.redirected) return body;
  }
}
