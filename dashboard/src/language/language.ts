import { preference } from "../store";

/** The language of the interface. It starts as the browser's. */
export const language = preference("language", ["en", "vi"], navigator.language.startsWith("vi") ? "vi" : "en");

/** One thing, said in each language. The compiler refuses a phrase that lacks one. */
export type Translations = readonly [english: string, vietnamese: string];

type Phrase = Translations | ((...values: never[]) => Translations);

type Said<Table> = {
  readonly [Name in keyof Table]: Table[Name] extends (...values: infer Values) => unknown
    ? (...values: Values) => string
    : string;
};

/** The translation in the current language. */
export function say([english, vietnamese]: Translations): string {
  return language.get() === "vi" ? vietnamese : english;
}

/** A table of phrases. Each is read in the language of that moment. */
export function phrases<Table extends Record<string, Phrase>>(table: Table): Said<Table> {
  const said = Object.entries(table).map(([name, phrase]) => {
    const get = () => (typeof phrase === "function" ? (...values: never[]) => say(phrase(...values)) : say(phrase));
    return [name, { get }];
  });
  return Object.defineProperties({} as Said<Table>, Object.fromEntries(said));
}
