import type { CommitHook, Logger, Progress } from "../../pipeline/context.js";
import { formatDuration } from "../../pipeline/duration.js";
import { hasCode, isOutage, MillraceError } from "../../pipeline/millrace-error.js";
import type { Baggage, RunValues, Settled } from "../contracts/ledger.js";
import type { Engine } from "../engine.js";
import type { StepMeter } from "../monitor/step-meter.js";
import { AttemptSpan } from "../monitor/tracing.js";
import type { Outcome } from "../state/outcome.js";
import { HEAD, type Lease } from "../state/task.js";
import { outcomeOfThrow, retried } from "./faults.js";
import type { Station } from "./station.js";
import { StepLog } from "./step-log.js";

const SETTLE_RETRY_MS = 250;

/** How an attempt ended, with what is to be committed along with that. */
export interface Verdict extends Baggage {
  outcome: Outcome;
  hooks?: readonly CommitHook[];
}

/** Whom an attempt tells of its end. */
export interface Overseer {
  /** Its slot is free. Its verdict may still be on the way to the ledger. */
  vacated(attempt: Attempt): void;
  /** It has nothing more to do. */
  finished(attempt: Attempt): void;
}

/** The life of one lease in a worker. Whatever ends it first wins: its step, a timeout, a takeover or a shutdown. */
export class Attempt {
  readonly engine: Engine;
  readonly station: Station;
  readonly lease: Lease;
  readonly claimedAt: number;
  progress: Progress | undefined;
  /** The run's secrets, once a value has needed them. */
  secrets: ReadonlyMap<string, string | null> | undefined;
  span: AttemptSpan | undefined;
  readonly #overseer: Overseer;
  readonly #meter: StepMeter;
  #log: StepLog | undefined;
  #values: RunValues | undefined;
  #controller: AbortController | undefined;
  #abortReason: Error | undefined;
  #cancelTimer: (() => void) | undefined;
  #cleanups: (() => Promise<unknown>)[] | undefined;
  #isOver = false;
  #isAbandoned = false;

  constructor(engine: Engine, station: Station, lease: Lease, overseer: Overseer) {
    this.engine = engine;
    this.station = station;
    this.lease = lease;
    this.claimedAt = engine.clock.now();
    this.#overseer = overseer;
    this.#meter = engine.meter.of(station);
    this.#meter.began(lease, this.claimedAt);
  }

  /** The run's values. They are there from `start` on. */
  get values(): RunValues {
    return this.#values as RunValues;
  }

  /** Made on first use, since most steps never look at it. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#abortReason) this.#controller.abort(this.#abortReason);
    return this.#controller.signal;
  }

  /** Made on first use, so that a step which logs nothing pays nothing. */
  get log(): Logger {
    this.#log ??= new StepLog(this);
    return this.#log.logger;
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  /** Runs `perform` under the step's timeout, and commits its verdict. */
  start(values: RunValues, perform: (attempt: Attempt) => Promise<Verdict>): void {
    this.#values = values;
    if (this.#isOver) return;
    if (this.#abortReason) {
      this.#end({ outcome: { kind: "release" } });
      return;
    }
    this.#cancelTimer = this.engine.clock.after(this.station.step.timeoutMs, () => this.#timeOut());
    this.span = AttemptSpan.start(values.run, this.station.step.name, this.lease);
    (this.span ? this.span.around(() => perform(this)) : perform(this)).then(
      (verdict) => this.#end(verdict),
      (thrown) => this.#end(this.#verdictOn(thrown)),
    );
  }

  /** Refuses a write of an attempt that has ended, even before the ledger knows of that. */
  requireLive(): void {
    if (this.#isOver || this.#abortReason) throw new MillraceError("fenced", "This attempt has ended.");
  }

  /** Has `cleanup` run once the attempt is over. */
  onEnd(cleanup: () => Promise<unknown>): void {
    this.#cleanups ??= [];
    this.#cleanups.push(cleanup);
  }

  /** Its run has ended. The step gets one lease to notice, during which the run keeps its lock. */
  halt(): void {
    if (this.#isOver || this.#abortReason) return;
    this.#cancelTimer?.();
    this.#cancelTimer = this.engine.clock.after(this.engine.leaseMs, () => this.#end({ outcome: { kind: "release" } }));
    this.#abort("The run has ended.");
  }

  /** Hands the task back without spending an attempt. */
  release(): void {
    if (this.#isOver) return;
    // Settling needs the run's values. If they are still being read, `start` hands the task back.
    if (this.#values) this.#end({ outcome: { kind: "release" } });
    this.#abort("The worker is stopping.");
  }

  /** Gives up without a word to the ledger: the lease is lost, or must be left to expire. */
  abandon(): void {
    this.#isAbandoned = true;
    if (this.#isOver) return;
    this.#end(undefined);
    this.#abort("The attempt lost its lease.");
  }

  #timeOut(): void {
    const message = `The step took longer than its timeout of ${formatDuration(this.station.step.timeoutMs)}.`;
    this.#end({ outcome: retried({ code: "timeout", message }, this.station.step.retry) });
    this.#abort(message, "TimeoutError");
  }

  #abort(message: string, name = "AbortError"): void {
    this.#abortReason ??= new DOMException(message, name);
    this.#controller?.abort(this.#abortReason);
  }

  #verdictOn(thrown: unknown): Verdict {
    const secrets = [...(this.secrets?.values() ?? [])].filter((text) => text !== null);
    return { outcome: outcomeOfThrow(thrown, this.station.step.retry, secrets) };
  }

  #end(verdict: Verdict | undefined): void {
    if (this.#isOver) {
      if (verdict?.holds) void this.engine.vault.tidy(verdict.holds);
      return;
    }
    this.#isOver = true;
    this.#cancelTimer?.();
    this.#meter.ended(this.lease, verdict?.outcome, this.claimedAt, this.engine.clock.now());
    this.span?.end(verdict?.outcome);
    this.#log?.close(verdict?.secrets);
    void this.#conclude(this.#values && verdict);
    this.#overseer.vacated(this);
  }

  async #conclude(verdict: Verdict | undefined): Promise<void> {
    try {
      if (verdict) await this.#commit(verdict);
    } catch (error) {
      if (!this.#isAbandoned && !hasCode(error, "closed")) {
        this.engine.log.error({ err: error, run: this.lease.runId }, "Could not record the end of an attempt");
      }
    }
    if (verdict?.holds) await this.engine.vault.tidy(verdict.holds);
    if (this.#cleanups) await Promise.allSettled(this.#cleanups.map((cleanup) => cleanup()));
    this.#overseer.finished(this);
  }

  /** Settles, for as long as an outage lasts. A verdict that the ledger cannot take becomes the step's error. */
  async #commit(first: Verdict): Promise<void> {
    const { ledger, cache, clock, log } = this.engine;
    const { lease, values } = this;
    for (let verdict = first; !this.#isAbandoned; ) {
      const { outcome, hooks, holds, secrets } = verdict;
      let settled: Settled;
      try {
        settled = await ledger.settle({ lease, run: values.run, outcome, hooks, holds, secrets });
      } catch (error) {
        if (isOutage(error)) {
          await new Promise<void>((resolve) => clock.after(SETTLE_RETRY_MS, resolve));
          continue;
        }
        if (verdict !== first || hasCode(error, "closed")) throw error;
        settled = { kind: "hook-failed", error };
      }
      if (settled.kind === "hook-failed") {
        verdict = this.#verdictOn(settled.error);
        continue;
      }
      if (settled.kind === "stale") return;
      if (outcome.kind === "done" && lease.item === HEAD) cache.advance(lease, values, outcome.output);
      if (outcome.kind === "error") {
        const fields = { run: lease.runId, step: lease.pipe, attempt: lease.attempts, code: outcome.error.code };
        log.warn(fields, `An attempt failed: ${outcome.error.message}`);
      }
      return;
    }
  }
}
