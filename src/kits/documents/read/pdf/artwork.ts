import { direct, pdfium, readNumbers } from "./pdfium.js";
import type { Box } from "./text-layer.js";

const TEXT = 1;
const PATH = 2;
const IMAGE = 3;
const GROUP = 5;
const INVISIBLE_TEXT = 3;

/** Rules, boxes and rounded corners take fewer segments than this; the outline of a letter takes more. */
const GLYPH_SEGMENTS = 20;

type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number];

const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

/** An image as placed on a page. */
export interface Picture {
  readonly box: Box;
  /** In square points. */
  readonly area: number;
  readonly pixels: number;
}

/** What a page draws. */
export interface Artwork {
  readonly pictures: Picture[];
  /** Handles of the text objects, valid while the page is open. */
  readonly texts: number[];
  /** Segments in paths that are intricate enough to be letters. */
  outlineSegments: number;
}

/** Lists what a page draws, looking inside groups. */
export function artworkOf(page: number): Artwork {
  const artwork: Artwork = { pictures: [], texts: [], outlineSegments: 0 };
  const count = pdfium.FPDFPage_CountObjects(page);
  for (let index = 0; index < count; index++) {
    visit(direct.FPDFPage_GetObject(page, index), IDENTITY, artwork);
  }
  return artwork;
}

/** Whether most of the text is invisible, as OCR software lays it over a scan. */
export function hasHiddenText({ texts }: Artwork): boolean {
  const hidden = texts.filter((text) => direct.FPDFTextObj_GetTextRenderMode(text) === INVISIBLE_TEXT);
  return hidden.length > texts.length / 2;
}

function visit(object: number, parent: Matrix, artwork: Artwork): void {
  const type = direct.FPDFPageObj_GetType(object);
  if (type === TEXT) {
    artwork.texts.push(object);
  } else if (type === PATH) {
    const segments = direct.FPDFPath_CountSegments(object);
    if (segments >= GLYPH_SEGMENTS) artwork.outlineSegments += segments;
  } else if (type === IMAGE) {
    artwork.pictures.push(pictureOf(object, placement(object, parent)));
  } else if (type === GROUP) {
    const matrix = placement(object, parent);
    const count = pdfium.FPDFFormObj_CountObjects(object);
    for (let index = 0; index < count; index++) visit(direct.FPDFFormObj_GetObject(object, index), matrix, artwork);
  }
}

function placement(object: number, [pa, pb, pc, pd, pe, pf]: Matrix): Matrix {
  const own = readNumbers("float", 6, (pointer) => pdfium.FPDFPageObj_GetMatrix(object, pointer));
  const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0] = own;
  return [
    a * pa + b * pc,
    a * pb + b * pd,
    c * pa + d * pc,
    c * pb + d * pd,
    e * pa + f * pc + pe,
    e * pb + f * pd + pf,
  ];
}

/** An image fills the unit square, which its matrix puts on the page. */
function pictureOf(image: number, [a, b, c, d, e, f]: Matrix): Picture {
  const [width = 0, height = 0] = readNumbers("integer", 2, (pointer) =>
    pdfium.FPDFImageObj_GetImagePixelSize(image, pointer, pointer + 4),
  );
  const xs = [e, e + a, e + c, e + a + c];
  const ys = [f, f + b, f + d, f + b + d];
  return {
    box: { left: Math.min(...xs), bottom: Math.min(...ys), right: Math.max(...xs), top: Math.max(...ys) },
    area: Math.abs(a * d - b * c),
    pixels: width * height,
  };
}
