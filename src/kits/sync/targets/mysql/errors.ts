import { type Fault, sentenceOf, TargetError } from "../target-error.js";

/** Errors of a row whose SQLSTATE does not say so: truncation, no default, bad text, a check, a row's size, no partition. */
const REFUSALS = [1265, 1364, 1366, 3819, 1118, 1526, 1644];
/** The account signs in by a plugin that the server lacks. MySQL sometimes says so of an unknown one. */
const NO_PLUGIN = 1524;
const DEADLOCK = 1213;
const LOCK_WAIT = 1205;
const TOO_MANY_CONNECTIONS = [1203, 1226];

const COLUMN = /(?:[Cc]olumn|Field) (?:'(?:[^']*\.)?([^']+)'|(?:`[^`]+`\.)*`([^`]+)`)|FOREIGN KEY \(`([^`]+)`/;
const CONSTRAINT = /for key '(?:[^']*\.)?([^']+)'$/;

/** Says what an error of the driver means. */
export function explain(error: unknown, shownAs: string): TargetError {
  const { errno = 0, sqlState = "", message = "" } = error as { errno?: number; sqlState?: string; message?: string };
  const [, ...columns] = COLUMN.exec(message) ?? [];
  const blame = { column: columns.find(Boolean), constraint: CONSTRAINT.exec(message)?.[1] };
  const reason = sentenceOf(error).replace(/ at row \d+\.$/, ".");
  return new TargetError(shownAs, faultOf(errno, sqlState), reason, blame);
}

function faultOf(errno: number, sqlState: string): Fault {
  if (/^2[23]/.test(sqlState) || REFUSALS.includes(errno)) return "refused";
  if (errno === DEADLOCK) return "conflict";
  if (errno === LOCK_WAIT || TOO_MANY_CONNECTIONS.includes(errno)) return "outage";
  return /^(?:28|3D|42)/.test(sqlState) || errno === NO_PLUGIN ? "lasting" : "outage";
}
