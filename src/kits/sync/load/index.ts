import type { Client, Kit, PipelineDefinition, Secret } from "../../../index.js";
import type { Dialect, Session } from "../targets/connection.js";
import type { LoadOptions } from "./options.js";
import type { LoadResult } from "./result.js";

export type { Dialect, QueryResult, Session } from "../targets/connection.js";
export type { Column, ColumnType, Table } from "../targets/table.js";
export { ExactNumber, isRecord, parseExactJson, stringifyExactJson } from "./exact-json.js";
export { checkLoadOptions, LOAD_OPTIONS, type LoadOptions, type MissingOptions, type SourceRecord } from "./options.js";
export { addResults, enforce, failureOf, type LoadResult, type RejectSummary, resultOf } from "./result.js";

/** A database to load into. It holds no connection between uses, so there is nothing to close. */
export interface Target {
  readonly dialect: Dialect;
  /** The address, without any secret. */
  readonly shownAs: string;
  /** Connects for the length of `work`. An unreachable server throws a plain Error, which a step retries. */
  use<T>(work: (session: Session) => Promise<T>): Promise<T>;
}

/** Checks the URL (`mysql:`, `mariadb:`, `postgres:`, `sqlite:path`), and connects to nothing yet. */
export declare function openTarget(url: string | Secret, place: string): Target;

/** A list of records, or lists of them as they arrive. */
export type Records = readonly unknown[] | AsyncIterable<readonly unknown[]>;

/** The part of a step's context that a load needs. */
export interface LoadContext {
  app: Client;
  runId: string;
  pipeline: string;
  signal?: AbortSignal;
}

/** One table's load. */
export interface Load {
  target: Target;
  options: LoadOptions;
  /** Where the records come from, such as an endpoint's path. It is kept with rejects. */
  source: string;
  /** The same for every page of one complete fetch within the run. With `missing`, keys are noted under it. */
  fetchId?: string;
}

/**
 * Loads records, keeps the rejected ones and clears those whose key loaded. It is safe to repeat. A wrong table or key
 * gives a result with `error`; an outage, or a throw by `records`, throws.
 */
export declare function loadPage(context: LoadContext, load: Load, records: Records): Promise<LoadResult>;

/**
 * After the last page of a complete fetch: deletes or flags the rows that it lacked. Add the result to the pages'.
 * A refusal gives a result with `error`. The noted keys go when the step commits. Without `missing` it does nothing.
 */
export declare function settleMissing(
  context: LoadContext & { onCommit(hook: (tx: import("../../../index.js").Transaction) => unknown): void },
  load: Load,
): Promise<LoadResult>;

/** The tables, routes and commands of rejects. A pipeline that loads must `.use(loaderKit)`. */
export declare const loaderKit: Kit;

/** Tells `rejects retry` how this pipeline loads, with today's options. It follows the steps through `append`. */
export declare function rememberLoads(
  pipeline: PipelineDefinition,
  find: (reject: { source: string; table: string }, app: Client) => Promise<Load | undefined> | Load | undefined,
): void;

/** Reads the records of a JSON text of any size as it arrives, with exact numbers. A fault throws `invalid-input`. */
export declare class JsonRecords implements AsyncIterable<unknown[]> {
  /** `path` names the list, like `result.items`. Default: the text itself, or its `data`, if that is a list. */
  constructor(bytes: AsyncIterable<Uint8Array>, options?: { path?: string; subject?: string });
  /** Once all is read: whether there was such a list. If not, nothing was yielded, and `envelope` is the whole text. */
  readonly hasList: boolean;
  /** Once all is read: the value, with that list left empty. */
  readonly envelope: unknown;
  [Symbol.asyncIterator](): AsyncIterator<unknown[]>;
}
