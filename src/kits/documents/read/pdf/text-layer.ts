import { cleanText } from "../../text/clean.js";
import { type DrawnLine, type Glyph, spellLines } from "./line-order.js";
import { direct, memoryAt, pdfium, readString, runtime, withMemory } from "./pdfium.js";

/** A rectangle in page space, where y grows upwards. */
export interface Box {
  left: number;
  bottom: number;
  right: number;
  top: number;
}

const SAMPLE_SIZE = 24;

/** PDFium joins a word that was broken at the end of a line, and marks the place of the hyphen. */
const BROKEN_WORD = /[\ufffe\cB](?=(.?))/gu;

const LINE_END = /[\r\n\ufffe\cB]/u;

/** The characters of one page. */
export class TextLayer {
  readonly #handle: number;
  readonly #length: number;
  readonly #quarterTurns: number;

  private constructor(page: number, quarterTurns: number) {
    pdfium.FPDFPage_SetRotation(page, quarterTurns);
    this.#quarterTurns = quarterTurns;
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

  /** All the text. Lines come in the order that they were drawn, which keeps columns apart. */
  text(): string {
    const raw = this.#doublesBack() ? this.#reorderedText() : this.#drawnText();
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

  #drawnText(): string {
    return withMemory((this.#length + 1) * 4, (pointer) => {
      const written = pdfium.FPDFText_GetText(this.#handle, 0, this.#length, pointer);
      return memoryAt(pointer, Math.max(0, written - 1) * 2).toString("utf16le");
    });
  }

  /** Whether any run of text is drawn back into a line that is already there. Most pages have none. */
  #doublesBack(): boolean {
    const count = pdfium.FPDFText_CountRects(this.#handle, 0, this.#length);
    return withMemory(32, (pointer) => {
      const lines: Box[] = [];
      // Reading a rectangle allocates nothing, so the view stays valid.
      const sides = new Float64Array(runtime.HEAPU8.buffer, pointer >>> 0, 4);
      for (let index = 0; index < count; index++) {
        direct.FPDFText_GetRect(this.#handle, index, pointer, pointer + 8, pointer + 16, pointer + 24);
        const run = this.#upright(sides);
        const middle = (run.top + run.bottom) / 2;
        const level = lines.findLastIndex(({ top, bottom }) => middle > bottom && middle < top);
        const line = lines[level];
        if (line && run.right < line.right - 1 && run.right > line.left) return true;
        if (line && level === lines.length - 1) line.right = run.right;
        else lines.push(run);
      }
      return false;
    });
  }

  #reorderedText(): string {
    return withMemory(16, (pointer) => {
      const lines: DrawnLine[] = [];
      let line: Glyph[] = [];
      for (let index = 0; index <= this.#length; index++) {
        const code = index < this.#length ? direct.FPDFText_GetUnicode(this.#handle, index) : 10;
        const character = String.fromCodePoint(code >= 0 && code <= 0x10ffff ? code : 0xfffd);
        const last = line.at(-1);
        if (LINE_END.test(character)) {
          lines.push({ glyphs: line, ending: character });
          line = [];
        } else if (last && /\p{M}/u.test(character)) {
          line[line.length - 1] = { ...last, text: last.text + character };
        } else {
          direct.FPDFText_GetLooseCharBox(this.#handle, index, pointer);
          const { left, right, top, bottom } = this.#upright(new Float32Array(runtime.HEAPU8.buffer, pointer >>> 0, 4));
          line.push({ text: character, left, right, middle: (top + bottom) / 2, height: top - bottom });
        }
      }
      return spellLines(lines);
    });
  }

  /** A box as it lies once the page is turned upright. */
  #upright(sides: Float32Array | Float64Array): Box {
    let box = { left: sides[0] ?? 0, top: sides[1] ?? 0, right: sides[2] ?? 0, bottom: sides[3] ?? 0 };
    for (let turn = 0; turn < this.#quarterTurns; turn++) {
      box = { left: box.bottom, top: -box.left, right: box.top, bottom: -box.right };
    }
    return box;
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
