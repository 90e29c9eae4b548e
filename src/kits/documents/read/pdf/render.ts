import { MAX_RASTER_PIXELS, type Raster, type Source } from "../source.js";
import { type Artwork, artworkOf } from "./artwork.js";
import { withPdf } from "./open.js";
import { memoryAt, pdfium, withMemory } from "./pdfium.js";

const POINTS_PER_INCH = 72;
const MIN_DPI = 200;
const MAX_DPI = 300;
const MAX_SIDE = 30_000;

const GREY_BITMAP = 1;
const WITH_ANNOTATIONS = 1;

/** Draws a page for OCR. Without its text, OCR reads only what the text layer lacks. */
export function renderPdfPage(source: Source, number: number, { withText }: { withText: boolean }): Raster {
  return withPdf(source, (document) =>
    document.withPage(number, (page) => {
      const artwork = artworkOf(page);
      if (!withText) for (const text of artwork.texts) pdfium.FPDFPageObj_SetIsActive(text, false);

      const pageWidth = pdfium.FPDF_GetPageWidthF(page);
      const pageHeight = pdfium.FPDF_GetPageHeightF(page);
      const pageArea = pageWidth * pageHeight;
      const scale = Math.min(
        pixelsPerPoint(artwork, pageArea),
        Math.sqrt(MAX_RASTER_PIXELS / pageArea),
        MAX_SIDE / Math.max(pageWidth, pageHeight),
      );
      const width = Math.max(1, Math.round(pageWidth * scale));
      const height = Math.max(1, Math.round(pageHeight * scale));
      return { width, height, pixels: draw(page, width, height, withText ? WITH_ANNOTATIONS : 0) };
    }),
  );
}

/** A scan is drawn at its own resolution: more pixels cost time and add nothing. */
function pixelsPerPoint({ pictures }: Artwork, pageArea: number): number {
  const scans = pictures.filter(({ area }) => area > pageArea / 2);
  if (scans.length === 0) return MAX_DPI / POINTS_PER_INCH;
  const sharpest = Math.max(...scans.map(({ pixels, area }) => Math.sqrt(pixels / area)));
  // Converters often make a page of one point for each pixel, so only a page of ordinary size can be trusted.
  const isPoster = pageArea > 1_100_000;
  const isSlip = pageArea < 120_000;
  const least = isPoster ? 1 : MIN_DPI / POINTS_PER_INCH;
  const most = isSlip ? Number.POSITIVE_INFINITY : MAX_DPI / POINTS_PER_INCH;
  return Math.min(most, Math.max(least, sharpest));
}

function draw(page: number, width: number, height: number, flags: number): Uint8Array {
  const size = width * height;
  return withMemory(size, (pointer) => {
    memoryAt(pointer, size).fill(255);
    const bitmap = pdfium.FPDFBitmap_CreateEx(width, height, GREY_BITMAP, pointer, width);
    pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, flags);
    pdfium.FPDFBitmap_Destroy(bitmap);
    return Buffer.from(memoryAt(pointer, size));
  });
}
