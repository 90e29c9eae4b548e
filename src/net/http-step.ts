import { checkChoice, checkFunction, checkOptions } from "../pipeline/checks.js";
import type { StepContext } from "../pipeline/context.js";
import type { Awaitable, Json } from "../pipeline/types.js";
import { type Answer, Endpoint } from "./endpoint.js";
import { errorOfReply } from "./replies.js";

/** The options of `httpStep`. */
export interface HttpStepOptions<Context> {
  url: string | undefined;
  /** Default: `POST`. */
  method?: "POST" | "PUT" | "PATCH";
  /** They are never logged or stored. */
  headers?: Record<string, string | undefined>;
  /** What to send, as JSON. Default: the run's data or, in an `each`, the item. */
  body?(context: Context): Awaitable<unknown>;
}

/** What an HTTP step adds to its run. A JSON reply is parsed. Any other is text, cut at 1 MiB. */
export type HttpStepResult = { response: { status: number; body: Json } };

type AnyContext = Pick<StepContext<unknown>, "data" | "once" | "signal"> & { item?: unknown };

/** The step's own `timeout` is the limit. */
const LONGEST_MS = 2 ** 31 - 1;

/**
 * A step's function that sends JSON to a URL, with an `Idempotency-Key` that is the same on every attempt. A refused
 * connection, 408, 409, 425, 429 and 5xx are retried. Any other reply but 2xx fails the run as `http-<status>`.
 */
export function httpStep<Context extends AnyContext>(
  options: HttpStepOptions<Context>,
  place = "httpStep",
): (context: Context) => Promise<HttpStepResult> {
  checkOptions(options, ["url", "method", "headers", "body"], place);
  const endpoint = new Endpoint(options.url, options.headers, place);
  const method = checkChoice(options.method ?? "POST", ["POST", "PUT", "PATCH"], `${place}, method`);
  const { body: bodyOf = ({ item, data }) => (item === undefined ? data : item) } = options;
  checkFunction(bodyOf, `${place}, body`);

  return (context) =>
    context.once("request", async (key) => {
      const body = JSON.stringify(await bodyOf(context)) ?? "null";
      const headers = { "idempotency-key": key };
      const answer = await endpoint.call({ method, headers, body, signal: context.signal, timeoutMs: LONGEST_MS });
      if (!answer.ok) throw errorOfReply(answer, endpoint.describe(answer));
      return { response: { status: answer.status, body: contentOf(answer) } };
    });
}

function contentOf({ headers, text }: Answer): Json {
  try {
    return /json/i.test(headers.get("content-type") ?? "") ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}
