import { createHash } from "node:crypto";
import type { Once, OnceOptions } from "../../pipeline/context.js";
import type { Awaitable } from "../../pipeline/types.js";
import { stepName } from "../state/task.js";
import { decode, fingerprint } from "../values/json.js";
import type { Attempt } from "./attempt.js";
import { encodeOutput, readValue } from "./data.js";

/** The `once` of an attempt. `item` is the value of its item, in an `each`. */
export function onceOf(attempt: Attempt, item: unknown): Once {
  let underWay: Map<string, Promise<unknown>> | undefined;
  return <T>(name: string, act: (key: string) => Awaitable<T>, options: OnceOptions<T> = {}) => {
    if (typeof name !== "string" || typeof act !== "function") {
      return Promise.reject(new TypeError("once takes a name and a function: once(name, (key) => …)"));
    }
    underWay ??= new Map();
    const effect = underWay.get(name) ?? perform(attempt, name, keyOf(attempt, item, name), act, options);
    underWay.set(name, effect);
    effect.catch(() => underWay?.delete(name));
    return effect as Promise<T>;
  };
}

async function perform<T>(
  attempt: Attempt,
  name: string,
  key: string,
  act: (key: string) => Awaitable<T>,
  { recover }: OnceOptions<T>,
): Promise<unknown> {
  const { ledger, vault } = attempt.engine;
  attempt.requireLive();
  const effect = await ledger.attempts.beginEffect(attempt.lease, key);
  if (effect.state === "done") return effect.outcome === null ? undefined : readValue(attempt, effect.outcome);

  let outcome: unknown = effect.state === "unknown" ? await recover?.(key) : undefined;
  if (outcome === undefined || outcome === null) {
    attempt.requireLive();
    outcome = await act(key);
  }
  if (outcome === undefined) {
    await ledger.attempts.finishEffect(attempt.lease, key, null, {});
    return undefined;
  }
  const encoded = encodeOutput(attempt, outcome, `The outcome of once("${name}")`);
  const packed = await vault.pack(encoded);
  try {
    await ledger.attempts.finishEffect(attempt.lease, key, packed.stored, packed);
  } finally {
    await vault.tidy(packed.holds);
  }
  if (encoded.secrets) attempt.secrets = new Map([...(attempt.secrets ?? []), ...encoded.secrets]);
  // The same as a later attempt would get.
  return decode(encoded.json, encoded.secrets);
}

/**
 * A key in the form of a UUID, which most services take. The item's value is part of it, because a rerun may select
 * another list, and its items must not inherit the outcomes of the old ones.
 */
function keyOf({ lease, values }: Attempt, item: unknown, name: string): string {
  const parts = [lease.runId, stepName(values.run, lease.position), lease.item, fingerprint(item ?? null), name];
  const hex = createHash("sha256").update(JSON.stringify(parts)).digest("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}
