import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";

/** A language for OCR, and the file that holds its model. */
export interface Language {
  readonly code: string;
  readonly file: string;
}

/** Codes that people write for Tesseract's. */
const TESSERACT_CODES = new Map(
  Object.entries({ vi: "vie", en: "eng", fr: "fra", de: "deu", es: "spa", zh: "chi_sim", ja: "jpn", ko: "kor" }),
);

/** Tesseract's code for a language, which may have been given by its two letters. */
export function tesseractCode(code: string): string {
  return TESSERACT_CODES.get(code) ?? code;
}

/** Finds a language's model: in `folder` if it is there, or else in its `@tesseract.js-data` package. */
export function findLanguage(code: string, folder?: string): Language | undefined {
  const folders = [...(folder === undefined ? [] : [resolve(folder)]), ...packageFolders(code)];
  const file = folders
    .flatMap((place) => [join(place, `${code}.traineddata`), join(place, `${code}.traineddata.gz`)])
    .find((candidate) => existsSync(candidate));
  return file === undefined ? undefined : { code, file };
}

/** Says how to supply a language that was not found. */
export function missingLanguageAdvice(code: string): string {
  return `Run "npm install @tesseract.js-data/${code}", or put ${code}.traineddata in a folder and name it in languageFolder.`;
}

/** The package may be installed beside Millrace or in the user's project. */
function packageFolders(code: string): string[] {
  return [import.meta.url, join(process.cwd(), "package.json")].flatMap((importer) => {
    try {
      const root = dirname(createRequire(importer).resolve(`@tesseract.js-data/${code}/package.json`));
      return [join(root, "4.0.0_best_int"), join(root, "4.0.0")];
    } catch {
      return [];
    }
  });
}
