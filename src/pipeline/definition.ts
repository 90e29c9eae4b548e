import { checkChoice, checkCount, checkFunction, checkName, checkOptions } from "./checks.js";
import type { ItemContext, RunContext, StepContext } from "./context.js";
import { toMilliseconds, toPositiveMilliseconds } from "./duration.js";
import type { Conditional, EachOptions, RateLimit, RetryOptions, StepOptions, WaitOptions } from "./options.js";
import { checkSchema, type Schema } from "./schema.js";

/** A run's data, as the engine sees it. */
export type Data = Record<string, unknown>;

/** `RetryOptions` with the defaults filled in. Null means no limit. */
export interface RetryPolicy {
  attempts: number | null;
  forMs: number | null;
  delayMs: number;
  maxDelayMs: number;
  maxWaitMs: number;
}

/** `RateLimit`, checked. */
export interface Quota {
  name: string | undefined;
  max: number;
  perMs: number;
}

interface Common {
  name: string;
  formerly: readonly string[];
  concurrency: number;
  globalConcurrency: number | undefined;
  rateLimit: Quota | undefined;
  timeoutMs: number;
  retry: RetryPolicy;
  input: Schema | undefined;
  when: Conditional<Data>["when"] | undefined;
}

/** A step made by `step`. */
export interface PlainStep extends Common {
  kind: "step";
  run: (context: StepContext<Data>) => unknown;
}

/** A step made by `each`. */
export interface EachStep extends Common {
  kind: "each";
  ordered: boolean;
  collect: boolean;
  select: (context: RunContext<Data>) => unknown;
  run: (context: ItemContext<Data, unknown>) => unknown;
}

/** A step made by `waitFor`. */
export interface WaitStep extends Common {
  kind: "wait";
  schema: Schema | undefined;
  waitMs: number | null;
  onTimeout: "fail" | "continue";
}

/** A step with its options checked and its defaults filled in. */
export type Step = PlainStep | EachStep | WaitStep;

type Given<Options> = Options & Partial<Conditional<Data>>;

const STEP_OPTIONS = ["concurrency", "timeout", "retry", "globalConcurrency", "rateLimit", "input", "when", "formerly"];

/** Checks the arguments of `step`. `place` names the step in messages. */
export function plainStep(place: string, name: string, options: Given<StepOptions>, run: PlainStep["run"]): PlainStep {
  checkOptions(options, STEP_OPTIONS, place);
  checkFunction(run, `${place}, last argument`);
  return { kind: "step", ...common(place, name, options), run };
}

/** Checks the arguments of `each`. */
export function eachStep(
  place: string,
  name: string,
  options: Given<EachOptions>,
  select: EachStep["select"],
  run: EachStep["run"],
): EachStep {
  checkOptions(options, [...STEP_OPTIONS, "ordered", "onItemFailure"], place);
  checkFunction(select, `${place}, the selector of its items`);
  checkFunction(run, `${place}, last argument`);
  const ordered = checkChoice(options.ordered ?? false, [true, false], `${place}, ordered`);
  const onItemFailure = checkChoice(options.onItemFailure ?? "fail", ["fail", "collect"], `${place}, onItemFailure`);
  return { kind: "each", ...common(place, name, options), ordered, collect: onItemFailure === "collect", select, run };
}

/** Checks the arguments of `waitFor`. */
export function waitStep(place: string, name: string, options: Given<WaitOptions>): WaitStep {
  checkOptions(options, ["schema", "timeout", "onTimeout", "when", "formerly"], place);
  return {
    kind: "wait",
    ...common(place, name, { when: options.when, formerly: options.formerly }),
    schema: checkSchema(options.schema, `${place}, schema`),
    waitMs: options.timeout === undefined ? null : toMilliseconds(options.timeout, `${place}, timeout`),
    onTimeout: checkChoice(options.onTimeout ?? "fail", ["fail", "continue"], `${place}, onTimeout`),
  };
}

function common(place: string, name: string, options: Given<StepOptions>): Common {
  const { globalConcurrency, rateLimit, when } = options;
  if (when !== undefined) checkFunction(when, `${place}, when`);
  return {
    name: checkName(name, place),
    formerly: [options.formerly ?? []].flat().map((former) => checkName(former, `${place}, formerly`)),
    concurrency: checkCount(options.concurrency ?? 32, `${place}, concurrency`),
    globalConcurrency:
      globalConcurrency === undefined ? undefined : checkCount(globalConcurrency, `${place}, globalConcurrency`),
    rateLimit: rateLimit === undefined ? undefined : quota(`${place}, rateLimit`, rateLimit),
    timeoutMs: toPositiveMilliseconds(options.timeout ?? "10m", `${place}, timeout`),
    retry: retryPolicy(`${place}, retry`, options.retry ?? {}),
    input: checkSchema(options.input, `${place}, input`),
    when,
  };
}

function quota(place: string, limit: RateLimit): Quota {
  checkOptions(limit, ["max", "per", "name"], place);
  return {
    name: limit.name === undefined ? undefined : checkName(limit.name, `${place}.name`),
    max: checkCount(limit.max, `${place}.max`),
    perMs: toPositiveMilliseconds(limit.per, `${place}.per`),
  };
}

function retryPolicy(place: string, retry: RetryOptions): RetryPolicy {
  checkOptions(retry, ["attempts", "delay", "for", "maxDelay", "maxWait"], place);
  const forMs = retry.for === undefined ? null : toMilliseconds(retry.for, `${place}.for`);
  const isUnlimited = forMs !== null && retry.attempts === undefined;
  const delayMs = toMilliseconds(retry.delay ?? "1s", `${place}.delay`);
  return {
    attempts: isUnlimited ? null : checkCount(retry.attempts ?? 3, `${place}.attempts`),
    forMs,
    delayMs,
    maxDelayMs: toMilliseconds(retry.maxDelay ?? Math.max(delayMs, 300_000), `${place}.maxDelay`),
    maxWaitMs: toMilliseconds(retry.maxWait ?? "24h", `${place}.maxWait`),
  };
}
