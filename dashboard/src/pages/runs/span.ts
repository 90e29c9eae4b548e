import type { Run } from "millrace";

/** Whether the run is over, for good or ill. */
export function hasEnded({ status }: Run): boolean {
  return status === "succeeded" || status === "failed" || status === "cancelled";
}

/** When the run began, and when it ended. One that goes on ends `now`. */
export function spanOf(run: Run, now: number): { from: number; to: number } {
  const from = Date.parse(run.createdAt);
  const times = run.steps.flatMap(({ startedAt, finishedAt }) => finishedAt ?? startedAt ?? []).map(Date.parse);
  // Dismissing a dead letter updates it long after its last step ended.
  const end = run.dismissedAt ? from : Date.parse(run.updatedAt);
  return { from, to: Math.max(from, ...times, hasEnded(run) ? end : now) };
}

/** The step that the run is at, or stopped at. */
export function currentStep({ steps }: Run): Run["steps"][number] | undefined {
  return steps.find(({ status }) => status !== "succeeded" && status !== "skipped");
}
