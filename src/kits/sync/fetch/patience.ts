import type { Patience } from "../config/source.js";
import type { Outage } from "../http/faults.js";
import type { Failing } from "../store/progress.js";

const DOUBTFUL_TRIES = 3;
const JITTER = 0.25;

/** How long to wait before the next try, or nothing to give up. `luck` is from 0 to 1. */
export function nextWait(
  failing: Failing,
  terms: Outage["terms"],
  patience: Patience,
  now: number,
  luck: number,
): number | undefined {
  const backoffMs = Math.min(patience.delayMs * 2 ** Math.min(failing.tries - 1, 40), patience.maxDelayMs);
  const waitMs = terms.waitMs ?? Math.round(backoffMs * (1 + JITTER * luck));
  const spentMs = now - failing.since;
  if (terms.isThrottle) return spentMs + waitMs > patience.maxWaitMs ? undefined : waitMs;
  const mostTries = Math.min(patience.attempts, terms.isDoubtful ? DOUBTFUL_TRIES : Number.POSITIVE_INFINITY);
  return failing.tries >= mostTries || spentMs >= patience.forMs ? undefined : waitMs;
}
