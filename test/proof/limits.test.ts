import { execFile } from "node:child_process";
import { truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { constants, crc32, deflateRawSync, deflateSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { tempFolder } from "../support/folders.js";
import { range } from "../support/runs.js";

const GIB = 1024 ** 3;
const SCRIPT = path.join(import.meta.dirname, "oversize.mjs");

// These hash and unpack gigabytes, which takes a busy machine minutes.
vi.setConfig({ testTimeout: 600_000 });

/** Runs one group of `oversize.mjs` with so many megabytes of heap. Running out of them fails the test. */
async function offer(group, heap, ...files) {
  const env = { ...process.env, NODE_OPTIONS: `--max-old-space-size=${heap}` };
  const { stdout } = await promisify(execFile)(process.execPath, [SCRIPT, group, tempFolder(), ...files], { env });
  return JSON.parse(stdout);
}

function saved(name, content) {
  const file = path.join(tempFolder(), name);
  writeFileSync(file, content);
  return file;
}

function blankPdf(pages) {
  const kids = range(pages).map((page) => `${page + 3} 0 R`);
  const objects = [
    "/Type/Catalog/Pages 2 0 R",
    `/Type/Pages/Count ${pages}/Kids[${kids.join(" ")}]`,
    ...kids.map(() => "/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]"),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n<<${object}>>\nendobj\n`).join("");
  return `%PDF-1.7\n${body}trailer\n<</Root 1 0 R>>\nstartxref\n0\n%%EOF\n`;
}

/** A square of black, at one bit a pixel. */
function blackPng(side) {
  const u32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, data) => {
    const content = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([u32(data.length), content, u32(crc32(content))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([u32(side), u32(side), Buffer.from([1, 0, 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.alloc(side * (side / 8 + 1)), { level: 1 })),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** A Word file whose one part unpacks to so many megabytes, and says that it is small. */
function zipBomb(megabytes) {
  const u16 = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const u32 = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const piece = deflateRawSync(Buffer.alloc(1024 ** 2, " "), { finishFlush: constants.Z_FULL_FLUSH });
  const packed = Buffer.concat([...Array(megabytes).fill(piece), deflateRawSync("")]);
  const name = Buffer.from("word/document.xml");
  const header = Buffer.concat([u16(20, 0, 8, 0, 33), u32(0, packed.length, 500), u16(name.length, 0)]);
  const body = Buffer.concat([u32(0x04034b50), header, name, packed]);
  const list = Buffer.concat([u32(0x02014b50), u16(20), header, u16(0, 0, 0), u32(0, 0), name]);
  return Buffer.concat([body, list, u32(0x06054b50), u16(0, 0, 1, 1), u32(list.length, body.length), u16(0)]);
}

test("a file over 2 GiB is refused, and is never held in memory", async () => {
  const file = saved("large.bin", "");
  truncateSync(file, 2 * GIB + 1);
  const { refusals, peakBytes } = await offer("files", 64, file);
  expect(refusals).toEqual({ "a file": "too-large limits.fileSize", "an endless stream": "too-large limits.fileSize" });
  // Buffers are outside the heap, and so outside its cap.
  expect(peakBytes).toBeLessThan(GIB);
});

test("a value, a body or a list that is too large or too deep is refused with 128 MB of heap", async () => {
  const tooLarge = ["a repeated text", "a repeated key", "lists of holes", "a doubling tree"];
  const bothWays = (bomb, limit) => ["input", "output"].map((way) => [`an ${way} with ${bomb}`, `too-large ${limit}`]);
  expect((await offer("values", 128)).refusals).toEqual({
    ...Object.fromEntries(tooLarge.flatMap((bomb) => bothWays(bomb, "limits.valueSize"))),
    ...Object.fromEntries(bothWays("deep nesting", "limits.depth")),
    "a million items": "too-large limits.items",
    "5 GB of items' results": "too-large limits.valueSize",
    "an endless body": "too-large limits.valueSize",
    "a body of brackets": "too-large limits.depth",
  });
});

test("a run's data over 64 MiB is refused with 256 MB of heap", async () => {
  expect((await offer("data", 256)).refusals).toEqual({ "eight steps of 15 MiB": "too-large limits.dataSize" });
});

test("a full backlog is refused with 64 MB of heap", async () => {
  expect((await offer("backlog", 64)).refusals).toEqual({ "one run more": "backlog-full limits.unfinishedRuns" });
});

test("a document with too many pages, pixels or unpacked bytes is refused with 128 MB of heap", async () => {
  const files = [
    saved("pages.pdf", blankPdf(5001)),
    saved("pixels.png", blackPng(16_000)),
    saved("bomb.docx", zipBomb(1025)),
  ];
  expect((await offer("documents", 128, ...files)).refusals).toEqual({
    "pages.pdf": "too-large limits.pages",
    "pixels.png": "too-large limits.megapixels",
    "bomb.docx": "too-large limits.unpackedBytes",
  });
});
