import { Readable } from "node:stream";
import { MillraceError } from "../../../src/index.js";

/** A blob store in memory. `objects` is all that it holds. */
export function memoryBlobs() {
  const objects = new Map();
  return {
    objects,
    async put(name, content) {
      const chunks = [];
      for await (const chunk of content) chunks.push(chunk);
      objects.set(name, Buffer.concat(chunks));
    },
    async get(name) {
      if (objects.has(name)) return Readable.from([objects.get(name)]);
      throw new MillraceError("not-found", `There is no object ${name}.`);
    },
    delete: async (name) => void objects.delete(name),
    check: async () => "memory",
  };
}

/** A message queue in memory that, as `luck()` has it, loses, doubles and delays tickets. */
export function memoryBroker(luck) {
  const waiting = new Set();
  const receivers = new Set();

  function deliver() {
    for (const entry of waiting) {
      const receiver = [...receivers].find(({ pipe, free }) => pipe === entry.pipe && free > 0);
      if (!receiver) continue;
      waiting.delete(entry);
      // To the back, so that receivers take turns.
      receivers.delete(receiver);
      receivers.add(receiver);
      receiver.free -= 1;
      void receiver.take(entry.ticket).then(() => {
        receiver.free += 1;
        deliver();
      });
    }
  }

  function enqueue(entry) {
    waiting.add(entry);
    deliver();
  }

  return {
    async send(pipe, tickets) {
      for (const ticket of tickets) {
        const fate = luck();
        const [isLost, isLate, isDoubled] = [fate < 0.05, fate >= 0.05 && fate < 0.1, fate >= 0.1 && fate < 0.2];
        if (isLate || isDoubled) setTimeout(enqueue, luck() * 3000, { pipe, ticket });
        if (!isLost && !isLate) enqueue({ pipe, ticket });
      }
    },
    holds: async (pipe, tickets) =>
      tickets.map(({ run, item, dispatch }) =>
        [...waiting].some(
          ({ pipe: its, ticket }) =>
            its === pipe && ticket.run === run && ticket.item === item && ticket.dispatch === dispatch,
        ),
      ),
    receive(pipe, slots, take) {
      const receiver = { pipe, free: slots, take };
      receivers.add(receiver);
      deliver();
      return { close: async () => void receivers.delete(receiver) };
    },
    flush: () => waiting.clear(),
  };
}
