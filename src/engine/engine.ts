import type { Logger } from "../pipeline/context.js";
import type { Clock } from "./clock.js";
import type { Ledger } from "./contracts/ledger.js";
import type { Limits } from "./limits.js";
import type { Vault } from "./values/vault.js";
import type { RunCache } from "./worker/run-cache.js";

/** What the engine's parts share. */
export interface Engine {
  ledger: Ledger;
  vault: Vault;
  cache: RunCache;
  clock: Clock;
  log: Logger;
  limits: Limits;
  leaseMs: number;
}
