import { appendFileSync } from "node:fs";
import path from "node:path";
import { debounce, pipeline, schedule } from "../../dist/index.js";

export const QUEUES = 500;

/** The pipelines and triggers of the nodes in `triggers.test.ts`. */
export function triggersFor(role, folder) {
  if (role === "ticking") {
    const terms = { cron: "* * * * * ?", missed: "all", maxMissed: 1000, overlap: "allow" };
    return {
      pipelines: [pipeline("tick").step("note", () => {})],
      triggers: [schedule({ name: "each-second", pipeline: "tick", ...terms })],
    };
  }
  const note = ({ runId, data }) =>
    appendFileSync(path.join(folder, "batches"), `${JSON.stringify({ runId, ...data })}\n`);
  return {
    pipelines: [pipeline("reply").step("note", { concurrency: 100 }, note)],
    triggers: [debounce({ name: "chat", pipeline: "reply", quiet: "200ms", maxWait: "2s", maxSize: 20 })],
  };
}
