import { MillraceError } from "../../pipeline/millrace-error.js";
import { Conflict } from "../sql/driver.js";

/** A deadlock, a serialization failure, and a prepared statement that another node's migration has outdated. */
const TRY_AGAIN = /^(40P01|40001|0A000)$/;

/** Connection faults, a lack of resources, shutdowns, our own idle timeout, and a primary that became a standby. */
const OUT_OF_SERVICE = /^(08...|53...|57...|58...|25P03|25006)$/;

const DISK_FULL = "53100";

/** The SQLSTATE of an error that the server sent. */
export function sqlState(error: unknown): string | undefined {
  const { code, severity } = (error ?? {}) as { code?: string; severity?: string };
  return severity === undefined ? undefined : code;
}

/** What the failure of a query means to the ledger. An error that the server did not send is the connection's. */
export function explain(cause: unknown): unknown {
  const state = sqlState(cause);
  const { message, routine } = cause as Error & { routine?: string };
  if (state === undefined) return cause instanceof TypeError ? cause : unreachable(cause);
  if (state === DISK_FULL) return new MillraceError("storage-full", "PostgreSQL's disk is full.", { cause });
  if (OUT_OF_SERVICE.test(state)) return unreachable(cause);
  const isOtherwiseUnsupported = state === "0A000" && routine !== "RevalidateCachedQuery";
  return TRY_AGAIN.test(state) && !isOtherwiseUnsupported ? new Conflict(message, { cause }) : cause;
}

/** The error for a server that cannot be reached, or will not let us in. */
export function unreachable(cause: unknown): MillraceError {
  const { message, code } = cause as NodeJS.ErrnoException;
  return new MillraceError("unavailable", `PostgreSQL is unavailable: ${message || code}`, { cause });
}
