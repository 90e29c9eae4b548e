import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { type Client, MillraceError, shown } from "../../../index.js";
import { quickPool } from "../pool/pools.js";
import { Unreadable } from "../read/unreadable.js";
import { toSummary } from "./records.js";
import { settingsOf } from "./reprocess.js";
import type { DocumentRow } from "./rows.js";

const DRAW_TIMEOUT_MS = 60_000;

/** A page of a record's original, counted from 1, as a JPEG. A locked PDF is not drawn: its password is for runs. */
export async function pageImage(app: Client, row: DocumentRow, number: number): Promise<Uint8Array> {
  const { mediaType, pageCount, hash, size } = toSummary(row);
  if (!Number.isInteger(number) || number < 1 || number > (pageCount ?? 0)) {
    const way = pageCount === null ? "A DOCX has no pages." : `Its pages are 1 to ${pageCount}.`;
    throw new MillraceError("not-found", `The document has no page ${shown(number)}. ${way}`);
  }
  const { limits } = settingsOf(app, row);
  const folder = await mkdtemp(path.join(tmpdir(), "millrace-page-"));
  try {
    const source = { path: path.join(folder, "original"), hash, limits };
    await pipeline(await app.openBlob({ hash, size }), createWriteStream(source.path));
    return await quickPool.run("drawPage", { source, mediaType, number }, AbortSignal.timeout(DRAW_TIMEOUT_MS));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const reason = error.code === "password-required" ? "The PDF is locked with a password." : error.message;
    throw new MillraceError("conflict", `${reason} Download the original to see it.`);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 2 });
  }
}
