import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { init } from "@embedpdf/pdfium";

const wasmBinary = await readFile(createRequire(import.meta.url).resolve("@embedpdf/pdfium/pdfium.wasm"));

/** PDFium's C API. Handles and pointers are numbers, and 0 is null. */
export const pdfium = await init({ wasmBinary });
pdfium.PDFiumExt_Init();

/** The calls that are made for each object or character of a page. */
type FrequentCall =
  | "FPDFFormObj_GetObject"
  | "FPDFPage_GetObject"
  | "FPDFPageObj_GetType"
  | "FPDFPath_CountSegments"
  | "FPDFText_GetLooseCharBox"
  | "FPDFText_GetRect"
  | "FPDFText_GetUnicode"
  | "FPDFTextObj_GetTextRenderMode";

type Exports = Record<FrequentCall | "malloc" | "free", (...values: number[]) => number>;

/** The parts of Emscripten's runtime that the package exports but leaves untyped. */
interface Runtime {
  /** Replaced whenever memory grows, so never keep it across a call. */
  readonly HEAPU8: Uint8Array;
  readonly wasmExports: Exports;
  addFunction(callback: (...values: number[]) => number, signature: string): number;
  removeFunction(pointer: number): void;
}

/** PDFium's memory and function table. */
export const runtime = pdfium.pdfium as unknown as Runtime;

/** The frequent calls, without the package's wrappers, which cost many times what these calls do. */
export const direct: Pick<Exports, FrequentCall> = runtime.wasmExports;

/** A view of PDFium's memory, valid until the next call into it. */
export function memoryAt(pointer: number, bytes: number): Buffer {
  return Buffer.from(runtime.HEAPU8.buffer, pointer >>> 0, bytes);
}

/** Lends `use` some of PDFium's memory. */
export function withMemory<T>(bytes: number, use: (pointer: number) => T): T {
  const pointer = runtime.wasmExports.malloc(bytes);
  if (pointer === 0) throw new Error("PDFium is out of memory");
  try {
    return use(pointer);
  } finally {
    runtime.wasmExports.free(pointer);
  }
}

/** Reads a string from a call that fills a UTF-16 buffer and returns the bytes it needs, terminator included. */
export function readString(fill: (pointer: number, bytes: number) => number): string {
  const bytes = fill(0, 0);
  if (bytes <= 2) return "";
  return withMemory(bytes, (pointer) => {
    fill(pointer, bytes);
    return memoryAt(pointer, bytes - 2).toString("utf16le");
  });
}

/** Reads `count` 32-bit values from a call that writes them side by side. They are zeros if it writes nothing. */
export function readNumbers(kind: "float" | "integer", count: number, fill: (pointer: number) => void): number[] {
  return withMemory(count * 4, (pointer) => {
    memoryAt(pointer, count * 4).fill(0);
    fill(pointer);
    const values = memoryAt(pointer, count * 4);
    return Array.from({ length: count }, (_, index) =>
      kind === "float" ? values.readFloatLE(index * 4) : values.readUInt32LE(index * 4),
    );
  });
}
