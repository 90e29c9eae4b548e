import { isFirstPerson, withoutHonorifics } from "../people/pronouns.js";
import { mentions } from "../text/words.js";
import type { Claim } from "./questions.js";

const anyOf = (...forms: string[]) => new RegExp(`(?<!\\p{L})(?:${forms.join("|")})(?!\\p{L})`, "iu");

/** Speakers taking a task on themselves. Accents count here: `Minh sẽ` is about Minh, and `mình sẽ` is not. */
const PROMISE = anyOf(
  "i(?:['’]ll| will| can(?!['’]t)| shall|(?:['’]m| am) (?:going to|gonna|on it))",
  "let me(?! know)|leave (?:it|that) (?:to|with) me",
  "(?<!chúng |bên |tụi )(?:tôi|mình|tớ) (?:sẽ|làm|nhận|lo)|để (?:tôi|mình|tớ|em)|toi se|de (?:toi|em)",
);
/** `Em sẽ làm` is "I will do it" or "you will do it", depending on who says it to whom. */
const PROMISE_OR_ORDER = anyOf("(?:em|anh|chị) (?:sẽ|se|làm|lam|nhận|lo)|để (?:anh|chị)");

/** What the transcript shows of a claim. */
export interface Evidence {
  /** The part that the model read. */
  script: string;
  /** All the labels in it. */
  labels: readonly (string | null)[];
  /** Who said the quote: several if it spans turns, or was said more than once. */
  speakers: readonly (string | null)[];
}

/** The owner that the transcript bears out, as it names them. */
export function ownerOf({ owner, quote }: Claim, { script, labels, speakers }: Evidence): string | null {
  const speaker = speakers.length === 1 ? (speakers[0] ?? null) : null;
  const isPromise = PROMISE.test(quote);
  if (owner === null || (isFirstPerson(owner) && !labels.includes(owner))) return isPromise ? speaker : null;

  const name = withoutHonorifics(owner);
  if (mentions(quote, name) || speakers.some((each) => mentions(each ?? "", name))) return owner;
  // Whoever else a model names for "I'll do it" is a guess.
  if (isPromise) return speaker;
  if (speaker === null && PROMISE_OR_ORDER.test(quote)) return null;
  return mentions(script, name) ? owner : null;
}
