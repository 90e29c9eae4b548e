import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Session } from "../sql/driver.js";
import { quoted } from "../sql/query.js";
import { clientConfig } from "./connections.js";

/** A busy process rings this often at most. Each ring has every other node look for work. */
const RING_EVERY_MS = 10;
const RECONNECT_MS = 500;

/**
 * Tells other processes that the ledger has changed, by LISTEN and NOTIFY. A ring may be lost, so they poll too.
 *
 * It rings after the commit, not in it: a transaction that notifies holds a server-wide lock through its fsync, which
 * would have all nodes commit one at a time.
 */
export class Doorbell {
  readonly #url: string;
  readonly #channel: string;
  readonly #session: Session;
  readonly #self = randomUUID();
  #listener: (() => void) | undefined;
  #client: pg.Client | undefined;
  #isOwed = false;
  #isRinging = false;

  constructor(url: string, channel: string, session: Session) {
    this.#url = url;
    this.#channel = channel;
    this.#session = session;
  }

  async ring(): Promise<void> {
    this.#isOwed = true;
    if (this.#isRinging) return;
    this.#isRinging = true;
    while (this.#isOwed) await Promise.all([this.#notify(), sleep(RING_EVERY_MS)]);
    this.#isRinging = false;
  }

  /** Rings once more, for a process that is about to close and may have rung a moment ago. */
  async finish(): Promise<void> {
    if (this.#isRinging) await this.#notify();
  }

  /** Sets the listener for other processes' rings. Undefined stops listening. */
  listen(listener: (() => void) | undefined): void {
    this.#listener = listener;
    if (!listener) this.#hangUp();
    else if (!this.#client) void this.#connect();
  }

  async #notify(): Promise<void> {
    this.#isOwed = false;
    await this.#session.execute("select pg_notify($1, $2)", [this.#channel, this.#self]).catch(() => {});
  }

  async #connect(): Promise<void> {
    const client = new pg.Client(clientConfig(this.#url));
    this.#client = client;
    const reconnect = () => {
      if (this.#client !== client) return;
      this.#hangUp();
      setTimeout(() => this.listen(this.#listener), RECONNECT_MS).unref();
    };
    client.on("error", reconnect).on("end", reconnect);
    client.on("notification", ({ payload }) => payload !== this.#self && this.#listener?.());
    try {
      await client.connect();
      // Listening alone must not keep the process alive.
      (client.connection.stream as Socket).unref();
      await client.query(`listen ${quoted(this.#channel)}`);
      // Anything may have happened while nobody listened.
      this.#listener?.();
    } catch {
      reconnect();
    }
  }

  #hangUp(): void {
    this.#client?.end().catch(() => {});
    this.#client = undefined;
  }
}
