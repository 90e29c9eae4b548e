import type { AttemptLedger, Effect, ItemResult, RunValues } from "../../engine/contracts/ledger.js";
import type { Lease } from "../../engine/state/task.js";
import { MillraceError } from "../../pipeline/millrace-error.js";
import type { Session } from "../sql/driver.js";
import type { GroupCommit } from "../sql/group-commit.js";
import { oneOf, raw, sql } from "../sql/query.js";
import { FACT_COLUMNS, type FactRow, fromJson, toFacts } from "../sql/rows.js";
import type { Work } from "../sql/work.js";
import { stow } from "./baggage.js";
import { runHooks } from "./hooks.js";

/** The key of the row in `effects` that marks a run as restored. */
const RESTORED = "restored";

/** Runs may have gone on after their backup was taken, so from here on an effect with no record counts as unknown. */
export async function doubtEffects(work: Work): Promise<void> {
  await work.sql.run(sql`
    insert into effects (run_id, key, state) select id, ${raw(`'${RESTORED}'`)}, 'unknown' from runs
    where status <> 'succeeded' on conflict do nothing`);
}

/** What running attempts read and write. */
export function attemptLedger(reader: Session, commits: GroupCommit): AttemptLedger {
  /** Runs `write` only while the lease holds. */
  async function fenced<T>(lease: Lease, write: (work: Work) => Promise<T>): Promise<T> {
    const result = await commits.write(
      async (work) => {
        const task = work.changes.get(lease.runId, lease.item);
        return task?.fence === lease.fence && task.state !== "stopping" ? { value: await write(work) } : undefined;
      },
      [lease],
    );
    if (!result) throw new MillraceError("fenced", "This attempt was cancelled, timed out or taken over.");
    return result.value;
  }

  return {
    async values(runIds) {
      const runs = await reader.all<FactRow>(sql`select ${raw(FACT_COLUMNS)} from runs r where r.id ${oneOf(runIds)}`);
      const steps = await reader.all<{ runId: string; position: number; output: string | null }>(sql`
        select run_id, position, output from steps where run_id ${oneOf(runIds)}`);
      const found = new Map<string, RunValues>(runs.map((row) => [row.id, { run: toFacts(row), outputs: [] }]));
      for (const { runId, position, output } of steps) {
        const values = found.get(runId);
        if (values) values.outputs[position] = output;
      }
      return [...found.values()];
    },

    async secrets(runId) {
      const rows = await reader.all<{ id: string; value: string | null }>(sql`
        select id, value from secrets where run_id = ${runId}`);
      return new Map(rows.map(({ id, value }) => [id, fromJson<string>(value)]));
    },

    list: async (runId) =>
      (await reader.first<{ list: string }>(sql`select list from lists where run_id = ${runId}`))?.list,

    items: (runId, position, from, limit) =>
      reader.all<ItemResult>(sql`
        select status, output from items
        where run_id = ${runId} and position = ${position} and item >= ${from} order by item limit ${limit}`),

    beginEffect: (lease, key) =>
      fenced(lease, async (work): Promise<Effect> => {
        const begun = await work.sql.first<{ restored: number | null }>(sql`
          insert into effects (run_id, key, state) values (${lease.runId}, ${key}, 'unknown') on conflict do nothing
          returning (select 1 from effects e where e.run_id = ${lease.runId} and e.key = ${RESTORED}) as restored`);
        if (begun) return { state: begun.restored ? "unknown" : "new" };
        const query = sql`select state, outcome from effects where run_id = ${lease.runId} and key = ${key}`;
        return (await work.sql.first<Effect>(query)) as Effect;
      }),

    finishEffect: (lease, key, outcome, baggage) =>
      fenced(lease, async (work) => {
        await stow(work, lease.runId, baggage);
        await work.sql.run(sql`
          update effects set state = 'done', outcome = ${outcome} where run_id = ${lease.runId} and key = ${key}`);
      }),

    async write(lease, baggage, hook) {
      const failure = await fenced(lease, async (work) => {
        await stow(work, lease.runId, baggage);
        return hook && runHooks(work, [hook]);
      });
      if (failure) throw failure.error;
    },
  };
}
