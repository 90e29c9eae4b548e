import type { Engine } from "../engine.js";
import { Routine } from "./routine.js";

/** Scrubbing holds writers up for a moment, so erasures are gathered for this long. */
const GATHER_MS = 500;
const LOOK_MS = 60_000;

/** Clears ended runs' secrets out of the database's own files. Returns the function that stops it. */
export function startScrubber(engine: Engine): () => Promise<void> {
  let isOwed = false;
  const routine = new Routine(engine, "Scrubbing", LOOK_MS, async () => {
    if (!isOwed) return undefined;
    isOwed = false;
    await engine.ledger.upkeep.scrub().catch((error) => {
      isOwed = true;
      throw error;
    });
    return undefined;
  });
  const unwatch = engine.ledger.watch(({ erasedSecrets }) => {
    if (!erasedSecrets) return;
    isOwed = true;
    routine.soon(GATHER_MS);
  });
  return () => {
    unwatch();
    return routine.stop();
  };
}
