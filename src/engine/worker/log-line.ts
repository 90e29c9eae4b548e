import { format } from "node:util";
import { BLANK, isSecretName, withoutCredentials } from "../monitor/credentials.js";

const LONGEST_MESSAGE = 2000;
const LONGEST_TEXT = 2000;
const FIELDS_BUDGET = 4000;
const DEEPEST = 5;

/** What one call of a logger said, as bounded plain JSON without secrets. */
export interface Said {
  message: string;
  fields?: Record<string, unknown>;
}

/** Reads the arguments of a logger's method, in any of pino's forms. It never throws. */
export function readLine([first, ...rest]: readonly unknown[], bound: object, secrets: readonly string[]): Said {
  try {
    const hasFields = typeof first === "object" && first !== null;
    const words = (hasFields ? rest : [first, ...rest]).map((word) => wordOf(word, secrets));
    const given = first instanceof Error ? { err: first } : hasFields ? first : {};
    const message = words[0] === undefined ? (first instanceof Error ? first.message : "") : format(...words);
    const fields = new Copier(secrets).copy({ ...bound, ...given }, 0) as Record<string, unknown>;
    return { message: clean(message, LONGEST_MESSAGE, secrets), ...(Object.keys(fields).length > 0 && { fields }) };
  } catch {
    return { message: "The step logged a value that cannot be read." };
  }
}

/** What goes into the message loses its secrets first: once formatted, fields have no names and texts are escaped. */
function wordOf(word: unknown, secrets: readonly string[]): unknown {
  if (typeof word === "string") return withoutSecrets(word, secrets);
  return typeof word === "object" ? new Copier(secrets).copy(word, 0) : word;
}

function withoutSecrets(text: string, secrets: readonly string[]): string {
  return secrets.reduce((rest, secret) => (secret ? rest.replaceAll(secret, BLANK) : rest), text);
}

/** Secrets go before the text is cut, since half of one would no longer be found. */
function clean(text: string, longest: number, secrets: readonly string[]): string {
  const kept = withoutCredentials(withoutSecrets(text, secrets).slice(0, 2 * longest));
  return kept.length > longest ? `${kept.slice(0, longest)}…` : kept;
}

/** Copies a value until its budget of characters is spent, so that neither a cycle nor a huge object costs much. */
class Copier {
  readonly #secrets: readonly string[];
  #left = FIELDS_BUDGET;

  constructor(secrets: readonly string[]) {
    this.#secrets = secrets;
  }

  copy(value: unknown, depth: number): unknown {
    this.#left -= 8;
    if (value === null || value === undefined || typeof value === "boolean") return value;
    if (typeof value === "number" && Number.isFinite(value)) return value;
    if (typeof value !== "object") return this.#text(typeof value === "function" ? "[function]" : String(value));
    if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
    if (depth >= DEEPEST) return "…";
    if (value instanceof Error) {
      const { name, message, stack, cause, code } = value as NodeJS.ErrnoException;
      return this.copy({ type: name, message, code, stack, cause }, depth);
    }
    if ("toJSON" in value && typeof value.toJSON === "function") return this.copy(value.toJSON(), depth + 1);
    return Array.isArray(value) || value instanceof Set ? this.#list(value, depth) : this.#record(value, depth);
  }

  #list(values: Iterable<unknown>, depth: number): unknown[] {
    const copied: unknown[] = [];
    for (const each of values) {
      if (this.#left <= 0) return [...copied, "…"];
      copied.push(this.copy(each, depth + 1));
    }
    return copied;
  }

  #record(value: object, depth: number): Record<string, unknown> {
    const copied: [string, unknown][] = [];
    for (const [key, each] of value instanceof Map ? value : Object.entries(value)) {
      if (this.#left <= 0) return Object.fromEntries([...copied, ["…", "…"]]);
      if (each === undefined) continue;
      const name = this.#text(String(key));
      copied.push([name, isSecretName(name) ? BLANK : this.copy(each, depth + 1)]);
    }
    return Object.fromEntries(copied);
  }

  #text(text: string): string {
    const kept = clean(text, LONGEST_TEXT, this.#secrets);
    this.#left -= kept.length;
    return kept;
  }
}
