// The least that any reader built on PDFium must do: load each page, and then its text. The files are read twice, and
// the answer is the milliseconds of CPU that the second, warm, time took.
import { readFileSync } from "node:fs";
import { memoryAt, pdfium, withMemory } from "../../dist/kits/documents/read/pdf/pdfium.js";
import { childSettings } from "../support/children.mjs";

function load(path) {
  const bytes = readFileSync(path);
  withMemory(bytes.length, (pointer) => {
    bytes.copy(memoryAt(pointer, bytes.length));
    const document = pdfium.FPDF_LoadMemDocument(pointer, bytes.length, "");
    for (let index = 0; index < pdfium.FPDF_GetPageCount(document); index++) {
      const page = pdfium.FPDF_LoadPage(document, index);
      pdfium.FPDFText_ClosePage(pdfium.FPDFText_LoadPage(page));
      pdfium.FPDF_ClosePage(page);
    }
    pdfium.FPDF_CloseDocument(document);
  });
}

const { paths } = childSettings();
paths.forEach(load);
const before = process.cpuUsage();
paths.forEach(load);
const { user, system } = process.cpuUsage(before);
process.send((user + system) / 1000);
