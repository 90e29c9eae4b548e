/** A character and its place along an upright line. */
export interface Glyph {
  readonly text: string;
  readonly left: number;
  readonly right: number;
  readonly middle: number;
  readonly height: number;
}

/** Characters that were drawn one after another on a line, and the character that ended it. */
export interface DrawnLine {
  readonly glyphs: readonly Glyph[];
  readonly ending: string;
}

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;

/** A gap of this share of the line's height is a space. */
const SPACE_WIDTH = 0.15;

/**
 * Spells a page's lines, each from left to right. When a font lacks some letters, as many do for Vietnamese, programs
 * draw the text with holes and fill them later from another font: `t i Hu ạ ế`.
 */
export function spellLines(drawn: readonly DrawnLine[]): string {
  const lines: { glyphs: readonly Glyph[]; text: string; ending: string; span: Glyph | undefined }[] = [];
  for (const { glyphs, ending } of drawn) {
    const span = spanOf(glyphs);
    const host = span && lines.findLast((line) => line.span && sharesLine(line.span, span));
    const joined = host && [...host.glyphs, { ...span, text: " " }, ...glyphs];
    const filled = joined && reorderLine(joined);
    if (host && filled) Object.assign(host, { glyphs: joined, text: filled });
    else lines.push({ glyphs, ending, span, text: reorderLine(glyphs) ?? glyphs.map(({ text }) => text).join("") });
  }
  return lines.map(({ text, ending }) => text + ending).join("");
}

function spanOf(glyphs: readonly Glyph[]): Glyph | undefined {
  const letters = glyphs.filter(({ text }) => text.trim() !== "");
  const [first] = letters;
  if (!first) return undefined;
  const left = letters.reduce((least, glyph) => Math.min(least, glyph.left), first.left);
  const right = letters.reduce((most, glyph) => Math.max(most, glyph.right), first.right);
  return { text: first.text, left, right, middle: first.middle, height: first.height };
}

/** Level and overlapping. The lines of two columns are level too, but lie apart. */
function sharesLine(a: Glyph, b: Glyph): boolean {
  return Math.abs(a.middle - b.middle) < 0.3 * a.height && b.left < a.right && b.right > a.left;
}

/** A line from left to right, or nothing if it is best left as drawn. */
function reorderLine(drawn: readonly Glyph[]): string | undefined {
  const letters: { glyph: Glyph; order: number; followsSpace: boolean }[] = [];
  let followsSpace = false;
  for (const glyph of drawn) {
    const isSpace = glyph.text.trim() === "";
    if (!isSpace) letters.push({ glyph, order: letters.length, followsSpace });
    followsSpace = isSpace;
  }
  const sorted = letters.toSorted(({ glyph: a }, { glyph: b }) => a.left + a.right - (b.left + b.right));
  if (sorted.every(({ order }, index) => order === index)) return undefined;
  if (letters.some(({ glyph }) => RIGHT_TO_LEFT.test(glyph.text))) return undefined;

  let line = "";
  for (const [index, { glyph, order, followsSpace }] of sorted.entries()) {
    const previous = sorted[index - 1];
    const gap = previous ? glyph.left - previous.glyph.right : 0;
    const wasDrawnNext = previous?.order === order - 1;
    // Text drawn over other text, such as a name over a dotted line, fills no hole and must not be shuffled in.
    if (!wasDrawnNext && -gap > 0.6 * (glyph.right - glyph.left)) return undefined;
    const isApart = wasDrawnNext ? followsSpace : gap > SPACE_WIDTH * glyph.height;
    line += (isApart ? " " : "") + glyph.text;
  }
  return line;
}
