import type { Engine } from "../engine.js";
import { Routine } from "./routine.js";

const LONGEST_SLEEP_MS = 1000;
const FOREIGN_LOOK_MS = 50;

/**
 * Runs `pass` whenever one of the ledger's timers may be due: when it last asked to be, when a commit here sets one,
 * and soon after another process has written. Returns the function that stops it.
 */
export function startAlarm(engine: Engine, name: string, pass: () => Promise<number>): () => Promise<void> {
  const routine = new Routine(engine, name, LONGEST_SLEEP_MS, pass);
  const unwatch = engine.ledger.watch(({ isForeign, timerInMs }) => {
    if (isForeign || timerInMs !== undefined) routine.soon(timerInMs ?? FOREIGN_LOOK_MS);
  });
  routine.soon();
  return () => {
    unwatch();
    return routine.stop();
  };
}
