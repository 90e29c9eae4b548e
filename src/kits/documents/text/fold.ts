/** Letters that Unicode does not decompose. Eth is here because old fonts and OCR use it for the Vietnamese Đ. */
const folded = new Map(
  Object.entries({ đ: "d", Đ: "d", ð: "d", Ð: "d", ł: "l", Ł: "l", ø: "o", Ø: "o", ı: "i", ς: "σ" }),
);

/**
 * Drops case and accents: `Đặng` becomes `dang`. The result is as long as the input, so a position found in one
 * holds in the other. Give it NFC text.
 */
export function fold(text: string): string {
  return text.replace(/[^\p{ASCII}]/gu, foldCharacter).toLowerCase();
}

function foldCharacter(character: string): string {
  let base = folded.get(character);
  if (base === undefined) {
    const bare = character
      .normalize("NFKD")
      .replace(/[\u0300-\u036f]/g, "")
      .toLowerCase();
    base = bare.length === character.length ? bare : character;
    folded.set(character, base);
  }
  return base;
}

/** A folded word, and where it stands in its text. */
export interface Word {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]`;
const WORD = new RegExp(String.raw`${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}]){1,64}`, "gu");

/** Splits text into folded words. In scripts written without spaces, each character is a word. */
export function wordsOf(text: string): Word[] {
  return Array.from(fold(text).matchAll(WORD), ({ 0: word, index }) => ({
    text: word,
    start: index,
    end: index + word.length,
  }));
}
