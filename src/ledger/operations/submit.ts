import type { Admission, Submission } from "../../engine/contracts/ledger.js";
import { begin, fail } from "../../engine/state/run-life.js";
import type { Task } from "../../engine/state/task.js";
import type { Operation } from "../sql/group-commit.js";
import { oneOf, sql } from "../sql/query.js";
import { insertRunKeys, insertRuns, type NewRun, type RunKey } from "../sql/rows.js";
import type { Work } from "../sql/work.js";
import { readBacklog } from "./backlog.js";
import { stow } from "./baggage.js";

/**
 * Writes new runs with their first tasks. Where two nodes take the same key at once, one fails on the key's unique
 * index, is tried again, and then finds the other's run.
 */
export const submit: Operation<Submission, Admission> = {
  // Overlapping transactions can pass a backlog limit by a batch, which a small limit would feel.
  isIndependent: ({ run, holds, backlogLimit }) => run.lock === null && !holds?.length && backlogLimit >= 100_000,

  async apply(work, submissions) {
    const backlog = await readBacklog(work, [...new Set(submissions.map(({ run }) => run.pipeline))]);
    const keys = await readKeys(
      work,
      submissions.flatMap(({ key }) => key?.hash ?? []),
    );
    const written = work.isCareful ? await work.facts(submissions.map(({ run }) => run.id)) : undefined;
    const newRuns: NewRun[] = [];
    const newKeys: RunKey[] = [];
    const doomed: Submission[] = [];
    const admissions: Admission[] = [];

    for (const submission of submissions) {
      const { run, key, caller, delayMs } = submission;
      const earlier = key && keys.get(key.hash);
      const unfinished = (backlog.get(run.pipeline) ?? 0) + (work.backlog.get(run.pipeline) ?? 0);
      if (written?.has(run.id) || earlier?.runId === run.id) {
        admissions.push({ kind: "created", id: run.id });
      } else if (earlier) {
        const isRepeat = earlier.fingerprint === key.fingerprint;
        admissions.push(isRepeat ? { kind: "repeat", id: earlier.runId } : { kind: "mismatch" });
      } else if (unfinished >= submission.backlogLimit) {
        // It may be a repeat of the very submit that filled the backlog.
        const isWritten = (await work.facts([run.id])).size > 0;
        admissions.push(isWritten ? { kind: "created", id: run.id } : { kind: "backlog-full" });
      } else {
        if (key) {
          const expiresAt = typeof key.keep === "number" ? work.now + key.keep : null;
          const row = { hash: key.hash, runId: run.id, fingerprint: key.fingerprint, expiresAt };
          keys.set(key.hash, row);
          newKeys.push(row);
        }
        const deadlineAt = run.deadlineMs === null ? null : work.now + delayMs + run.deadlineMs;
        newRuns.push({ run, caller, keyHash: key?.keep === "run" ? key.hash : null, createdAt: work.now, deadlineAt });
        if (submission.holds?.length || submission.secrets?.size) await stow(work, run.id, submission);
        begin(work.changes, run, { delayMs });
        if (submission.failure) doomed.push(submission);
        work.countBacklog(run.pipeline, 1);
        work.admitted.push(run.id);
        work.setTimer(deadlineAt);
        admissions.push({ kind: "created", id: run.id });
      }
    }
    work.queue(insertRuns, newRuns);
    work.queue(insertRunKeys, newKeys);
    if (doomed.length > 0) await failAtOnce(work, doomed);
    return admissions;
  },
};

/** Ends new runs that cannot start. */
async function failAtOnce(work: Work, submissions: readonly Submission[]): Promise<void> {
  await work.flush();
  for (const { run, failure } of submissions) {
    if (failure) fail(work.changes, run, work.changes.get(run.id) as Task, failure);
  }
}

/** Those of these keys that have been used, by hash. */
export async function readKeys(work: Work, hashes: readonly string[]): Promise<Map<string, RunKey>> {
  if (hashes.length === 0) return new Map();
  const found = await work.sql.all<RunKey>(sql`select * from run_keys where hash ${oneOf(hashes)}`);
  return new Map(found.map((key) => [key.hash, key]));
}
