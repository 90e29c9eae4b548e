import { LRUCache } from "lru-cache";
import type { AttemptLedger, RunValues } from "../contracts/ledger.js";
import type { Lease, RunFacts, Stored } from "../state/task.js";

const MOST_BYTES = 16 * 1024 ** 2;
const BYTES_PER_RUN = 600;

interface Entry extends RunValues {
  round: number;
}

/**
 * The values of the runs that this process has seen lately, so that a step need not read what the last one wrote. A
 * run's input and committed outputs never change within a round, so an entry can be short but never wrong.
 */
export class RunCache {
  readonly #ledger: AttemptLedger;
  readonly #entries = new LRUCache<string, Entry>({ maxSize: MOST_BYTES, sizeCalculation: weigh });

  constructor(ledger: AttemptLedger) {
    this.#ledger = ledger;
  }

  /** Notes a run that is being submitted. When the cache is full, older runs, which are due sooner, keep their place. */
  expect(run: RunFacts): void {
    if (this.#entries.calculatedSize < MOST_BYTES / 2) this.#entries.set(run.id, { run, round: 0, outputs: [] });
  }

  /** Notes the output that a lease has committed. */
  advance(lease: Lease, { run, outputs }: RunValues, output: Stored | null): void {
    if (lease.position + 1 === run.steps.length) this.forget(run.id);
    else this.#entries.set(run.id, { run, round: lease.round, outputs: [...outputs, output] });
  }

  forget(runId: string): void {
    this.#entries.delete(runId);
  }

  /** For each lease, its run's values up to its step, or nothing if the run is gone. It reads the ledger once at most. */
  async load(leases: readonly Lease[]): Promise<(RunValues | undefined)[]> {
    const cached = leases.map((lease) => {
      const entry = this.#entries.get(lease.runId);
      return entry?.round === lease.round && entry.outputs.length === lease.position ? entry : undefined;
    });
    const missing = new Set(leases.filter((_, index) => !cached[index]).map(({ runId }) => runId));
    if (missing.size === 0) return cached;

    const read = new Map((await this.#ledger.values([...missing])).map((values) => [values.run.id, values]));
    return leases.map(({ runId, round, position }, index) => {
      const values = read.get(runId);
      if (cached[index] || !values || values.outputs.length < position) return cached[index];
      const entry = { run: values.run, round, outputs: values.outputs.slice(0, position) };
      this.#entries.set(runId, entry);
      return entry;
    });
  }
}

function weigh({ run, outputs }: Entry): number {
  return outputs.reduce((bytes, output) => bytes + (output?.length ?? 0), BYTES_PER_RUN + run.input.length);
}
