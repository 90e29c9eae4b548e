import { hasEnded, type Run } from "../../engine/run.js";
import { visibleRun } from "../access.js";
import { Problem } from "../problem.js";
import { Reply, type ReplyDescription, route } from "../route.js";
import { runSchema } from "../schemas.js";

const LONGEST_WAIT_SECONDS = 60;
const POLL_AGAIN = { "retry-after": "1" };
const POLL_HEADER = { "Retry-After": "Seconds until it is worth asking again." };

/** Describes what `accepted` gives. */
export const ACCEPTED: ReplyDescription = {
  description: "The run is under way again.",
  schema: runSchema,
  headers: { Location: "The run's status URL.", ...POLL_HEADER },
};

/** The reply that sends a caller to a run's status URL. */
export function accepted(run: Run, headers: Record<string, string> = {}): Reply {
  return new Reply(202, run, { location: `/v1/runs/${run.id}/status`, ...POLL_AGAIN, ...headers });
}

/** A run's status URL. */
export const statusRoutes = [
  route({
    method: "GET",
    path: "/v1/runs/:id/status",
    name: "getRunStatus",
    summary: "Follow a run to its end",
    scopes: ["read", "submit"],
    headers: {
      Prefer: `\`wait=N\` holds the reply until the run ends, for N seconds (${LONGEST_WAIT_SECONDS} at most).`,
    },
    replies: {
      200: { description: "The run has not ended.", schema: runSchema, headers: POLL_HEADER },
      303: { description: "The run succeeded.", schema: runSchema, headers: { Location: "The run's result." } },
      410: { description: "The run was cancelled." },
      422: { description: "The run failed. `code` and `step` are its error's." },
    },
    async handler(call) {
      const seconds = preferredWait(call.headers.prefer);
      const run = await visibleRun(call);
      if (seconds === 0 || hasEnded(run.status)) return statusOf(run, {});
      const latest = await call.app.wait(run.id, { timeout: seconds * 1000, signal: call.signal });
      return statusOf(latest, { "preference-applied": `wait=${seconds}` });
    },
  }),

  route({
    method: "DELETE",
    path: "/v1/runs/:id/status",
    name: "cancelRun",
    summary: "Cancel a run",
    scopes: ["submit"],
    replies: {
      200: { description: "The run is cancelled.", schema: runSchema },
      409: { description: "The run had succeeded or failed." },
    },
    handler: async (call) => call.app.cancel((await visibleRun(call)).id),
  }),
];

function statusOf({ result, ...run }: Run, headers: Record<string, string>): Reply {
  if (run.status === "succeeded") return new Reply(303, run, { location: `/v1/runs/${run.id}/result`, ...headers });
  if (run.status === "cancelled") {
    throw new Problem(410, "cancelled", "The run was cancelled.", { headers, members: { run } });
  }
  if (run.status === "failed" && run.error) {
    const { code, message, step } = run.error;
    throw new Problem(422, code, message, { headers, members: { step, run } });
  }
  return new Reply(200, run, { ...POLL_AGAIN, ...headers });
}

/** RFC 7240 has a server pass over a preference that it cannot read. */
function preferredWait(header: string | string[] | undefined): number {
  const seconds = /(?:^|,)\s*wait\s*=\s*"?(\d+)"?\s*(?:[,;]|$)/i.exec(String(header))?.[1];
  return Math.min(Number(seconds ?? 0), LONGEST_WAIT_SECONDS);
}
