import { expect, onTestFinished, test, vi } from "vitest";
import { RunCache } from "../../src/engine/worker/run-cache.js";
import { HOUR } from "../support/fake-clock.js";
import { range } from "../support/runs.js";

test("runs that never come back do not keep new ones out of the cache for good", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const cache = new RunCache({ values: async () => [] });
  const submit = (id) => cache.expect({ id, steps: ["a"], input: "x".repeat(60_000) });
  const isCached = async (runId) => (await cache.load([{ runId, round: 0, position: 0 }]))[0] !== undefined;

  for (const n of range(300)) submit(`early ${n}`);
  expect([await isCached("early 0"), await isCached("early 299")]).toEqual([true, false]);
  vi.advanceTimersByTime(HOUR);
  submit("late");
  expect(await isCached("late")).toBe(true);
});
