import { sql } from "kysely";
import type { Migration } from "../../../index.js";
import type { ItemStatus } from "../result.js";

/** A meeting. It is `new` until its minutes are stored, `read` until its team has been told, and then `done`. */
export interface MeetingRow {
  id: string;
  pipeline: string;
  hash: string;
  state: "new" | "read" | "done";
  /** The run that works on it, or that finished it. */
  run_id: string;
  /** Counts the times that a run has claimed it, so that two cannot take it over at once. */
  claims: number;
  created_at: number | string;
  /** JSON, as is all text that people or a model wrote. */
  facts: string;
  segments: string;
}

/** An item. Its status and day are in `item` too, and here for the follow-up's query. */
export interface ItemRow {
  meeting_id: string;
  number: number;
  status: ItemStatus;
  due: string | null;
  item: string;
  /** The run of the answer that settled it. */
  answered_by: string | null;
  /** The last run that set out to make its card. */
  tried_by: string | null;
}

/** The kit's tables. */
export interface Tables {
  meetings: MeetingRow;
  meeting_items: ItemRow;
  /** The channels that have had a meeting's summary. */
  meeting_channels: { meeting_id: string; channel: string };
  meeting_runs: { meeting_id: string; run_id: string };
}

/** The kit's schema, oldest change first. */
export const migrations: readonly Migration[] = [
  async (tx) => {
    // Compared and sorted by its bytes on both databases, whatever the server's locale.
    const key = tx.dialect === "postgres" ? 'text collate "C"' : "text";
    const statements = [
      `create table meetings (
        id ${key} primary key, pipeline ${key} not null, hash ${key} not null, state text not null,
        run_id text not null, claims integer not null, created_at bigint not null,
        facts text not null, segments text not null)`,
      "create unique index meetings_by_hash on meetings (pipeline, hash)",
      `create table meeting_items (
        meeting_id ${key} not null, number integer not null, status text not null, due ${key}, item text not null,
        answered_by text, tried_by text, primary key (meeting_id, number))`,
      "create index meeting_items_by_status on meeting_items (status, due)",
      `create table meeting_runs (
        meeting_id ${key} not null, run_id ${key} not null, primary key (meeting_id, run_id))`,
      `create table meeting_channels (
        meeting_id ${key} not null, channel ${key} not null, primary key (meeting_id, channel))`,
    ];
    for (const statement of statements) await sql.raw(statement).execute(tx.db());
  },
];
