import assert from "node:assert/strict";
import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { distance } from "fastest-levenshtein";
import { PageSizes, PDFDocument } from "pdf-lib";
import sharp from "sharp";
import { findLanguage } from "../../dist/kits/documents/ocr/languages.js";
import { printTable } from "../support/figures.mjs";
import { withCpuMs } from "../support/processes.mjs";
import { canCompare, printAll } from "./print.mjs";
import { output, withMillrace } from "./readers.mjs";

const PAGE = { font: "'Noto Serif', 'Times New Roman', serif", points: 11, paragraphs: 6, pages: 1 };

const CASES = {
  "Vietnamese, 300 dpi": { language: "vi", dpi: 300, skew: 0.3, blur: 0.6, grain: 12 },
  "Vietnamese, 200 dpi, askew and grainy": { language: "vi", dpi: 200, skew: 1.5, blur: 0.9, grain: 40 },
  "English, 300 dpi": { language: "en", dpi: 300, skew: 0.3, blur: 0.6, grain: 12 },
};

/** Scanned PDFs from submit to searchable record, beside native Tesseract on their images: CPU, and errors. */
export default async function scans({ rounds, only }) {
  if (!canCompare("scans", ["pdftoppm", "tesseract"])) return;
  if (!/^vie$/m.test(await output("tesseract", ["--list-langs"]))) {
    return console.log("Skipping scans: install Tesseract's Vietnamese (tesseract-ocr-vie).");
  }
  const cases = Object.entries(CASES).filter(([name]) => only.test(name));
  await withMillrace(async (read, folder) => {
    const orders = cases.map(([, { language }]) => ({ ...PAGE, language, files: rounds }));
    const printed = await printAll(folder, orders);
    const models = await unpackModels(folder);
    const readers = {
      Tesseract: ({ image }) => tesseract(image),
      "Tesseract, with Millrace's models": ({ image }) => tesseract(image, "--tessdata-dir", models),
      Millrace: async ({ pdf }) => (await read([pdf], { wantsText: true }))[0].text,
    };
    const rows = [];
    for (const [index, [name, scanner]] of cases.entries()) {
      const pages = await Promise.all(printed[index].map((page) => scan(page, scanner)));
      if (index === 0) assert.deepEqual((await read([pages[0].pdf]))[0].sources, ["ocr"]);
      rows.push(...(await compare(pages, readers)).map((row) => ({ Input: name, ...row })));
    }
    printTable(rows);
  });
}

/** A row for each reader. They take turns at each page, to share any noise. */
async function compare(pages, readers) {
  const totals = Object.entries(readers).map(([name, read]) => ({ name, read, cpuMs: 0, edits: 0 }));
  for (const page of pages) {
    for (const total of totals) {
      const { value: text, cpuMs } = await withCpuMs(() => total.read(page));
      total.cpuMs += cpuMs;
      total.edits += distance(spacedOnce(text), spacedOnce(page.text));
    }
  }
  const characters = pages.map(({ text }) => spacedOnce(text)).join("").length;
  return totals.map(({ name, cpuMs, edits }) => ({
    Reader: name,
    "CPU a page": `${(cpuMs / 1000 / pages.length).toFixed(2)} s`,
    "Millrace's ratio": (cpuMs / totals.at(-1).cpuMs).toFixed(2),
    Errors: `${((100 * edits) / characters).toFixed(2)}%`,
  }));
}

function tesseract(image, ...options) {
  return output("tesseract", [image, "-", "-l", "vie+eng", ...options]);
}

/** Makes a folder of the models that Millrace ships. They are larger than those that come with Tesseract. */
async function unpackModels(parent) {
  const folder = await mkdtemp(join(parent, "models-"));
  for (const { code, file } of ["vie", "eng"].map((each) => findLanguage(each))) {
    await writeFile(join(folder, `${code}.traineddata`), gunzipSync(await readFile(file)));
  }
  return folder;
}

/** Where a line ends is not an error, even after a hyphen. */
function spacedOnce(text) {
  return text.normalize("NFC").replace(/-\n+/g, "-").replace(/\s+/g, " ").trim();
}

/** Does to a printed page what an office scanner does. The same JPEG is saved bare, and in a PDF. */
async function scan({ path, text }, { dpi, skew, blur, grain }) {
  await output("pdftoppm", ["-r", `${dpi}`, "-gray", "-jpeg", "-jpegopt", "quality=100", "-singlefile", path, path]);
  const askew = sharp(`${path}.jpg`).rotate(skew, { background: "white" }).blur(blur).toColourspace("b-w");
  const { data, info } = await askew.raw().toBuffer({ resolveWithObject: true });
  let noise = 1;
  const grainy = data.map((light) => {
    noise = (noise * 48_271) % 2_147_483_647;
    return 20 + light * 0.75 + (noise % grain);
  });
  const raw = { width: info.width, height: info.height, channels: 1 };
  const jpeg = await sharp(grainy, { raw }).toColourspace("b-w").withDensity(dpi).jpeg({ quality: 70 }).toBuffer();

  const document = await PDFDocument.create();
  const [width, height] = PageSizes.A4;
  document.addPage(PageSizes.A4).drawImage(await document.embedJpg(Uint8Array.from(jpeg)), { width, height });
  const [image, pdf] = [`${path}.scan.jpg`, `${path}.scan.pdf`];
  await Promise.all([writeFile(image, jpeg), writeFile(pdf, await document.save())]);
  return { image, pdf, text };
}
