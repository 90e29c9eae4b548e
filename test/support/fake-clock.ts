/**
 * A clock that a test moves ahead by hand. Between moves it keeps pace with the machine's, so that background chores
 * go on, unless it is `frozen`.
 */
export function fakeClock({ frozen = false } = {}) {
  const start = Date.now();
  const timers = new Set();
  let offset = 0;
  const now = () => (frozen ? start : Date.now()) + offset;

  function arm(timer) {
    clearTimeout(timer.handle);
    const left = timer.at - now();
    if (frozen && left > 0) return;
    timer.handle = setTimeout(fire, Math.min(Math.max(left, 0), 2 ** 31 - 1), timer).unref();
  }

  function fire(timer) {
    if (timer.at > now()) return arm(timer);
    timers.delete(timer);
    timer.callback();
  }

  return {
    now,
    after(delayMs, callback) {
      const timer = { at: now() + delayMs, callback, handle: undefined };
      timers.add(timer);
      arm(timer);
      return () => {
        clearTimeout(timer.handle);
        timers.delete(timer);
      };
    },
    advance(milliseconds) {
      offset += milliseconds;
      for (const timer of timers) arm(timer);
    },
  };
}

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
