import { vi } from "vitest";

const START = Date.parse("2030-01-01T00:00:00.500Z");
const FAKED = ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance"];
const QUIET_TURNS = 3;
const MOST_TURNS_AT_ONE_INSTANT = 1000;

/** Stops the clock of the whole process. From then on it jumps from timer to timer, whenever all else is at rest. */
export function stopTime() {
  vi.useFakeTimers({ now: START, toFake: FAKED });
  const underWay = new Set();
  let [hasStirred, turns, instant] = [false, 0, 0];

  async function comeToRest() {
    for (let quiet = 0; quiet < QUIET_TURNS; quiet = hasStirred ? 0 : quiet + 1) {
      hasStirred = underWay.size > 0;
      await Promise.allSettled(underWay);
      await new Promise(setImmediate);
      [turns, instant] = [performance.now() === instant ? turns + 1 : 0, performance.now()];
      if (turns > MOST_TURNS_AT_ONE_INSTANT) throw new Error("The engine is spinning: it works, and never waits.");
    }
  }

  async function pass(milliseconds) {
    let isOver = false;
    setTimeout(() => (isOver = true), milliseconds);
    for (await comeToRest(); !isOver; await comeToRest()) vi.advanceTimersToNextTimer();
  }

  return {
    pass,

    /** Lets up to `limitMs` pass, and tells whether the condition came to hold. */
    async until(condition, limitMs = 60_000) {
      for (let waited = 0, step = 100; waited < limitMs; waited += step, step = Math.min(step * 1.5, 2000)) {
        if (await condition()) return true;
        await pass(step);
      }
      return false;
    },

    /** Keeps time still while real work, such as a query, is under way. */
    during(work) {
      hasStirred = true;
      underWay.add(work);
      return work.finally(() => underWay.delete(work));
    },

    /** Sets the date forwards or back, as an administrator might. Timers keep their pace. */
    shift: (milliseconds) => vi.setSystemTime(Date.now() + milliseconds),

    async resume() {
      await Promise.allSettled(underWay);
      vi.useRealTimers();
    },
  };
}
