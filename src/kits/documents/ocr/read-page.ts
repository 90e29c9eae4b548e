import { decodeImagePage } from "../read/image/decode.js";
import type { MediaType, Source } from "../read/source.js";
import type { Language } from "./languages.js";
import { type PageReading, readRaster } from "./read-raster.js";

/** One page to read by OCR. */
export interface PageRequest {
  readonly source: Source;
  readonly mediaType: MediaType;
  readonly number: number;
  readonly ocr: "pictures" | "whole";
  readonly picture?: string;
  readonly languages: readonly Language[];
}

/** Draws or decodes a page, and reads it by OCR. */
export async function readPage({
  source,
  mediaType,
  number,
  ocr,
  picture,
  languages,
}: PageRequest): Promise<PageReading> {
  if (picture !== undefined) {
    const { decodePicture } = await import("../read/docx/decode.js");
    return readRaster(await decodePicture(source, picture), languages);
  }
  if (mediaType !== "application/pdf") return readRaster(await decodeImagePage(source, mediaType, number), languages);
  const { renderPdfPage } = await import("../read/pdf/render.js");
  return readRaster(renderPdfPage(source, number, { withText: ocr === "whole" }), languages);
}
