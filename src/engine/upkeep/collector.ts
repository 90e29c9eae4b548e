import type { Engine } from "../engine.js";
import { collect } from "./collection.js";
import { Routine } from "./routine.js";

/** Collects now and then: each minute, or more often where things are kept for less. Returns its stop function. */
export function startCollector(engine: Engine, graceMs: number, shortestRetentionMs: number): () => Promise<void> {
  const everyMs = Math.max(1000, Math.min(60_000, graceMs, shortestRetentionMs));
  const routine: Routine = new Routine(engine, "Collecting", everyMs, async () => {
    const removed = await collect(engine, graceMs, () => routine.isStopped);
    if (removed.runs + removed.blobs > 0) engine.log.debug(removed, "Collected");
    return undefined;
  });
  routine.soon(5000);
  return () => routine.stop();
}
