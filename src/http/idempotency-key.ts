import type { IncomingHttpHeaders } from "node:http";
import { MillraceError } from "../pipeline/millrace-error.js";

/** The request's key. Its standard form is a quoted string, and most clients send it bare. Both name the same key. */
export function idempotencyKey({ "idempotency-key": header }: IncomingHttpHeaders): string | undefined {
  if (header === undefined) return undefined;
  const quoted = /^"((?:[^"\\]|\\["\\])*)"$/.exec(String(header))?.[1];
  const key = quoted?.replace(/\\(.)/g, "$1") ?? String(header);
  if (key === "") throw new MillraceError("invalid-input", "The Idempotency-Key is empty. Give one, or leave it out.");
  return key;
}
