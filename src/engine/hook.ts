import type { IncomingHttpHeaders } from "node:http";
import type { Client } from "./client.js";

/** A delivery to `POST /v1/hooks/{name}`. */
export interface HookRequest {
  app: Client;
  /** By their names in lower case. */
  headers: IncomingHttpHeaders;
  /** The bytes exactly as they were sent. */
  body: Buffer;
}

/** The part of a trigger that takes deliveries at `POST /v1/hooks/{name}`. */
export interface Hook {
  readonly name: string;
  /** A signed hook checks its callers itself. Any other needs an API key, wherever the rest of the API does. */
  readonly isSigned: boolean;
  /** Returns the reply, with a JSON body. A `MillraceError` with the code `bad-signature` becomes a 401. */
  receive(request: HookRequest): Promise<{ status: number; body: unknown }>;
}
