const VIETNAMESE_LETTER = /[ăđơưĩũ\u1ea0-\u1ef9]/;
const SAMPLE_CHARACTERS = 200_000;

/** Common words that few other languages share. The Vietnamese ones are as typed without accents. */
const ENGLISH = new Set(
  "the and you that this with will we it is i'll have what please should by for of are can need okay thanks".split(" "),
);
const VIETNAMESE = new Set("khong duoc chung nhe cua nhung truoc tuan viec nguoi gui thu se lam xong hop".split(" "));

/** `vi` or `en` if the text is plainly in that language, and otherwise null. */
export function guessLanguage(text: string): "vi" | "en" | null {
  const sample = text.slice(0, SAMPLE_CHARACTERS).toLowerCase().replaceAll("’", "'");
  const words = sample.match(/[\p{L}']+/gu) ?? [];
  const vietnamese = words.filter((word) => VIETNAMESE_LETTER.test(word) || VIETNAMESE.has(word)).length;
  const english = words.filter((word) => ENGLISH.has(word)).length;
  if (vietnamese > english && vietnamese > 0.12 * words.length) return "vi";
  return english > 0.08 * words.length ? "en" : null;
}

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
let codesByName: Map<string, string> | undefined;

/** The short code of a language that is given as `vi`, `vi-VN`, `vie`, `Vietnamese` or `Tiếng Việt`, or else null. */
export function languageCode(given: string): string | null {
  codesByName ??= listNames();
  const wanted = given.trim().normalize("NFC").toLowerCase();
  const [subtag] = /^[a-z]{2,3}(?=$|[-_])/.exec(wanted) ?? [];
  if (subtag === undefined) return codesByName.get(wanted) ?? null;
  const { language } = new Intl.Locale(subtag);
  return namesIn("en").of(language) === undefined ? null : language;
}

function namesIn(locale: string): Intl.DisplayNames {
  return new Intl.DisplayNames(locale, { type: "language", fallback: "none" });
}

function listNames(): Map<string, string> {
  const codes = LETTERS.flatMap((first) => LETTERS.map((second) => new Intl.Locale(first + second).language));
  const named = [namesIn("en"), namesIn("vi")].flatMap((names) =>
    codes.map((code) => [names.of(code)?.toLowerCase() ?? "", code] as const),
  );
  return new Map(named.filter(([name]) => name !== ""));
}
