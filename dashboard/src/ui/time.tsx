import { dateTime, relative } from "../language/format";
import { Store, useStore } from "../store";

const TICK_MS = 1000;

const now = new Store(Date.now());
setInterval(() => document.hidden || now.set(Date.now()), TICK_MS);

/** The time, to the second. */
export function useNow(): number {
  return useStore(now);
}

/** A moment as a distance from now, which keeps itself true. Pointing at it gives the date. */
export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={dateTime(at)}>
      {relative(at, useNow())}
    </time>
  );
}
