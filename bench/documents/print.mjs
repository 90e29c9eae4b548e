import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PDFDocument } from "pdf-lib";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "../../test/support/chromium.mjs";
import { findProgram } from "../../test/support/servers/programs.mjs";
import { canMeasureProcesses } from "../support/processes.mjs";
import { writer } from "./prose.mjs";

const POINTS_PER_PIXEL = 0.75;

/** Whether files can be printed and then read by these `programs`. If not, it says what `name` is skipped for. */
export function canCompare(name, programs) {
  const missing = programs.filter((program) => !findProgram(program));
  if (missing.length > 0) console.log(`Skipping ${name}: install ${missing.join(" and ")}.`);
  else if (!chromiumPath) console.log(`Skipping ${name}. ${NO_CHROMIUM}`);
  return missing.length === 0 && Boolean(chromiumPath) && canMeasureProcesses(name);
}

/** Prints `files` different PDFs of `pages` A4 pages for each order. Returns, for each order, their paths and text. */
export async function printAll(folder, orders) {
  const browser = await launchChromium();
  try {
    const tab = await browser.newPage();
    const printed = [];
    for (const [index, order] of orders.entries()) printed.push(await print(tab, join(folder, `${index}`), order));
    return printed;
  } finally {
    await browser.close();
  }
}

async function print(tab, prefix, { language, font, points, columns = 1, isByGlyph, paragraphs, files, pages }) {
  const paragraph = writer(language);
  // Chromium draws runs of text, as word processors do, only at a size in whole pixels. Otherwise it places
  // each glyph by itself.
  const pixels = isByGlyph ? 13.33 : 16;
  const scale = points / (pixels * POINTS_PER_PIXEL);
  const style = `font: ${pixels}px/1.25 ${font}; columns: ${columns}; break-after: page`;
  const sheet = (texts) => `<div style="${style}">${texts.map((text) => `<p>${text}</p>`).join("")}</div>`;
  const margin = { top: "15mm", bottom: "15mm", left: "20mm", right: "20mm" };
  const printed = [];
  while (printed.length < files) {
    const content = Array.from({ length: pages }, () => Array.from({ length: paragraphs }, paragraph));
    await tab.setContent(content.map(sheet).join(""));
    const bytes = await tab.pdf({ format: "A4", margin, scale });
    if (printed.length === 0) assert.equal((await PDFDocument.load(bytes)).getPageCount(), pages, "The text overflows");
    const path = `${prefix}-${printed.length}.pdf`;
    await writeFile(path, bytes);
    printed.push({ path, text: content.flat().join("\n") });
  }
  return printed;
}
