import type { JsonObject } from "../../index.js";
import type { FieldRules, Fields } from "./fields/rules.js";

/** How one page was read. */
export type PageSummary = {
  number: number;
  source: "text" | "ocr";
  /** From 0 to 100. It is 100 for a text layer, and 0 where OCR found nothing. */
  confidence: number;
};

/** What a documents pipeline gives for one file. */
export type DocumentResult<Rules extends FieldRules = FieldRules> = {
  /** The record's id, which is that of the run that first stored it. */
  id: string;
  filename: string;
  /** Told from the content. */
  mediaType: string;
  /** Null for a DOCX, which has no pages until it is laid out. */
  pageCount: number | null;
  /** All the text, form values included. */
  text: string;
  pages: PageSummary[];
  /** The form's own values, by name. */
  form: Record<string, string>;
  /** What the rules in the option `fields` found. */
  fields: Fields<Rules>;
  /** The run's input. */
  metadata: JsonObject;
  warnings: string[];
};

/** A stored document. Times are ISO 8601. */
export type DocumentRecord = DocumentResult & {
  pipeline: string;
  /** The SHA-256 and length of the original file. */
  hash: string;
  size: number;
  createdAt: string;
  updatedAt: string;
};

/** A stored document as lists show it. */
export type DocumentSummary = Omit<DocumentRecord, "text" | "pages">;
