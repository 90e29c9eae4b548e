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
  const widen = (span: Glyph, { left, right }: Glyph) => ({
    ...span,
    left: Math.min(span.left, left),
    right: Math.max(span.right, right),
  });
  return letters.length === 0 ? undefined : letters.reduce(widen);
}

/** Level and overlapping. The lines of two columns are level too, but lie apart. */
function sharesLine(a: Glyph, b: Glyph): boolean {
  return Math.abs(a.middle - b.middle) < 0.3 * a.height && b.left < a.right && b.right > a.left;
}

/** A line from left to right, or nothing if it is best left as drawn. */
function reorderLine(drawn: readonly Glyph[]): string | undefined {
  const letters = drawn
    .map((glyph, index) => ({ ...glyph, followsSpace: drawn[index - 1]?.text.trim() === "" }))
    .filter(({ text }) => text.trim() !== "")
    .map((glyph, order) => ({ ...glyph, order }));
  if (letters.some(({ text }) => RIGHT_TO_LEFT.test(text))) return undefined;
  const sorted = letters.toSorted((a, b) => a.left + a.right - (b.left + b.right));
  if (sorted.every(({ order }, index) => order === index)) return undefined;

  let line = "";
  for (const [index, glyph] of sorted.entries()) {
    const previous = sorted[index - 1];
    const gap = previous ? glyph.left - previous.right : 0;
    const wasDrawnNext = previous?.order === glyph.order - 1;
    // Text drawn over other text, such as a name over a dotted line, fills no hole and must not be shuffled in.
    if (!wasDrawnNext && -gap > 0.6 * (glyph.right - glyph.left)) return undefined;
    const isApart = wasDrawnNext ? glyph.followsSpace : gap > SPACE_WIDTH * glyph.height;
    line += (isApart ? " " : "") + glyph.text;
  }
  return line;
}
