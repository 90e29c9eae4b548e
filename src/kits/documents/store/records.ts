import { sql } from "kysely";
import type { Database, Page, PageOptions } from "../../../index.js";
import type { DocumentRecord, DocumentSummary } from "../result.js";
import { formValues } from "../steps/content.js";
import type { Findings } from "../steps/store.js";
import { storable } from "../text/clean.js";
import { type DocumentFilter, matching } from "./filter.js";
import { fromCursor, pageSize, toCursor } from "./paging.js";
import type { DocumentRow, Reading, Tables } from "./rows.js";

/** The rows of these records, in no order. Those outside the filter are left out. */
export async function rowsById(store: Database, ids: string[], filter: DocumentFilter): Promise<DocumentRow[]> {
  if (ids.length === 0) return [];
  const documents = store.db<Tables>().selectFrom("documents").selectAll();
  return documents.where("id", "in", ids.map(storable)).where(matching(filter)).execute();
}

/** A page of rows, newest first. */
export async function listRows(store: Database, options: DocumentFilter & PageOptions): Promise<Page<DocumentRow>> {
  const limit = pageSize(options.limit);
  let query = store.db<Tables>().selectFrom("documents").selectAll().where(matching(options));
  if (options.cursor) {
    const [time, id] = fromCursor(options.cursor, /^(\d{1,15}) ([\w-]+)$/);
    query = query.where(sql<boolean>`(created_at, id) < (${Number(time)}, ${id})`);
  }
  const newestFirst = query.orderBy("created_at", "desc").orderBy("id", "desc");
  const rows = await newestFirst.limit(limit + 1).execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), nextCursor: last ? toCursor(`${last.created_at} ${last.id}`) : null };
}

/** A record's whole text. */
export async function textOf(store: Database, id: string): Promise<string> {
  const passages = store.db<Tables>().selectFrom("document_passages").select("text").where("document_id", "=", id);
  return (await passages.orderBy("position").execute()).map(({ text }) => text).join("");
}

/** A row as lists show it. */
export function toSummary(row: DocumentRow): DocumentSummary {
  const reading: Reading = JSON.parse(row.reading);
  const findings: Findings = JSON.parse(row.findings);
  return {
    id: row.id,
    pipeline: row.pipeline,
    filename: row.filename,
    mediaType: row.media_type,
    hash: row.hash,
    size: Number(row.size),
    pageCount: row.page_count,
    createdAt: new Date(Number(row.created_at)).toISOString(),
    updatedAt: new Date(Number(row.updated_at)).toISOString(),
    form: formValues(reading.form),
    fields: findings.fields,
    metadata: JSON.parse(row.metadata),
    warnings: [...reading.warnings, ...findings.warnings],
  };
}

/** A row with its pages and text. */
export async function toRecord(store: Database, row: DocumentRow): Promise<DocumentRecord> {
  const { pages }: Reading = JSON.parse(row.reading);
  return { ...toSummary(row), pages, text: await textOf(store, row.id) };
}
