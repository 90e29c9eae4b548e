import type { Limits } from "./limits.js";

/** The media type of a Word document. */
export const DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

/** The kinds of file that the kit reads. */
export type MediaType = "application/pdf" | "image/png" | "image/jpeg" | "image/webp" | "image/tiff" | typeof DOCX;

/** A file on this machine, and what a reader needs to open it. */
export interface Source {
  readonly path: string;
  /** Identifies the bytes, so that a member can keep the file open from one page to the next. */
  readonly hash: string;
  readonly password?: string | undefined;
  readonly limits: Limits;
}

/** One value of a fillable form. */
export interface FormEntry {
  readonly name: string;
  readonly value: string;
  /** What a person sees the field called: its tooltip, or the words printed before it. */
  readonly captions: readonly string[];
}

/** What a page holds without OCR. */
export interface SurveyedPage {
  readonly number: number;
  readonly text: string;
  readonly form: readonly FormEntry[];
  /** Whether OCR is needed: for the `whole` page, or for the `pictures` beside its text. */
  readonly ocr: "none" | "pictures" | "whole";
  /** In a DOCX, the part that holds the pasted picture which this page stands for. */
  readonly picture?: string;
}

/** What a file is, and what can be read from it without OCR. */
export interface Survey {
  readonly mediaType: MediaType;
  /** Null for a DOCX, which has no pages until it is laid out. */
  readonly pageCount: number | null;
  readonly pages: readonly SurveyedPage[];
  readonly warnings: readonly string[];
}

/** A page as 8-bit grey pixels, row by row. */
export interface Raster {
  readonly pixels: Uint8Array;
  readonly width: number;
  readonly height: number;
}

/** Larger pages are scaled down to this many pixels for OCR: an A2 sheet at 300 dpi. */
export const MAX_RASTER_PIXELS = 36_000_000;
