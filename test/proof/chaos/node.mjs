// One process of a chaos run: a started app that takes calls from its parent.
import { appendFileSync, existsSync } from "node:fs";
import path from "node:path";
import * as millrace from "../../../dist/index.js";
import { LEASE_MS, workload } from "../trial/workload.mjs";

const { site, folder } = JSON.parse(process.argv[2]);
const note = (event) => appendFileSync(path.join(folder, "journal"), `${JSON.stringify(event)}\n`);
const luck = () => (existsSync(path.join(folder, "calm")) ? 1 : Math.random());

function send({ data }, { key }) {
  if (luck() < 0.1) throw new Error("The channel is down.");
  note({ kind: "alerted", key, count: data.total ?? 1 });
}

process.on("disconnect", () => process.exit());
let app;
process.on("SIGTERM", () => Promise.resolve(app?.stop({ timeout: "1s" })).then(() => process.exit()));
try {
  // On a busy machine, a timeout as short as the simulation's would fail healthy steps for ever.
  const config = workload(millrace, { note, luck, send }, { lingerMs: 3 * LEASE_MS, timeout: "1m" });
  app = await millrace.open({ ...config, ...site, log: "error" });
  await app.start();
} catch (error) {
  // Its ledger is out of reach. Like any supervisor, the parent starts it again.
  if (error.code === "unavailable" || error.code === "closed") process.exit();
  throw error;
}
process.on("message", ({ id, method, given }) =>
  app[method](...given).then(
    (answer) => process.send({ id, answer }),
    ({ code, message, stack }) => process.send({ id, error: { code, message, stack } }),
  ),
);
process.send({ isUp: true });
