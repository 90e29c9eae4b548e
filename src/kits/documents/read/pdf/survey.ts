import { enforce, type Limits } from "../limits.js";
import type { Source, Survey, SurveyedPage } from "../source.js";
import { Unreadable } from "../unreadable.js";
import { annotationsOf } from "./annotations.js";
import { type Artwork, artworkOf, hasHiddenText } from "./artwork.js";
import type { PdfDocument } from "./document.js";
import { ocrNeed } from "./ocr-need.js";
import { withPdf } from "./open.js";
import { pdfium } from "./pdfium.js";
import { TextLayer } from "./text-layer.js";

/** A long file gives up its member this often, so that short ones get their turn. */
const SLICE_MS = 250;
const SLICE_BYTES = 128 * 1024 * 1024;

/** Characters over a page-sized image from which it counts as a background, or as a scan that is already read. */
const BACKGROUND_CHARACTERS = 700;
const OCR_LAYER_CHARACTERS = 80;

const DYNAMIC_XFA = 2;

/** Reads the text and form values of a PDF from `firstPage` on, for one slice of time. */
export function surveyPdf(source: Source, firstPage: number): Survey {
  return withPdf(source, (document) => {
    const { pageCount } = document;
    if (pageCount === 0) throw new Unreadable("empty", "The PDF has no pages.");
    enforce(source.limits, "pages", pageCount);

    const deadline = performance.now() + SLICE_MS;
    const pages: SurveyedPage[] = [];
    for (let number = firstPage; number <= pageCount; number++) {
      pages.push(surveyPage(document, number, source.limits));
      if (performance.now() > deadline || document.bytesRead > SLICE_BYTES) break;
    }
    return { mediaType: "application/pdf", pageCount, pages, warnings: warningsOf(document) };
  });
}

function surveyPage(document: PdfDocument, number: number, limits: Limits): SurveyedPage {
  return document.withPage(number, (page) =>
    TextLayer.with(page, (layer) => {
      const artwork = artworkOf(page);
      for (const { pixels } of artwork.pictures) enforce(limits, "megapixels", pixels / 1e6);
      const { form, notes, stamps } = annotationsOf(document, page, layer);
      const text = layer.text();
      const ocr = ocrNeed({
        text,
        unmappedShare: layer.unmappedShare(),
        bareCover: isReadAlready(artwork, text) ? 0 : bareCover(page, artwork, layer),
        outlineSegments: artwork.outlineSegments,
        hasArtwork: stamps > 0 || pdfium.FPDFPage_CountObjects(page) > 0,
      });
      return { number, text: [text, ...notes].filter(Boolean).join("\n"), form, ocr };
    }),
  );
}

function isReadAlready(artwork: Artwork, text: string): boolean {
  return artwork.pictures.length > 0 && text.length >= OCR_LAYER_CHARACTERS && hasHiddenText(artwork);
}

function bareCover(page: number, artwork: Artwork, layer: TextLayer): number {
  const pageArea = pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page);
  let bare = 0;
  for (const { box, area } of artwork.pictures) {
    const cover = Math.min(1, area / pageArea);
    if (cover < 0.01 || layer.textIn(box).length < BACKGROUND_CHARACTERS * cover) bare += cover;
  }
  return bare;
}

function warningsOf({ handle }: PdfDocument): string[] {
  const warnings: string[] = [];
  if (pdfium.FPDF_GetFormType(handle) === DYNAMIC_XFA) {
    warnings.push("The PDF is a dynamic XFA form, whose content is not read. Print it to a new PDF.");
  }
  if (pdfium.FPDFDoc_GetAttachmentCount(handle) > 0) warnings.push("The PDF has attached files, which are not read.");
  return warnings;
}
