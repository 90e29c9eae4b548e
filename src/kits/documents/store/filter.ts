import { type RawBuilder, sql } from "kysely";
import { MillraceError } from "../../../index.js";
import { storable } from "../text/clean.js";
import type { ValueRow } from "./rows.js";
import { comparableName, comparableText } from "./values.js";

/** The bounds of a range, and the SQL for each. */
export const BOUNDS = { gt: ">", gte: ">=", lt: "<", lte: "<=" } as const;

/** A value to equal, null for one that was not found, or a range of numbers or of `YYYY-MM-DD` dates. */
export type Condition = string | number | boolean | null | { [Bound in keyof typeof BOUNDS]?: string | number };

/** Which documents to take. All the conditions must hold. */
export interface DocumentFilter {
  /** One name, or several. */
  pipeline?: string | readonly string[];
  /** By name; a nested value has a dotted one. */
  metadata?: Readonly<Record<string, Condition>>;
  fields?: Readonly<Record<string, Condition>>;
  /** Stored at or after this time. A bare date means the start of that day in UTC. */
  since?: string | Date;
  /** Stored at or before this time. A bare date takes in that whole day. */
  until?: string | Date;
}

const DAY_MS = 86_400_000;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/;

/** The SQL condition on the table `documents` that a filter stands for. */
export function matching({ pipeline, metadata = {}, fields = {}, since, until }: DocumentFilter): RawBuilder<boolean> {
  const conditions = [
    ...Object.entries(metadata).map((entry) => hasValue("metadata", ...entry)),
    ...Object.entries(fields).map((entry) => hasValue("field", ...entry)),
  ];
  if (pipeline !== undefined) {
    const names = [pipeline].flat().map(storable);
    conditions.push(names.length === 0 ? sql`1 = 0` : sql`documents.pipeline in (${sql.join(names)})`);
  }
  if (since !== undefined) conditions.push(sql`documents.created_at >= ${spanOf(since, "since").first}`);
  if (until !== undefined) conditions.push(sql`documents.created_at <= ${spanOf(until, "until").last}`);
  return sql<boolean>`${sql.join([sql`1 = 1`, ...conditions], sql` and `)}`;
}

function hasValue(kind: ValueRow["kind"], name: string, condition: Condition): RawBuilder<unknown> {
  const tests =
    condition === null
      ? [sql`v.text is null`]
      : typeof condition === "object"
        ? Object.entries(condition).flatMap(([bound, limit]) => (limit === undefined ? [] : within(name, bound, limit)))
        : [sql`v.text = ${comparableText(condition)}`];
  return sql`documents.id in (
    select v.document_id from document_values v
    where ${sql.join([sql`v.kind = ${kind}`, sql`v.name = ${comparableName(name)}`, ...tests], sql` and `)})`;
}

function within(name: string, bound: string, limit: string | number): RawBuilder<unknown> {
  if (!Object.hasOwn(BOUNDS, bound)) throw invalid(`"${bound}" is not a bound for ${name}. Use gt, gte, lt or lte.`);
  const operator = sql.raw(BOUNDS[bound as keyof typeof BOUNDS]);
  const text = String(limit);
  if (/^-?\d+(\.\d+)?(e[+-]?\d{1,2})?$/.test(text)) return sql`v.number ${operator} ${Number(text)}`;
  if (ISO_TIME.test(text)) return sql`v.text like '____-__-__%' and v.text ${operator} ${text}`;
  throw invalid(`"${text}" cannot bound ${name}. Write a number like 1275.5, or a date like 2026-12-25.`);
}

function spanOf(time: string | Date, name: string): { first: number; last: number } {
  const [, day, clock] = typeof time === "string" ? (ISO_TIME.exec(time) ?? []) : [];
  const isRealDay = day !== undefined && new Date(day).getUTCDate() === Number(day.slice(8));
  const first = time instanceof Date || isRealDay ? new Date(time).getTime() : Number.NaN;
  if (Number.isNaN(first)) throw invalid(`${name} must be like 2026-12-25 or 2026-12-25T09:00+07:00, not "${time}".`);
  return { first, last: day && !clock ? first + DAY_MS - 1 : first };
}

/** The refusal of a wrong filter or query. */
export function invalid(message: string): MillraceError {
  return new MillraceError("invalid-input", message);
}
