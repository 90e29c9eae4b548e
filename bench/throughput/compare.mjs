import { race } from "./race.mjs";

const YARDSTICK = "Three chained BullMQ queues";

const CASES = {
  [YARDSTICK]: { contender: "chainedQueues", servers: ["redis"], fsync: "always" },
  Embedded: { contender: "millrace", servers: [] },
  "PostgreSQL alone": { contender: "millrace", servers: ["postgres"] },
  "PostgreSQL with BullMQ": { contender: "millrace", servers: ["postgres", "redis"] },
};

/** Three-step runs that do nothing, on each set-up and on the yardstick. */
export default async function compare({ rounds, seconds, only }) {
  const chosen = Object.entries(CASES).filter(([name]) => only.test(name) || name === YARDSTICK);
  await race(Object.fromEntries(chosen), { yardstick: YARDSTICK, rounds, seconds });
}
