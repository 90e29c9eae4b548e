import pg from "pg";
import { MillraceError } from "../../pipeline/millrace-error.js";
import { type Result, Session } from "../sql/driver.js";
import { explain, unreachable } from "./errors.js";

const CONNECT_MS = 5000;

/** A server that is silent for this long is taken for gone. No statement of ours comes near it, migrations aside. */
const QUERY_MS = 60_000;

const INT8 = 20;

/** Big integers come as numbers, as they do from SQLite, unless a number would round them. */
export function parseBigInteger(text: string): number | bigint {
  return text.length < 16 || Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
}

const types: pg.CustomTypesConfig = {
  getTypeParser: (id, format) => (id === INT8 ? parseBigInteger : pg.types.getTypeParser(id, format)),
};

/** How to reach the server. */
export function clientConfig(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    fallback_application_name: "millrace",
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types,
  };
}

/** Connections that all have the same settings. */
export class Pool {
  readonly #pool: pg.Pool;
  readonly #settings: string;
  readonly #prepared = new WeakSet<pg.PoolClient>();
  readonly #lent = new Set<pg.PoolClient>();
  #isClosed = false;

  /** `settings` is a script that each new connection runs. */
  constructor(url: string, size: number, settings: string) {
    this.#pool = new pg.Pool({ ...clientConfig(url), max: size, idleTimeoutMillis: 60_000, allowExitOnIdle: true });
    this.#settings = settings;
    // A broken connection fails its next query, or leaves the pool. Unheard, its error would end the process.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  /** Lends a connection to `use`. One that has had an error is dropped, which also ends its transaction. */
  async use<T>(use: (client: pg.PoolClient) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw new MillraceError("closed", "The app has been stopped.");
    const client = await this.#pool.connect().catch((error) => Promise.reject(unreachable(error)));
    this.#lent.add(client);
    let isSound = false;
    try {
      if (!this.#prepared.has(client)) await script(client, this.#settings);
      this.#prepared.add(client);
      const result = await use(client);
      isSound = true;
      return result;
    } finally {
      if (this.#lent.delete(client)) client.release(!isSound);
    }
  }

  /** Closes at once, cutting off any query that is under way. */
  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    for (const client of this.#lent) client.release(true);
    this.#lent.clear();
    this.#pool.end().catch(() => {});
  }
}

/** What may be said of one statement. */
export interface StatementOptions {
  /** Has the server keep it prepared under this name. */
  name?: string;
  /** It may take any time. */
  isLong?: boolean;
  types?: pg.CustomTypesConfig;
}

/** Runs one statement. */
export async function execute(
  client: pg.PoolClient,
  text: string,
  values: readonly unknown[] = [],
  { name, isLong, types }: StatementOptions = {},
): Promise<Result> {
  const config = { text, values: values as unknown[], name, types, rowMode: "array" as const, ...patience(isLong) };
  try {
    const { fields, rows, rowCount } = await client.query(config);
    return { columns: fields?.map((field) => field.name) ?? [], rows, changed: rowCount ?? 0 };
  } catch (error) {
    throw explain(error);
  }
}

/** Runs several statements in one round trip, and returns the last one's rows. */
export async function script(client: pg.PoolClient, text: string, isLong = false): Promise<unknown[][]> {
  try {
    const results = await client.query({ text, rowMode: "array", ...patience(isLong) });
    return [results].flat().at(-1)?.rows ?? [];
  } catch (error) {
    throw explain(error);
  }
}

function patience(isLong: boolean | undefined): { query_timeout?: number } {
  return isLong ? {} : { query_timeout: QUERY_MS };
}

/** Reads, each on whichever connection is free. */
export class PooledSession extends Session {
  readonly dialect = "postgres";
  readonly #pool: Pool;

  constructor(pool: Pool) {
    super();
    this.#pool = pool;
  }

  execute(text: string, parameters?: readonly unknown[]): Promise<Result> {
    return this.#pool.use((client) => execute(client, text, parameters));
  }
}
