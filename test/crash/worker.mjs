// A worker process on the built package. Its argument is JSON: { config, folder, dieAt }.
import { open } from "../../dist/index.js";
import { pipelinesFor } from "./pipelines.mjs";

const { config, folder, dieAt } = JSON.parse(process.argv[2]);
let steps = 0;

function midStep() {
  if (++steps === dieAt) process.kill(process.pid, "SIGKILL");
}

const app = await open({
  log: "silent",
  ...config,
  pipelines: pipelinesFor({ folder, midStep, store: () => app.store }),
});
process.on("SIGTERM", () => app.stop().then(() => process.exit(0)));
// It must not outlive a test runner that was itself killed.
process.once("disconnect", () => process.exit(1));
await app.start();
process.send("started");
