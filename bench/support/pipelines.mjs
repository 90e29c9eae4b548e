import { setTimeout as sleep } from "node:timers/promises";
import { pipeline } from "../../dist/index.js";

export const WAIT_MS = 200;
export const SLOTS = 10;

/** Doubles the numbers below `count`, one item each, and adds them up. */
export const doubling = pipeline("doubling")
  .step("list", ({ data }) => ({ numbers: Array.from({ length: data.count }, (_, index) => index) }))
  .each(
    "doubles",
    { concurrency: 100 },
    ({ data }) => data.numbers,
    ({ data, index }) => data.numbers[index] * 2,
  )
  .step("sum", ({ data }) => ({ sum: data.doubles.reduce((sum, value) => sum + value, 0) }));

/** One step that only waits, as a call to a slow service does. */
export const waiting = pipeline("waiting").step("wait", { concurrency: SLOTS }, () => sleep(WAIT_MS));

export const config = { pipelines: [doubling, waiting], lease: "2s", log: "error" };
