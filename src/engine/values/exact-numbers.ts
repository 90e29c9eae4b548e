import { MillraceError } from "../../pipeline/millrace-error.js";

/** Every whole number past 2^53 has at least this many digits. */
const LONG_DIGITS = /\d{16}/;

const ESCAPE = /\\./g;
const STRING_OR_NUMBER = /"[^"]*"|-?\d[\d.eE+-]*/g;

/**
 * Refuses valid JSON text with a whole number that parsing would round. An account number that lost its last digits
 * would look right, and be wrong. `subject` names the text in the message.
 */
export function requireExactNumbers(json: string, subject: string): void {
  for (const { token } of inexactNumbers(json)) {
    throw new MillraceError(
      "invalid-input",
      `${subject}: ${token.slice(0, 40)} has too many digits for a number. Put it in quotes.`,
    );
  }
}

/** Valid JSON text with each such number in quotes, for a sender that cannot be asked to do so. */
export function quoteInexactNumbers(json: string): string {
  let quoted = "";
  let end = 0;
  for (const { token, index } of inexactNumbers(json)) {
    quoted += `${json.slice(end, index)}"${token}"`;
    end = index + token.length;
  }
  return quoted + json.slice(end);
}

function* inexactNumbers(json: string): Iterable<{ token: string; index: number }> {
  if (!LONG_DIGITS.test(json)) return;
  // One pattern for strings with their escapes would overflow the stack on millions of them.
  for (const { 0: token, index } of json.replace(ESCAPE, "__").matchAll(STRING_OR_NUMBER)) {
    if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) yield { token, index };
  }
}
