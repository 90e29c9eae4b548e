import { cleanText } from "../../text/clean.js";
import type { FormEntry } from "../source.js";
import type { PdfDocument } from "./document.js";
import { pdfium, readNumbers, readString } from "./pdfium.js";
import type { TextLayer } from "./text-layer.js";

const FREE_TEXT = 3;
const STAMP = 13;
const WIDGET = 20;

const CHECK_BOX = 2;
const RADIO_BUTTON = 3;
const COMBO_BOX = 4;
const LIST_BOX = 5;
const TEXT_FIELD = 6;
const VALUED_FIELDS = [CHECK_BOX, RADIO_BUTTON, COMBO_BOX, LIST_BOX, TEXT_FIELD];

/** How far to the left of a field its caption may start, in points. */
const CAPTION_REACH = 300;

/** What was added on top of a page, and so is missing from its text. */
export interface Annotations {
  readonly form: FormEntry[];
  /** Text typed onto the page with a viewer's typewriter tool. */
  readonly notes: string[];
  stamps: number;
}

/** Reads a page's form fields and typed notes. */
export function annotationsOf(document: PdfDocument, page: number, layer: TextLayer): Annotations {
  const found: Annotations = { form: [], notes: [], stamps: 0 };
  const count = pdfium.FPDFPage_GetAnnotCount(page);
  for (let index = 0; index < count; index++) {
    const annotation = pdfium.FPDFPage_GetAnnot(page, index);
    const subtype = pdfium.FPDFAnnot_GetSubtype(annotation);
    if (subtype === WIDGET) {
      const entry = entryOf(document.form, annotation, layer);
      if (entry) found.form.push(entry);
    } else if (subtype === FREE_TEXT) {
      found.notes.push(text((...buffer) => pdfium.FPDFAnnot_GetStringValue(annotation, "Contents", ...buffer)));
    } else if (subtype === STAMP) {
      found.stamps++;
    }
    pdfium.FPDFPage_CloseAnnot(annotation);
  }
  return found;
}

function entryOf(form: number, widget: number, layer: TextLayer): FormEntry | undefined {
  const type = pdfium.FPDFAnnot_GetFormFieldType(form, widget);
  if (!VALUED_FIELDS.includes(type)) return undefined;
  const tooltip = text((...buffer) => pdfium.FPDFAnnot_GetFormFieldAlternateName(form, widget, ...buffer));
  const selected = type === LIST_BOX ? selectedOptions(form, widget) : "";
  return {
    name: text((...buffer) => pdfium.FPDFAnnot_GetFormFieldName(form, widget, ...buffer)),
    value: selected || text((...buffer) => pdfium.FPDFAnnot_GetFormFieldValue(form, widget, ...buffer)),
    captions: [tooltip, printedCaption(widget, layer)].filter(Boolean),
  };
}

/** A list may have several choices selected, and its value holds only the first. */
function selectedOptions(form: number, widget: number): string {
  return Array.from({ length: pdfium.FPDFAnnot_GetOptionCount(form, widget) }, (_, index) => index)
    .filter((index) => pdfium.FPDFAnnot_IsOptionSelected(form, widget, index))
    .map((index) => text((...buffer) => pdfium.FPDFAnnot_GetOptionLabel(form, widget, index, ...buffer)))
    .join(", ");
}

function printedCaption(widget: number, layer: TextLayer): string {
  const rectangle = readNumbers("float", 4, (pointer) => pdfium.FPDFAnnot_GetRect(widget, pointer));
  const [left = 0, top = 0, , bottom = 0] = rectangle;
  const before = layer.textIn({ left: left - CAPTION_REACH, right: left, top, bottom });
  // Fields that share a line: "Name: ____ Born: ____". Only the last caption is this field's.
  return (
    before
      .split(/:|[_.…]{3,}|\n/)
      .findLast((part) => /\p{L}/u.test(part))
      ?.trim() ?? ""
  );
}

function text(fill: (pointer: number, bytes: number) => number): string {
  return cleanText(readString(fill));
}
