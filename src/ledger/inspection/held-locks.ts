import type { InspectionLedger } from "../../engine/contracts/monitoring.js";
import type { HeldLock, LockTurn } from "../../engine/monitor/inspection.js";
import { HEAD } from "../../engine/state/task.js";
import type { Session } from "../sql/driver.js";
import { oneOf, sql } from "../sql/query.js";
import { IS_PARKED } from "./conditions.js";

const LINE_SHOWN = 10;

interface TurnRow {
  id: string;
  lock: string;
  pipeline: string;
  status: string;
  steps: string;
  position: number | null;
  createdAt: number;
}

/** The held locks. Of other pipelines' runs, only their number shows. */
export async function readLocks(
  reader: Session,
  { pipelines, after = "", limit }: Parameters<InspectionLedger["locks"]>[0],
): Promise<{ key: string; lock: HeldLock }[]> {
  const isChosen = pipelines
    ? sql`exists (
        select 1 from lock_turns o where o.lock = g.key and (select pipeline from runs where id = o.run_id) ${oneOf(pipelines)})`
    : sql`true`;
  const lines = await reader.all<{ key: string; turns: number; lastShown: number }>(sql`
    select g.key, g.turns,
      (select max(turn) from (select turn from lock_turns where lock = g.key order by turn limit ${LINE_SHOWN + 1}) f) as last_shown
    from (select lock as key, count(*) as turns from lock_turns where lock > ${after} group by lock order by lock) g
    where ${isChosen} order by g.key limit ${limit}`);

  const locks = [];
  for (const { key, turns, lastShown } of lines) {
    const [first, ...rest] = await reader.all<TurnRow>(sql`
      select r.id, r.lock, r.pipeline, r.status, r.steps, r.created_at,
        (select position from tasks where run_id = r.id and item = ${HEAD}) as position
      from lock_turns l join runs r on r.id = l.run_id where l.lock = ${key} and l.turn <= ${lastShown} order by l.turn`);
    // It may have been freed since it was counted.
    if (!first) continue;
    const isShown = ({ pipeline }: TurnRow) => pipelines?.includes(pipeline) ?? true;
    const holder = isShown(first) ? { ...toTurn(first), failed: first.status === "failed" } : null;
    const line = rest.filter(isShown).map(toTurn);
    locks.push({ key, lock: { name: JSON.parse(first.lock), holder, waiting: turns - 1, line } });
  }
  return locks;
}

/** The lock that the pipe's runs have waited for the longest, and its holder. */
export async function readLongestLock(reader: Session, pipe: string): ReturnType<InspectionLedger["longestLock"]> {
  const holder = await reader.first<Pick<TurnRow, "id" | "lock" | "pipeline">>(sql`
    select id, lock, pipeline from runs where id = (
      select run_id from lock_turns where lock = (
        select lock from lock_turns where run_id = (
          select run_id from tasks where ${IS_PARKED} and state = 'locked' and pipe = ${pipe} order by queued_at limit 1))
      order by turn limit 1)`);
  return holder && { name: JSON.parse(holder.lock), holder: holder.id, pipeline: holder.pipeline };
}

function toTurn({ id, pipeline, steps, position, createdAt }: TurnRow): LockTurn {
  const step = position === null ? null : (JSON.parse(steps)[position] as string);
  return { id, pipeline, step, createdAt: new Date(createdAt).toISOString() };
}
