// Stores a little of everything with the built package, as a data folder and as a backup.
// Usage: node test/compatibility/make-fixture.mjs NAME. A fixture that has been released is never made again.
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { open, secret } from "../../dist/index.js";
import { clockAt, siteConfig } from "./site.mjs";

const folder = path.join(import.meta.dirname, "fixtures", process.argv[2]);
if (existsSync(folder)) throw new Error(`${folder} exists. Give a new name.`);
const scratch = mkdtempSync(path.join(tmpdir(), "millrace-fixture-"));
process.chdir(scratch);
new DatabaseSync("wards.db").exec("create table wards (code text primary key, people integer) strict");

const QUOTE = "Để em đặt phòng họp nhé.";
const model = createServer(async (request, response) => {
  const asksTasks = (await text(request)).includes('{\\"tasks');
  const answer = asksTasks
    ? { tasks: [{ title: "Đặt phòng họp", quote: QUOTE, owner: null, due: null }] }
    : { summary: "Nhóm cần một phòng họp.", decisions: [] };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ choices: [{ finish_reason: "stop", message: { content: JSON.stringify(answer) } }] }));
});
await once(model.listen(0, "127.0.0.1"), "listening");

const config = siteConfig({ isBroken: true, modelUrl: `http://127.0.0.1:${model.address().port}/v1` });
const app = await open({ ...config, clock: clockAt(), dataDir: path.join(folder, "data") });
await app.start();

/** Submits a run, and returns its id once it has ended or is waiting. */
async function rested(pipeline, options) {
  const { id } = await app.submit(pipeline, options);
  while (["queued", "running"].includes((await app.get(id)).status)) await sleep(20);
  return id;
}

const sample = path.join(import.meta.dirname, "../../samples/loan-application.pdf");
const ids = {
  succeeded: await rested("echo", { input: { text: "Xin chào" }, idempotencyKey: "first" }),
  failed: await rested("orders", { input: { lines: ["tea", "late"] } }),
  waiting: await rested("orders", {
    input: { lines: ["rice"], isLarge: true, token: secret("made-up") },
    lock: "shop",
  }),
  locked: await rested("echo", { lock: "shop" }),
  delayed: await rested("echo", { delay: "1h" }),
  document: await rested("documents", { file: sample }),
  loaded: await rested("wards", {
    input: {
      records: [
        { code: "00004", people: 5 },
        { code: "00008", people: "many" },
      ],
    },
  }),
  meeting: await rested("meetings", { input: { date: "2027-01-04" }, file: { name: "hop.txt", content: QUOTE } }),
  batch: (await app.batch("chat", { queueId: "chat-1", data: "Chào shop", idempotencyKey: "first" })).batchId,
  token: (await app.keys.create({ name: "scanner", scope: "submit" })).token,
};
await app.schedules.edit("hourly", { input: { edited: true } });
await app.backup(path.join(folder, "backup"));
await app.stop();
model.close();
for (const spent of [scratch, `${folder}/data/ledger.db-shm`, `${folder}/data/ledger.db-wal`]) {
  rmSync(spent, { recursive: true, force: true });
}
writeFileSync(path.join(folder, "ids.json"), `${JSON.stringify(ids, null, 2)}\n`);
