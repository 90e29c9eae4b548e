import type { Submission } from "./work.js";

/** When a batch closes. */
export interface BatchTerms {
  quietMs: number;
  maxWaitMs: number;
  maxSize: number;
  /** Of its messages' JSON together, with a comma each. */
  maxBytes: number;
}

/** A message on its way into the ledger. */
export interface NewMessage {
  debounce: string;
  queueId: string;
  /** A hash of the two. */
  queue: string;
  json: string;
  bytes: number;
  terms: BatchTerms;
  /** Every message has one, so that a write whose reply was lost can be repeated. A null fingerprint takes any repeat. */
  key: { hash: string; fingerprint: string | null; keepMs: number };
  /** The pipeline that it feeds, and the most unfinished runs that this may have. */
  backlog: { pipeline: string; limit: number };
}

/** The ledger's answer to a message. */
export type Reception = { kind: "created" | "repeat"; batchId: string } | { kind: "mismatch" | "backlog-full" };

/** A batch that has not become a run yet. */
export interface BatchRecord {
  id: string;
  queue: string;
  /** Its place among its queue's batches that have not become runs. They are numbered without gaps. */
  number: number;
  debounce: string;
  queueId: string;
  openedAt: number;
  dueAt: number;
  size: number;
  bytes: number;
}

/** The messages that debounces are collecting. */
export interface BatchLedger {
  /** Puts the message at the end of its queue. */
  add(message: NewMessage): Promise<Reception>;
  /** Some of these debounces' batches that are due, each queue's in order, and how soon the next will be. */
  due(debounces: readonly string[]): Promise<{ found: BatchRecord[]; nextInMs: number }>;
  /** The JSON of these batches' messages, in order, by batch. */
  messages(batchIds: readonly string[]): Promise<Map<string, string[]>>;
  /** Turns a batch into its run, unless it has gained a message or its queue has an earlier batch. Tells if it did. */
  close(batch: BatchRecord, run: Submission): Promise<boolean>;
  /** Newest first. */
  list(query: { debounces?: readonly string[]; before?: string; limit: number }): Promise<BatchRecord[]>;
}
