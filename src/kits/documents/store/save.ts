import type { JsonObject, Transaction } from "../../../index.js";
import type { Passages } from "../search/passages.js";
import { indexFor } from "../search/search-index.js";
import type { Findings } from "../steps/store.js";
import { storable } from "../text/clean.js";
import { blobOwner, inBatches, type Reading, type Tables } from "./rows.js";
import { valueRows } from "./values.js";

/** All that goes into a record. */
export interface NewDocument {
  readonly id: string;
  readonly pipeline: string;
  readonly filename: string;
  readonly mediaType: string;
  readonly hash: string;
  readonly size: number;
  readonly pageCount: number | null;
  readonly metadata: JsonObject;
  readonly reading: Reading;
  readonly findings: Findings;
  readonly passages: Passages;
}

/** Writes a record. If it is there already, what was read is replaced, and its name, metadata and date stay. */
export async function save(tx: Transaction, document: NewDocument, runId: string): Promise<void> {
  const { id, pipeline, hash, size, metadata, findings, passages } = document;
  const db = tx.db<Tables>();
  const read = {
    media_type: document.mediaType,
    page_count: document.pageCount,
    reading: JSON.stringify(document.reading),
    updated_at: tx.now,
  };

  const { numUpdatedRows } = await db.updateTable("documents").set(read).where("id", "=", id).executeTakeFirstOrThrow();
  if (numUpdatedRows > 0) {
    await eraseText(tx, id);
    await saveFindings(tx, id, findings);
  } else {
    const given = {
      id,
      pipeline,
      filename: storable(document.filename),
      hash,
      size,
      metadata: JSON.stringify(metadata),
    };
    const row = { ...given, ...read, findings: JSON.stringify(findings), created_at: tx.now };
    await db.insertInto("documents").values(row).execute();
    const values = [...valueRows(id, "metadata", metadata), ...valueRows(id, "field", findings.fields)];
    await inBatches(values, (batch) => db.insertInto("document_values").values(batch).execute());
    await tx.blobs.retain({ hash, size }, blobOwner(id));
  }

  const rows = passages.stored.map((passage) => ({ document_id: id, ...passage }));
  await inBatches(rows, (batch) => db.insertInto("document_passages").values(batch).execute());
  await inBatches(passages.indexed, (batch) => indexFor(tx).add(tx, id, batch));
  await linkRun(tx, id, runId);
}

/** Replaces what the rules found in a record. Returns false if the record is gone. */
export async function saveFindings(tx: Transaction, id: string, findings: Findings): Promise<boolean> {
  const db = tx.db<Tables>();
  const changes = { findings: JSON.stringify(findings), updated_at: tx.now };
  const updated = await db.updateTable("documents").set(changes).where("id", "=", id).executeTakeFirstOrThrow();
  if (updated.numUpdatedRows === 0n) return false;
  await db.deleteFrom("document_values").where("document_id", "=", id).where("kind", "=", "field").execute();
  await inBatches(valueRows(id, "field", findings.fields), (rows) =>
    db.insertInto("document_values").values(rows).execute(),
  );
  return true;
}

/**
 * Whether a run may replace the record that its input names: only one of its own pipeline, with the same bytes.
 * It asks by an update so as to hold the row against a delete.
 */
export async function canReread(
  tx: Transaction,
  { id, pipeline, hash }: Pick<NewDocument, "id" | "pipeline" | "hash">,
): Promise<boolean> {
  const { numUpdatedRows } = await tx
    .db<Tables>()
    .updateTable("documents")
    .set({ hash })
    .where((row) => row.and({ id: storable(id), pipeline, hash }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** Notes that a run holds a copy of a record's text. */
export async function linkRun(tx: Transaction, id: string, runId: string): Promise<void> {
  await tx
    .db<Tables>()
    .insertInto("document_runs")
    .values({ document_id: id, run_id: runId })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** Deletes a record's text, and its words from the index. */
export async function eraseText(tx: Transaction, id: string): Promise<void> {
  await indexFor(tx).remove(tx, id);
  await tx.db<Tables>().deleteFrom("document_passages").where("document_id", "=", id).execute();
}
