import type { Data } from "../../pipeline/definition.js";
import { Rejection } from "../../pipeline/errors.js";
import { hasCode } from "../../pipeline/millrace-error.js";
import { validate } from "../../pipeline/schema.js";
import { tooLarge } from "../limits.js";
import { type Stored, stepName } from "../state/task.js";
import { decode, type Encoded, encode, isPlainObject, mayHoldSecrets } from "../values/json.js";
import { isClaimCheck, sizeOf } from "../values/vault.js";
import type { Attempt } from "./attempt.js";

/** A stored value of the attempt's run, with its secrets. */
export async function readValue(attempt: Attempt, stored: Stored): Promise<unknown> {
  const json = await attempt.engine.vault.unpack(stored);
  if (mayHoldSecrets(json)) attempt.secrets = await attempt.engine.ledger.attempts.secrets(attempt.lease.runId);
  return decode(json, attempt.secrets);
}

/** The run's data: its input, with each finished step's output laid over it. Also its input as JSON text. */
export async function readData(attempt: Attempt): Promise<{ data: Data; inputJson: string }> {
  const { ledger, vault } = attempt.engine;
  const { run, outputs } = attempt.values;
  const texts = [run.input, ...outputs];
  for (const [index, stored] of texts.entries()) {
    if (stored !== null && isClaimCheck(stored)) texts[index] = await vault.unpack(stored);
  }
  if (texts.some((json) => json !== null && mayHoldSecrets(json)))
    attempt.secrets = await ledger.attempts.secrets(run.id);

  const inputJson = texts[0] as string;
  let data = decode(inputJson, attempt.secrets) as Data;
  for (let position = 0; position < outputs.length; position++) {
    const json = texts[position + 1];
    if (json) data = { ...data, ...underTodaysName(attempt, position, decode(json, attempt.secrets) as Data) };
  }
  return { data, inputJson };
}

/** An `each` or a `waitFor` adds a field of its own name. Later steps look for it under the name that it has today. */
function underTodaysName(attempt: Attempt, position: number, output: Data): Data {
  const name = stepName(attempt.values.run, position);
  if (!Object.hasOwn(output, name)) return output;
  const renamed = attempt.station.pipeline.steps.find((step) => step.kind !== "step" && step.formerly.includes(name));
  if (!renamed) return output;
  const { [name]: value, ...others } = output;
  return { ...others, [renamed.name]: value };
}

/** The data as the step's `input` schema parses it, over the rest of the data. */
export async function checkData(attempt: Attempt, data: Data): Promise<Data> {
  const { input, name } = attempt.station.step;
  if (!input) return data;
  try {
    const parsed = await validate(input, data, `The data for the step "${name}"`);
    return isPlainObject(parsed) ? { ...data, ...parsed } : data;
  } catch (error) {
    throw hasCode(error, "invalid-input") ? new Rejection("invalid-data", error.message) : error;
  }
}

/** Encodes what a step produced. Running the step again would not mend a fault in it, so that is a rejection. */
export function encodeOutput(attempt: Attempt, value: unknown, subject: string): Encoded {
  try {
    return encode(value, subject, attempt.engine.limits);
  } catch (error) {
    throw hasCode(error, "invalid-input") ? new Rejection("invalid-output", error.message) : error;
  }
}

/** Whether adding so many bytes may take the run's data over its limit. Fields that were overwritten count too. */
export function mayOverflow(attempt: Attempt, bytes: number): boolean {
  const { run, outputs } = attempt.values;
  const stored = outputs.reduce((sum, output) => sum + (output === null ? 0 : sizeOf(output)), sizeOf(run.input));
  return stored + bytes > attempt.engine.limits.dataSize;
}

/** Refuses an output that takes the run's data over its limit, by measuring the merged data itself. */
export async function requireRoom(attempt: Attempt, outputJson: string): Promise<void> {
  const { limits } = attempt.engine;
  const merged = { ...(await readData(attempt)).data, ...JSON.parse(outputJson) };
  if (Buffer.byteLength(JSON.stringify(merged)) > limits.dataSize) throw tooLarge("The run's data", limits, "dataSize");
}
