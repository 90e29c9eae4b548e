import { Unreadable } from "./unreadable.js";

/** The most that one document may hold. */
export interface Limits {
  /** Pages in a PDF or TIFF, or pasted scans in a DOCX. Default 5,000. */
  readonly pages: number;
  /** Millions of pixels in one image. Default 200. */
  readonly megapixels: number;
  /** Bytes in a DOCX once unzipped. Default 1 GiB. */
  readonly unpackedBytes: number;
  /** Characters of text. Default 50 million. */
  readonly characters: number;
}

/** The limits that apply unless the `limits` option says otherwise. */
export const DEFAULT_LIMITS: Limits = { pages: 5000, megapixels: 200, unpackedBytes: 2 ** 30, characters: 50_000_000 };

const UNITS: Record<keyof Limits, string> = {
  pages: "pages",
  megapixels: "megapixels in one image",
  unpackedBytes: "bytes when unpacked",
  characters: "characters of text",
};

/** Refuses the document if `found` is over the named limit. */
export function enforce(limits: Limits, name: keyof Limits, found: number): void {
  if (found <= limits[name]) return;
  const limit = limits[name].toLocaleString("en");
  throw new Unreadable(
    "too-large",
    `The document has more than ${limit} ${UNITS[name]}. To accept it, raise the option limits.${name} of documents().`,
  );
}
