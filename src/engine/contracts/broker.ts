import type { Ticket } from "./work.js";

/** A broker's connection to one consumer. */
export interface Receiver {
  close(): Promise<void>;
}

/**
 * A message queue that can carry tickets. `brokerPipes` makes pipes of it. It may lose, delay, double or reorder
 * them: the ledger sends again what is lost, and fences the rest. No method may hang while its server is down.
 */
export interface Broker {
  /** Begins to connect, without waiting. Queues are kept apart from those of other namespaces. */
  open(namespace: string, onReady: () => void): void;
  /** Whether sending is worth a try. */
  readonly isReady: boolean;
  send(pipe: string, tickets: readonly Ticket[]): Promise<void>;
  /** For each ticket, whether it is still waiting to be delivered. */
  holds(pipe: string, tickets: readonly Ticket[]): Promise<boolean[]>;
  /** Delivers the pipe's tickets, with about `slots` calls of `take` unresolved at a time. It outlasts outages. */
  receive(pipe: string, slots: number, take: (ticket: Ticket) => Promise<void>): Receiver;
  /** Tries the server without changing it. Says what it is, or throws what is wrong. It works before `open` too. */
  check(): Promise<string>;
  close(): Promise<void>;
}
