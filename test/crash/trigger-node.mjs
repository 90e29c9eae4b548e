// A node with a schedule or a debounce. Its argument is JSON: { config, folder, role, sender }.
import { appendFileSync } from "node:fs";
import path from "node:path";
import { open } from "../../dist/index.js";
import { QUEUES, triggersFor } from "./triggers.mjs";

const { config, folder, role, sender } = JSON.parse(process.argv[2]);
// It must not outlive a test runner that was itself killed.
process.once("disconnect", () => process.exit(1));
const app = await open({ log: "silent", ...config, ...triggersFor(role, folder) });
await app.start();
process.send("started");

/** Sends to one queue until the process is killed, and notes each message that was acknowledged. */
async function sendTo(queueId) {
  for (let number = 0; ; number++) {
    await app.batch("chat", { queueId, data: [sender, number] });
    appendFileSync(path.join(folder, "acknowledged"), `${queueId} ${sender} ${number}\n`);
  }
}
if (sender !== undefined) await Promise.all(Array.from({ length: QUEUES }, (_, queueId) => sendTo(queueId)));
