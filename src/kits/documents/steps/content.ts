import type { PageReading } from "../ocr/read-raster.js";
import { isGarbled } from "../read/pdf/ocr-need.js";
import { DOCX, type FormEntry, type SurveyedPage } from "../read/source.js";
import type { PageSummary } from "../result.js";
import type { Context } from "./context.js";
import type { Extracted } from "./extract.js";
import { unpack } from "./parcel.js";
import type { Validated } from "./validate.js";

const LOW_CONFIDENCE = 60;

/** A page with all its text. */
export type PageContent = PageSummary & { text: string };

/** Everything that was read from a document. */
export interface Content {
  readonly pages: readonly PageContent[];
  readonly form: readonly FormEntry[];
  readonly warnings: readonly string[];
}

/** Puts the text layer, the form values and what OCR read together, page by page. */
export async function contentOf({ data, blobs }: Context<Validated & Extracted>): Promise<Content> {
  const { layer, scans, mediaType } = data.document;
  const readings = new Map<number | undefined, PageReading>();
  for (const [index, parcel] of data.extract.entries()) readings.set(scans[index]?.number, await unpack(parcel, blobs));

  const form = new Map<string, FormEntry>();
  const warnings = [...data.document.warnings];
  const pages = (await unpack(layer, blobs)).map((surveyed) => {
    const reading = readings.get(surveyed.number);
    const page = mergePage(surveyed, reading);
    // Radio buttons, and a field that shows on several pages, are one field.
    const values = surveyed.form.flatMap((entry) => {
      if (form.get(entry.name)?.value) return [];
      form.set(entry.name, entry);
      return entry.value && mediaType !== DOCX ? `${entry.name}: ${entry.value}` : [];
    });
    page.text = [page.text, ...values].filter(Boolean).join("\n");
    const trouble = troubleWith(page, surveyed, reading);
    if (trouble) warnings.push(`Page ${page.number} ${trouble}.`);
    return page;
  });
  return { pages, form: [...form.values()], warnings };
}

/** The text of a whole document. */
export function joinPages(pages: readonly PageContent[]): string {
  return pages
    .map(({ text }) => text)
    .filter(Boolean)
    .join("\n\n");
}

/** The form's values by name. */
export function formValues(form: readonly FormEntry[]): Record<string, string> {
  return Object.fromEntries(form.map(({ name, value }) => [name, value]));
}

/** Keeps both texts of a page, without saying anything twice. */
export function mergePage({ number, text, ocr }: SurveyedPage, reading: PageReading | undefined): PageContent {
  const layerOnly: PageContent = { number, source: "text", confidence: 100, text };
  if (!reading || (reading.text === "" && text !== "" && !isGarbled(text))) return layerOnly;
  const { confidence } = reading;
  if (ocr === "whole") return { number, source: "ocr", confidence, text: reading.text };

  const squeeze = (words: string) => words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const known = squeeze(text);
  const isRepeat = (line: string) => squeeze(line).length >= 8 && known.includes(squeeze(line));
  const added = reading.text
    .split("\n")
    .filter((line) => !isRepeat(line))
    .join("\n")
    .trim();
  return added === "" ? layerOnly : { number, source: "ocr", confidence, text: `${text}\n${added}` };
}

function troubleWith(page: PageContent, { ocr }: SurveyedPage, reading: PageReading | undefined): string | undefined {
  if (ocr !== "none" && !reading) return "needs OCR, which is turned off";
  if (page.text === "") return "has no readable text";
  if (page.confidence < LOW_CONFIDENCE) return `was hard to read (confidence ${page.confidence}), so expect mistakes`;
  if (reading?.isPartial) return "may hold more text than OCR could read";
  return undefined;
}
