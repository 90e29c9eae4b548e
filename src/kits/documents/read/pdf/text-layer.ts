import { cleanText } from "../../text/clean.js";
import { memoryAt, pdfium, readString, withMemory } from "./pdfium.js";

/** A rectangle in page space, where y grows upwards. */
export interface Box {
  readonly left: number;
  readonly bottom: number;
  readonly right: number;
  readonly top: number;
}

const SAMPLE_SIZE = 24;

/** PDFium joins a word that was broken at the end of a line, and marks the place of the hyphen. */
const BROKEN_WORD = /[\ufffe\cB](?=(.?))/gu;

/** The characters of one page. */
export class TextLayer {
  readonly #handle: number;
  readonly #length: number;

  private constructor(page: number, quarterTurns: number) {
    pdfium.FPDFPage_SetRotation(page, quarterTurns);
    this.#handle = pdfium.FPDFText_LoadPage(page);
    this.#length = Math.max(0, pdfium.FPDFText_CountChars(this.#handle));
  }

  /**
   * Lends `use` the page's text. PDFium scrambles lines that are not upright on the displayed page, so the page is
   * turned until most of them are, whatever its `/Rotate` says.
   */
  static with<T>(page: number, use: (layer: TextLayer) => T): T {
    const rotation = pdfium.FPDFPage_GetRotation(page);
    let layer = new TextLayer(page, 0);
    const turns = layer.#turnsToUpright();
    if (turns !== 0) {
      pdfium.FPDFText_ClosePage(layer.#handle);
      layer = new TextLayer(page, turns);
    }
    try {
      return use(layer);
    } finally {
      pdfium.FPDFText_ClosePage(layer.#handle);
      pdfium.FPDFPage_SetRotation(page, rotation);
    }
  }

  /** All the text, in the order that it was drawn. */
  text(): string {
    const raw = withMemory((this.#length + 1) * 4, (pointer) => {
      const written = pdfium.FPDFText_GetText(this.#handle, 0, this.#length, pointer);
      return memoryAt(pointer, Math.max(0, written - 1) * 2).toString("utf16le");
    });
    return cleanText(raw.replace(BROKEN_WORD, (_, next: string) => (/\p{Ll}/u.test(next) ? "" : "-")));
  }

  /** The text inside a box. */
  textIn({ left, top, right, bottom }: Box): string {
    const fill = (pointer: number, bytes: number) =>
      2 + 2 * pdfium.FPDFText_GetBoundedText(this.#handle, left, top, right, bottom, pointer, bytes / 2);
    return cleanText(readString(fill));
  }

  /** The share of characters whose font does not say which letters they are. */
  unmappedShare(): number {
    const unmapped = this.#sample((index) => pdfium.FPDFText_HasUnicodeMapError(this.#handle, index));
    return unmapped.filter((flag) => flag === 1).length / Math.max(1, unmapped.length);
  }

  #turnsToUpright(): number {
    const clockwise = this.#sample((index) => pdfium.FPDFText_GetCharAngle(this.#handle, index));
    const turns = clockwise.map((radians) => (4 - Math.round(radians / (Math.PI / 2))) % 4);
    const isUsual = (turn: number) => turns.filter((other) => other === turn).length > turns.length / 2;
    return [1, 2, 3].find(isUsual) ?? 0;
  }

  #sample(measure: (index: number) => number): number[] {
    const size = Math.min(SAMPLE_SIZE, this.#length);
    return Array.from({ length: size }, (_, step) => Math.floor((step * this.#length) / size))
      .filter((index) => pdfium.FPDFText_IsGenerated(this.#handle, index) === 0)
      .map(measure);
  }
}
