import type { StoreTransaction, Transaction } from "../../../index.js";
import type { Segment } from "../recording/index.js";
import type { MeetingItem, Minutes } from "../result.js";
import { readItem } from "./read.js";
import type { ItemRow, Tables } from "./tables.js";

/** Stores a meeting's minutes, unless it has some. Cards and answers refer to its items, so they are never replaced. */
export async function saveMinutes(tx: Transaction, minutes: Minutes, segments: readonly Segment[]): Promise<void> {
  const { id, items, ...facts } = minutes;
  const db = tx.db<Tables>();
  const update = db
    .updateTable("meetings")
    .set({ state: "read", facts: JSON.stringify(facts), segments: JSON.stringify(segments) })
    .where("id", "=", id)
    .where("state", "=", "new");
  if (!(await update.returning("id").executeTakeFirst())) return;
  for (const item of items) {
    const row = { meeting_id: id, number: item.number, ...columnsOf(item), answered_by: null, tried_by: null };
    await db.insertInto("meeting_items").values(row).execute();
  }
}

/** Records that a channel has had the meeting's summary. */
export async function markTold(tx: Transaction, id: string, channel: string): Promise<void> {
  const insert = tx.db<Tables>().insertInto("meeting_channels").values({ meeting_id: id, channel });
  await insert.onConflict((conflict) => conflict.doNothing()).execute();
}

/** Records that the meeting's team has been told. */
export async function markDone(tx: Transaction, id: string): Promise<void> {
  await tx.db<Tables>().updateTable("meetings").set({ state: "done" }).where("id", "=", id).execute();
}

/** Changes an item, and returns it as it was. Other transactions that change the meeting's items wait their turn. */
export async function changeItem(
  tx: Transaction,
  { id, number }: { id: string; number: number },
  change: Partial<MeetingItem>,
  runs: Partial<Pick<ItemRow, "answered_by" | "tried_by">> = {},
): ReturnType<typeof readItem> {
  const update = tx.db<Tables>().updateTable("meeting_items").where("meeting_id", "=", id).where("number", "=", number);
  // A write that changes nothing locks the row, in words that both databases take.
  await update.set({ number }).execute();
  const before = await readItem(tx, id, number);
  if (before) await update.set({ ...columnsOf({ ...before.item, ...change }), ...runs }).execute();
  return before;
}

/** Notes that a run holds words of this meeting, so that it is erased with it. */
export async function linkRun(tx: Transaction, id: string, runId: string): Promise<void> {
  const insert = tx.db<Tables>().insertInto("meeting_runs").values({ meeting_id: id, run_id: runId });
  await insert.onConflict((conflict) => conflict.doNothing()).execute();
}

/** Erases a meeting with its items and runs. Runs in flight go in the same transaction, so none brings it back. */
export async function erase(tx: StoreTransaction, id: string): Promise<void> {
  const db = tx.db<Tables>();
  await db.deleteFrom("meetings").where("id", "=", id).execute();
  await db.deleteFrom("meeting_items").where("meeting_id", "=", id).execute();
  await db.deleteFrom("meeting_channels").where("meeting_id", "=", id).execute();
  const runs = await db.deleteFrom("meeting_runs").where("meeting_id", "=", id).returning("run_id").execute();
  await tx.eraseRuns(runs.map(({ run_id }) => run_id));
}

function columnsOf(item: MeetingItem): Pick<ItemRow, "status" | "due" | "item"> {
  return { status: item.status, due: item.due, item: JSON.stringify(item) };
}
