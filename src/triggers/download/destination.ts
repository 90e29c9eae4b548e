import { isPlainObject } from "../../engine/values/json.js";
import { configError, shown } from "../../pipeline/millrace-error.js";
import type { PipelineDefinition } from "../../pipeline/pipeline.js";
import type { Awaitable } from "../../pipeline/types.js";

/** The options that say where a trigger's downloads go. `Origin` is what it knows of each. */
export interface DestinationOptions<Origin> {
  pipeline?: string | PipelineDefinition;
  /** More input for each run, or a function that gives it. It is laid over `{ origin }`. */
  input?: object | ((origin: Origin) => Awaitable<object | undefined>);
}

/** `DestinationOptions`, checked. */
export interface Destination<Origin> {
  pipeline: string;
  inputOf(origin: Origin): Promise<object>;
}

/** Checks the options. A mistake throws `invalid-config`, naming its place. */
export function destinationOf<Origin>(
  { pipeline, input }: DestinationOptions<Origin>,
  place: string,
): Destination<Origin> {
  if (typeof pipeline !== "string" && pipeline?.kind !== "pipeline") {
    throw configError(`${place}, pipeline`, `expected a pipeline or its name, not ${shown(pipeline)}.`);
  }
  if (input !== undefined && typeof input !== "function" && !isPlainObject(input)) {
    throw configError(`${place}, input`, `expected an object, or a function of the origin, not ${shown(input)}.`);
  }
  return {
    pipeline: typeof pipeline === "string" ? pipeline : pipeline.name,
    inputOf: async (origin) => ({ origin, ...(typeof input === "function" ? await input(origin) : input) }),
  };
}
