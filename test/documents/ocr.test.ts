import { writeFileSync } from "node:fs";
import path from "node:path";
import sharp, { type Sharp } from "sharp";
import { expect, test } from "vitest";
import { findLanguage } from "../../src/kits/documents/ocr/languages.js";
import { Pool } from "../../src/kits/documents/pool/pool.js";
import { tempFolder } from "../support/folders.js";
import { scanOf, sourceOf, tiff } from "./files.js";

const TEXT = [
  "The tenant shall keep the premises clean and shall not sublet any room.",
  "Either party may give sixty days notice in writing to end this lease.",
  "The monthly rent is 1,275.50 and falls due on the first business day.",
].join("\n");

const pool = new Pool({ size: 1, niceness: 0, idleMs: 10_000 });
const { signal } = new AbortController();
const white = { background: "white" };

async function read(bytes: Buffer, languages = [findLanguage("vie"), findLanguage("eng")]) {
  const source = sourceOf(bytes);
  const { mediaType, pages } = await pool.run("survey", { source, firstPage: 1 }, signal);
  const readings = pages.map(({ number }) =>
    pool.run("readPage", { source, mediaType, number, ocr: "whole", languages }, signal),
  );
  return (await Promise.all(readings)).map(({ text }) => text.replace(/\n+/g, "\n"));
}

async function repaint(image: Sharp, paint: (pixel: number, x: number) => number[]): Promise<Sharp> {
  const { data, info } = await image.toColourspace("b-w").raw().toBuffer({ resolveWithObject: true });
  const pixels = Uint8Array.from([...data].flatMap((pixel, index) => paint(pixel, index % info.width)));
  const channels = (pixels.length / data.length) as 1 | 2;
  return sharp(pixels, { raw: { width: info.width, height: info.height, channels } }).png();
}

test.each<[string, (image: Sharp) => Sharp | Promise<Sharp>]>([
  ["skewed", (image) => image.rotate(6, white).jpeg()],
  ["sideways", (image) => image.rotate(90).webp()],
  ["sideways the other way, and skewed", (image) => image.rotate(-93, white)],
  ["upside down", (image) => image.rotate(180)],
  ["mirrored and turned, as its EXIF says", (image) => image.rotate(90).flop().withMetadata({ orientation: 7 }).jpeg()],
  ["at 72 dpi", (image) => image.resize(456)],
  ["at 900 dpi", (image) => image.resize(5700)],
  ["light on dark", (image) => image.negate()],
  ["black on transparent black", (image) => repaint(image, (pixel) => [0, 255 - pixel])],
  ["half in hard shadow", (image) => repaint(image, (pixel, x) => [(30 + pixel * 0.8) * (x > 800 ? 0.35 : 1)])],
])("a scan that is %s is read", async (_, spoil) => {
  const spoilt = await spoil(sharp(await scanOf(TEXT)));
  expect(await read(await spoilt.toBuffer())).toEqual([TEXT]);
});

test("a TIFF's pages may differ in size and resolution, and its thumbnail is not a page", async () => {
  const scan = await scanOf(TEXT);
  const fax = await sharp(scan).resize(1292, 148, { fit: "fill" }).toBuffer();
  const thumbnail = await sharp(scan).resize(64).toBuffer();
  const pages = [{ image: await scanOf("Cover sheet") }, { image: thumbnail, isThumbnail: true }];
  expect(await read(await tiff(...pages, { image: fax, dpi: [204, 98] }))).toEqual(["Cover sheet", TEXT]);
});

test("a blank, grainy page is answered without loading a language", async () => {
  const noise = { type: "gaussian", mean: 235, sigma: 6 } as const;
  const blank = await sharp({ create: { width: 1200, height: 1700, channels: 3, ...white, noise } })
    .jpeg()
    .toBuffer();
  expect(await read(blank, [{ code: "none", file: "missing" }])).toEqual([""]);
});

test("a broken model in the language folder is an error, not a hang or a crash", async () => {
  const folder = tempFolder();
  writeFileSync(path.join(folder, "xyz.traineddata"), "not a model");
  await expect(read(await scanOf(TEXT), [findLanguage("xyz", folder)])).rejects.toThrow("OCR cannot load xyz");
});
