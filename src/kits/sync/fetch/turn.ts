import { Rejection, RetryAfter } from "../../../index.js";
import { doneItems } from "../store/progress.js";
import type { FetchContext } from "./fetch.js";

const SHORTEST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 5000;

/** Returns if the endpoints that this one needs are loaded. Otherwise it gives up its slot, or fails if they have. */
export async function requireTurn({ app, runId, step, item, data }: FetchContext): Promise<void> {
  if (item.waitsFor.length === 0) return;
  // Read before the finished ones, so that every failure counted here is among the endpoints that are free to run.
  const progress = (await app.get(runId))?.steps.find(({ name }) => name === step);
  const done = await doneItems(app.store, runId);
  const awaited = item.waitsFor.find((place) => !done.has(place));
  if (awaited === undefined) return;

  const name = data.plan[awaited]?.name;
  const free = data.plan.filter(({ waitsFor }, place) => !done.has(place) && waitsFor.every((each) => done.has(each)));
  const isHopeless = (progress?.items?.failed ?? 0) >= free.length;
  if (isHopeless)
    throw new Rejection("dependency-failed", `It was not fetched, because it needs ${name}, which failed.`);
  const waitedMs = app.clock.now() - Date.parse(progress?.startedAt ?? "") || 0;
  throw new RetryAfter(
    Math.round(Math.min(Math.max(waitedMs / 10, SHORTEST_WAIT_MS), LONGEST_WAIT_MS)),
    `It waits for ${name}.`,
  );
}
