import type { PageReading } from "../ocr/read-raster.js";
import type { Settings } from "../options.js";
import { ocrPool } from "../pool/pools.js";
import { type Context, rejectingBadFiles, sourceOf } from "./context.js";
import { type Parcel, pack } from "./parcel.js";
import type { Scan, Validated } from "./validate.js";

/** The pages share this much of the engine's 16 MiB for an `each`'s results. */
const RESULTS_BYTES = 8 * 1024 * 1024;

/** What `extract` adds to a run's data: what OCR read, in the order of `document.scans`. */
export type Extracted = { extract: Parcel<PageReading>[] };

/** Reads one page by OCR. */
export async function extractPage(
  context: Context<Validated>,
  scan: Scan,
  settings: Settings,
): Promise<Parcel<PageReading>> {
  const { mediaType, isLocked, scans } = context.data.document;
  const source = await sourceOf(context, settings, isLocked);
  const request = { source, mediaType, ...scan, languages: settings.languages };
  const reading = await rejectingBadFiles(ocrPool(settings.concurrency).run("readPage", request, context.signal));
  return pack(reading, RESULTS_BYTES / scans.length, context.blobs);
}
