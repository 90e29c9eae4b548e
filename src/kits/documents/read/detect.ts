import type { FileWindow } from "./file-window.js";
import { DOCX, type MediaType } from "./source.js";
import { Unreadable } from "./unreadable.js";

const HEAD_BYTES = 64 * 1024;
const COMPOUND_FILE = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

/** A signature: these bytes, as Latin-1, at this offset. */
type Signature = readonly [offset: number, bytes: string];

const READABLE: readonly (readonly [MediaType, ...Signature])[] = [
  ["image/png", 0, "\x89PNG"],
  ["image/jpeg", 0, "\xff\xd8\xff"],
  ["image/webp", 8, "WEBP"],
  ["image/tiff", 0, "II*\0"],
  ["image/tiff", 0, "MM\0*"],
  ["image/tiff", 0, "II+\0"],
  ["image/tiff", 0, "MM\0+"],
  // Only its contents tell a DOCX from another zip, so the DOCX reader has the last word.
  [DOCX, 0, "PK\x03\x04"],
  [DOCX, 0, "PK\x05\x06"],
];

const UNPACK = "Unpack it and send each document.";
const CONVERT = "Convert it to JPEG or PNG.";

const FOREIGN: readonly (readonly [what: string, advice: string, ...Signature])[] = [
  ["a HEIC photo", `${CONVERT} On an iPhone, choose Settings > Camera > Formats > Most Compatible.`, 4, "ftyphei"],
  ["a HEIC photo", CONVERT, 4, "ftypmif1"],
  ["an AVIF image", CONVERT, 4, "ftypavi"],
  ["a GIF image", CONVERT, 0, "GIF8"],
  ["an RTF document", "Save it as DOCX or PDF.", 0, "{\\rtf"],
  ["a RAR archive", UNPACK, 0, "Rar!"],
  ["a 7z archive", UNPACK, 0, "7z\xbc\xaf"],
  ["a gzip archive", UNPACK, 0, "\x1f\x8b"],
  ["a tar archive", UNPACK, 257, "ustar"],
];

/** Tells what a file is from its content alone, or refuses it. */
export function detect(file: FileWindow): MediaType {
  if (file.size === 0) throw new Unreadable("empty", "The file is empty.");
  const head = file.read(0, HEAD_BYTES).toString("latin1");

  for (const [mediaType, offset, bytes] of READABLE) {
    if (head.startsWith(bytes, offset)) return mediaType;
  }
  for (const [what, advice, offset, bytes] of FOREIGN) {
    if (head.startsWith(bytes, offset)) throw unsupported(what, advice);
  }
  if (head.startsWith(COMPOUND_FILE)) throw refuseCompoundFile(file);
  if (pdfOffset(file) !== undefined) return "application/pdf";
  if (/<(?:!doctype html|html|head|body)[\s>]/i.test(head)) {
    throw unsupported("a web page (HTML)", "A download may have saved a sign-in or error page instead.");
  }
  throw new Unreadable("unsupported-type", "The file is not a PDF, PNG, JPEG, WebP, TIFF or DOCX.");
}

/** Where the PDF starts. Servers and mail gateways put headers, warnings and byte-order marks before it. */
export function pdfOffset(file: FileWindow): number | undefined {
  const head = file.read(0, HEAD_BYTES).toString("latin1");
  const offset = head.indexOf("%PDF-");
  const isOnlyMentioned = offset > 0 && !/\d\s+obj\b/.test(head.slice(offset));
  return offset < 0 || isOnlyMentioned ? undefined : offset;
}

/** The rejection of a file whose kind is known, but is not one that the kit reads. */
export function unsupported(what: string, advice: string): Unreadable {
  return new Unreadable("unsupported-type", `The file is ${what}, which cannot be read. ${advice}`);
}

/** Office uses one container for its 97-2003 formats and for any encrypted file. The stream names differ. */
function refuseCompoundFile(file: FileWindow): Unreadable {
  const header = file.read(0, HEAD_BYTES);
  const directoryOffset = header.length < 512 ? 0 : (header.readUInt32LE(48) + 1) * 2 ** (header.readUInt8(30) & 15);
  const names = Buffer.concat([header, file.read(directoryOffset, HEAD_BYTES)]);
  if (["EncryptedPackage", "EncryptionInfo"].some((name) => names.includes(name, 0, "utf16le"))) {
    return new Unreadable("password-required", "The Office file is encrypted. Save a copy without its password.");
  }
  return unsupported("in an old Office format (.doc, .xls, .ppt or .msg)", "Save it as DOCX or PDF.");
}
