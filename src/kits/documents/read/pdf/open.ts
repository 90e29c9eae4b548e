import type { Source } from "../source.js";
import { PdfDocument } from "./document.js";

const KEPT_DOCUMENTS = 4;
const KEPT_BYTES = 128 * 1024 * 1024;
const KEPT_MS = 10_000;

/** Least recently used first. */
const kept = new Map<string, PdfDocument>();
let sweep: NodeJS.Timeout | undefined;

/** Lends `use` the open PDF. It stays open a little longer, because its next page is usually the next task. */
export function withPdf<T>(source: Source, use: (document: PdfDocument) => T): T {
  const key = JSON.stringify([source.hash, source.password]);
  const document = kept.get(key) ?? new PdfDocument(source);
  kept.delete(key);
  kept.set(key, document);
  try {
    return use(document);
  } finally {
    closeWhere((candidate) => kept.size > KEPT_DOCUMENTS || candidate.bytesRead > KEPT_BYTES);
    clearTimeout(sweep);
    sweep = setTimeout(() => closeWhere(() => true), KEPT_MS).unref();
  }
}

function closeWhere(isDue: (document: PdfDocument) => boolean): void {
  for (const [key, document] of kept) {
    if (!isDue(document)) continue;
    kept.delete(key);
    document.close();
  }
}
