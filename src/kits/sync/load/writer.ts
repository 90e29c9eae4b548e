import { formatSize } from "../../../index.js";
import type { Connection, Refusal, Shape } from "../targets/connection.js";
import type { Column, Table } from "../targets/table.js";
import { isFault, type TargetError } from "../targets/target-error.js";
import type { Entry } from "./records.js";
import { columnsOf, groupsOf, type Item, itemsOf, lackingColumn, shapeOf } from "./shapes.js";
import { isTooLarge, splitBySize } from "./sizes.js";

const CONFLICT_TRIES = 10;

/** How a writer works. */
export interface WriterOptions {
  dryRun?: boolean;
  /** Leaves the rows that exist as they are. */
  insertOnly?: boolean;
}

/** Writes entries to one table, and marks those that the server refuses. */
export class Writer {
  readonly #connection: Connection;
  readonly #table: Table;
  readonly #key: Column[];
  readonly #options: WriterOptions;
  readonly #numbered = new Set<Column>();
  #isInTransaction = false;

  /** Without `key` columns it appends. */
  constructor(connection: Connection, table: Table, key: Column[], options: WriterOptions) {
    this.#connection = connection;
    this.#table = table;
    this.#key = key;
    this.#options = options;
  }

  /** Writes the entries that are not yet rejected. */
  async write(entries: readonly Entry[]): Promise<void> {
    const { dryRun } = this.#options;
    const { canRollBack } = this.#table;
    const isAppend = this.#key.length === 0;
    if (dryRun && !canRollBack) return;
    // An append is one transaction to its end, so that one which fails can be repeated without doubling rows.
    if ((dryRun || isAppend) && canRollBack && !this.#isInTransaction) {
      await this.#connection.begin();
      this.#isInTransaction = true;
    }
    // Where a failed statement leaves its first rows behind, it could not be halved and sent again.
    const maxBytes = isAppend && !canRollBack ? 0 : this.#connection.maxBytes;
    const items = itemsOf(
      entries.filter(({ refusal }) => !refusal),
      this.#key,
    );
    for (const group of groupsOf(items, isAppend)) {
      for (const part of splitBySize(group, maxBytes)) await this.#writeOrHalve(part);
    }
    if (dryRun) await this.#end("rollback");
  }

  /** Ends the load. */
  async finish(): Promise<void> {
    await this.#end("commit");
    if (this.#options.dryRun) return;
    for (const identity of this.#numbered) await this.#connection.catchUp?.(this.#table, identity);
  }

  /** Writes items of one shape. If the server refuses them, halves them until the cause stands alone. */
  async #writeOrHalve(items: readonly Item[], mayUpsert = true): Promise<void> {
    const [first] = items as [Item];
    const shape = shapeOf(this.#table, this.#key, columnsOf(this.#table, first.row));
    const refusal = (items.length === 1 && this.#sizeRefusal(first)) || (await this.#attempt(shape, items, mayUpsert));
    if (!refusal) return;

    if (items.length > 1) {
      const middle = Math.ceil(items.length / 2);
      await this.#writeOrHalve(items.slice(0, middle));
      await this.#writeOrHalve(items.slice(middle));
    } else if (first.entries.length > 1) {
      for (const entry of first.entries) await this.#writeOrHalve([{ row: entry.row, entries: [entry] }]);
    } else if (mayUpsert && this.#suitsUpsert(shape) && shape.columns.length < this.#table.columns.length) {
      // An upsert is checked as a new row first, so it can fail for a column that the stored row has.
      await this.#writeOrHalve(items, false);
    } else refuse(first, refusal);
  }

  async #attempt(shape: Shape, items: readonly Item[], mayUpsert: boolean): Promise<Refusal | undefined> {
    for (let tries = 1; ; tries++) {
      try {
        return void (await this.#undoably(() => this.#send(shape, items, mayUpsert)));
      } catch (error) {
        if (isFault(error, "refused")) return this.#refusalOf(error);
        if (!isFault(error, "conflict") || this.#isInTransaction || tries === CONFLICT_TRIES) throw error;
      }
    }
  }

  async #send(shape: Shape, items: readonly Item[], mayUpsert: boolean): Promise<void> {
    const connection = this.#connection;
    const rowsOf = (some: readonly Item[]) => some.map(({ row }) => row);
    for (const column of shape.columns) if (column.isIdentity) this.#numbered.add(column);
    if (mayUpsert && this.#suitsUpsert(shape)) return connection.upsert(shape, rowsOf(items));

    const found = this.#key.length > 0 ? await connection.find(shape, rowsOf(items)) : [];
    const [old, fresh] = [items.filter((_, index) => found[index]), items.filter((_, index) => !found[index])];
    if (old.length > 0 && shape.changing.length > 0 && !this.#options.insertOnly)
      await connection.update(shape, rowsOf(old));
    const lacking = lackingColumn(shape);
    if (!lacking && fresh.length > 0) await connection.insert(shape, rowsOf(fresh));
    const reason = "The record has no field for this column, and a new row needs a value there (NOT NULL).";
    if (lacking) for (const item of fresh) refuse(item, { column: lacking.name, reason });
  }

  /** An upsert draws a number for every row that lacks one, even if it exists. Frequent syncs would use them up. */
  #suitsUpsert(shape: Shape): boolean {
    const drawsNumbers = this.#table.columns.some((column) => column.isIdentity && !shape.columns.includes(column));
    const isPlain = this.#key.length > 0 && !this.#options.insertOnly;
    return isPlain && this.#table.canUpsert && !drawsNumbers && !lackingColumn(shape);
  }

  /** Outside a transaction each statement stands or falls alone, and repeating one does no harm. */
  async #undoably(send: () => Promise<void>): Promise<void> {
    if (!this.#isInTransaction) return send();
    await this.#connection.query("savepoint attempt");
    try {
      await send();
    } catch (error) {
      if (!isFault(error, "refused")) throw error;
      await this.#connection.query("rollback to savepoint attempt");
      await this.#connection.query("release savepoint attempt");
      throw error;
    }
    await this.#connection.query("release savepoint attempt");
  }

  async #end(how: "commit" | "rollback"): Promise<void> {
    if (this.#isInTransaction) await this.#connection.query(how);
    this.#isInTransaction = false;
  }

  #sizeRefusal({ row }: Item): Refusal | undefined {
    const { maxBytes, dialect } = this.#connection;
    if (!isTooLarge(row, maxBytes)) return undefined;
    const way = dialect === "mysql" ? " Raise the server's max_allowed_packet." : "";
    return {
      column: null,
      reason: `The record is larger than the ${formatSize(maxBytes)} that a statement may hold.${way}`,
    };
  }

  #refusalOf({ blame, reason }: TargetError): Refusal {
    const key = this.#table.keys.find(({ name }) => name === blame.constraint);
    return { column: key?.columns.map(({ name }) => name).join(", ") ?? blame.column ?? null, reason };
  }
}

function refuse({ entries }: Item, refusal: Refusal): void {
  for (const entry of entries) entry.refusal = refusal;
}
