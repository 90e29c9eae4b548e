import { availableParallelism, totalmem } from "node:os";
import { Pool } from "./pool.js";

const IDLE_MS = 60_000;
const OCR_MEMBER_BYTES = 512 * 1024 * 1024;

/** Checks files, reads their text and applies field rules. It is apart from OCR so that none of that waits for a scan. */
export const quickPool = new Pool({
  size: Math.max(2, Math.min(8, availableParallelism())),
  niceness: 2,
  idleMs: IDLE_MS,
});

const ocrPools = new Map<number, Pool>();

/** The OCR pool of this size. Pipelines share it, so a second one does not double the load on the machine. */
export function ocrPool(size: number): Pool {
  const pool = ocrPools.get(size) ?? new Pool({ size, niceness: 5, idleMs: IDLE_MS });
  ocrPools.set(size, pool);
  return pool;
}

/** One member for each core, unless the machine or its container lacks the memory. */
export function defaultOcrConcurrency(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return Math.max(1, Math.min(availableParallelism(), Math.floor(memory / OCR_MEMBER_BYTES)));
}
