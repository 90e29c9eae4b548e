import { MillraceError } from "../../pipeline/millrace-error.js";

/** Every whole number past 2^53 has at least this many digits. */
const LONG_DIGITS = /\d{16}/;

const ESCAPE = /\\./g;
const STRING_OR_NUMBER = /"[^"]*"|\d[\d.eE+-]*/g;

/**
 * Refuses valid JSON text with a whole number that parsing would round. An account number that lost its last digits
 * would look right, and be wrong. `subject` names the text in the message.
 */
export function requireExactNumbers(json: string, subject: string): void {
  if (!LONG_DIGITS.test(json)) return;
  // One pattern for strings with their escapes would overflow the stack on millions of them.
  for (const [token] of json.replace(ESCAPE, "").matchAll(STRING_OR_NUMBER)) {
    if (!/^\d+$/.test(token) || Number.isSafeInteger(Number(token))) continue;
    throw new MillraceError(
      "invalid-input",
      `${subject}: ${token.slice(0, 40)} has too many digits for a number. Put it in quotes.`,
    );
  }
}
