import type { Source } from "../source.js";
import { withPdf } from "./open.js";
import { memoryAt, pdfium, withMemory } from "./pdfium.js";

const FOUR_CHANNELS = 4;
const WITH_ANNOTATIONS = 0x01;
const RED_FIRST = 0x10;

/** Draws a page as a viewer would, with its form's values, in RGBA. Its longer side gets `side` pixels. */
export function renderInColour(source: Source, number: number, side: number) {
  return withPdf(source, (document) =>
    document.withPage(number, (page) => {
      const pageWidth = pdfium.FPDF_GetPageWidthF(page);
      const pageHeight = pdfium.FPDF_GetPageHeightF(page);
      const scale = side / Math.max(pageWidth, pageHeight);
      const width = Math.max(1, Math.round(pageWidth * scale));
      const height = Math.max(1, Math.round(pageHeight * scale));
      const size = width * height * 4;
      const { form } = document;
      const pixels = withMemory(size, (pointer) => {
        memoryAt(pointer, size).fill(255);
        const bitmap = pdfium.FPDFBitmap_CreateEx(width, height, FOUR_CHANNELS, pointer, width * 4);
        pdfium.FORM_OnAfterLoadPage(page, form);
        pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, WITH_ANNOTATIONS | RED_FIRST);
        pdfium.FPDF_FFLDraw(form, bitmap, page, 0, 0, width, height, 0, WITH_ANNOTATIONS | RED_FIRST);
        pdfium.FORM_OnBeforeClosePage(page, form);
        pdfium.FPDFBitmap_Destroy(bitmap);
        return Buffer.from(memoryAt(pointer, size));
      });
      return { width, height, pixels };
    }),
  );
}
