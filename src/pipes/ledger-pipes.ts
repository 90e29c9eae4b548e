import type { PipeContext, Pipes } from "../engine/contracts/pipes.js";

/** Pipes that are the ledger's own ready rows. A worker claims at the end of each of its process's transactions. */
export function ledgerPipes({ pollMs = 1000 } = {}): Pipes {
  let context: PipeContext;
  return {
    attach(given) {
      context = given;
    },

    async serve(consumer) {
      const { ledger, clock } = context;
      let cancelTimer: (() => void) | undefined;
      let isClosed = false;
      const standing = ledger.standBy({
        order: () => consumer.order(),
        accept(claimed) {
          consumer.accept(claimed);
          if (claimed.retryInMs === undefined || isClosed) return;
          cancelTimer?.();
          cancelTimer = clock.after(claimed.retryInMs, standing.poke);
        },
      });
      const unwatch = ledger.watch(({ isForeign }) => isForeign && standing.poke());
      // In case word from another process is lost.
      const poll = setInterval(standing.poke, pollMs);
      standing.poke();
      return {
        nudge: standing.poke,
        async close() {
          isClosed = true;
          standing.cancel();
          unwatch();
          clearInterval(poll);
          cancelTimer?.();
        },
      };
    },

    check: async () => "the ledger's ready rows",
    close: async () => {},
  };
}
