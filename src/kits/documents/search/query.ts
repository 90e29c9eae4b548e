import { invalid } from "../store/filter.js";
import { wordsOf } from "../text/fold.js";
import type { Phrase } from "./dialect.js";
import { LONGEST_PHRASE } from "./passages.js";

const MOST_TERMS = 32;

/**
 * The phrases that a document must hold. Each stretch without spaces is one, so `HS-2025-004817` is found only
 * whole, and so is anything in double quotes. No other character has a meaning.
 */
export function parseQuery(query: string): Phrase[] {
  const terms = query.normalize("NFC").match(/["“][^"“”]+["”]|\S+/g) ?? [];
  const phrases = terms.flatMap((term) => {
    const words = wordsOf(term).map(({ text }) => text);
    return Array.from({ length: Math.ceil(words.length / LONGEST_PHRASE) }, (_, part) =>
      words.slice(part * LONGEST_PHRASE, (part + 1) * LONGEST_PHRASE),
    );
  });
  if (phrases.length <= MOST_TERMS) return phrases;
  throw invalid(`A search takes up to ${MOST_TERMS} words. Put a longer quotation in double quotes.`);
}
