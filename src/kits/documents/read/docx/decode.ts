import { decodeUpright } from "../image/decode.js";
import { withImage } from "../image/sharp.js";
import { enforce } from "../limits.js";
import type { Raster, Source } from "../source.js";
import { Unreadable } from "../unreadable.js";
import { Archive } from "./archive.js";

const BLANK: Raster = { pixels: Uint8Array.of(255), width: 1, height: 1 };

/** Decodes a picture in a DOCX. A damaged one comes out blank, so that the rest of the document is still read. */
export async function decodePicture({ path, limits }: Source, part: string): Promise<Raster> {
  try {
    const bytes = await Archive.with(path, limits, (archive) => archive.bytes(part));
    const { width, height } = await withImage(bytes, 0, (image) => image.metadata());
    enforce(limits, "megapixels", (width * height) / 1e6);
    return await withImage(bytes, 0, (image) => decodeUpright(image, 1));
  } catch (error) {
    if (error instanceof Unreadable && error.code === "corrupt") return BLANK;
    throw error;
  }
}
