import type { Client } from "../../engine/client.js";
import { defineKit } from "../../engine/kit.js";

interface Tables {
  drive_folders: { id: string; watched_since: number };
}

/** The table that remembers when each folder was first watched. */
export const kit = defineKit({
  name: "drive",
  migrations: [
    (tx) =>
      tx
        .db()
        .schema.createTable("drive_folders")
        .addColumn("id", "text", (column) => column.primaryKey())
        .addColumn("watched_since", "bigint", (column) => column.notNull())
        .execute(),
  ],
});

/** When this folder was first watched. A restart keeps it, so files that came in the meantime are still taken. */
export function watchedSince(app: Client, folder: string, now: number): Promise<number> {
  return app.store.transaction(async (tx) => {
    const db = tx.db<Tables>();
    const row = { id: folder, watched_since: now };
    await db
      .insertInto("drive_folders")
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const kept = await db.selectFrom("drive_folders").selectAll().where("id", "=", folder).executeTakeFirstOrThrow();
    return Number(kept.watched_since);
  });
}
